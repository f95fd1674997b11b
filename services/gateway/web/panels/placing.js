// Tools that put a lamp where the user clicks.

/** @import { Tool } from '../core/session.js' */
/** @import { Lamp, Surface } from '../core/types.js' */
import { editLamp, freeName } from '../core/edits.js';
import { capitalized, significant } from '../core/format.js';
import { selectedLamp } from '../core/session.js';
import { lighting, status } from '../core/state.js';
import { DOWN, UP, add, distance } from '../core/vec.js';
import { stride, surfaceAlong } from '../navigation/probe.js';
import { aimAt } from '../stage/markers.js';

const BULB_GAP_M = 0.35;
const MOUNT_GAP_M = 0.03;
const HANGING_HEIGHT_M = 1.2;
const BULB_LUMENS = 800;
/** At an exposure of 0 stops, this lights a wall two metres off about as brightly as the rest. */
const MATCHING_LUMENS = 50;

/**
 * A lamp hangs over a floor or a table, and is fixed to a wall or a ceiling.
 * @param {Lamp['type']} type
 * @param {Surface} surface
 */
async function mounting(type, { position, normal }) {
  const onWall = normal[1] < 0.7;
  const gap = type === 'point' ? BULB_GAP_M : MOUNT_GAP_M;
  const beside = add(position, normal, gap * stride());
  if (onWall) return { position: beside, direction: normal };
  const above = await surfaceAlong(add(position, UP, MOUNT_GAP_M * stride()), UP);
  const headroom = above ? 0.8 * distance(position, above.position) : Infinity;
  const height = Math.min(HANGING_HEIGHT_M * stride(), headroom);
  return { position: add(position, UP, height), direction: DOWN };
}

/**
 * An ordinary bulb, unless the file's light is so faint that one would white out the picture.
 * @param {Lamp['type']} type
 */
function firstLumens(type) {
  const matching = MATCHING_LUMENS * 2 ** -(status().exposure_stops ?? 0) * stride() ** 2;
  return Math.min(BULB_LUMENS, significant(type === 'point' ? matching : matching / 4, 1));
}

/**
 * @param {Lamp['type']} type
 * @returns {Tool}
 */
export const addTool = (type) => ({
  hint: `Click a surface to place the ${type} light`,
  async use(surface) {
    const place = await mounting(type, surface);
    const name = freeName(capitalized(type), lighting.get().lamps);
    await editLamp(name, { type, ...place, lumens: firstLumens(type), kelvin: 3000 });
    selectedLamp.set(name);
  },
});

/**
 * @param {Lamp} lamp
 * @returns {Tool}
 */
export const moveTool = ({ name, type }) => ({
  hint: `Click the surface to move ${name} to`,
  use: async (surface) => editLamp(name, await mounting(type, surface)),
});

/**
 * @param {Lamp} lamp
 * @returns {Tool}
 */
export const aimTool = (lamp) => ({
  hint: `Click what ${lamp.name} should light`,
  use: (surface) => aimAt(lamp, surface.position),
});
