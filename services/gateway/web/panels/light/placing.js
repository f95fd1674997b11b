// Tools that put a lamp where the user clicks.

/** @import { Tool } from '../../core/session.js' */
/** @import { Lamp, LampChange, Surface, Vec3 } from '../../core/types.js' */
import { editLamp, freeName } from '../../core/edits.js';
import { capitalized, significant } from '../../core/format.js';
import { editLamps, selectLamps, selectedLamps } from '../../core/lamps.js';
import { lighting, status } from '../../core/state.js';
import { DOWN, UP, add, distance, dot, normalize, subtract } from '../../core/vec.js';
import { stride, surfaceAlong } from '../../navigation/probe.js';

const BULB_GAP_M = 0.35;
const MOUNT_GAP_M = 0.03;
const HANGING_HEIGHT_M = 1.2;
/** A side this near to what it stands on belongs to a thing on a table, and is no place for a lamp. */
const LOWEST_MOUNT_M = 0.12;
const RADIUS_M = 0.025;
const BULB_LUMENS = 800;
/** At an exposure of 0 stops, this lights a wall two metres off about as brightly as the rest. */
const MATCHING_LUMENS = 50;

/**
 * Goes as far as is wanted, or else part of the way to whatever is in the way.
 * @param {Vec3} from
 * @param {Vec3} direction
 * @param {number} wanted
 * @param {number} share
 */
async function advance(from, direction, wanted, share) {
  const obstacle = await surfaceAlong(add(from, direction, 0.001 * stride()), direction);
  return add(from, direction, Math.min(wanted, obstacle ? share * distance(from, obstacle.position) : Infinity));
}

/**
 * A lamp hangs over a floor or a table, and is fixed to a wall or a ceiling.
 * @param {boolean} isBulb
 * @param {Surface} surface
 */
async function mounting(isBulb, { position, normal }) {
  const beside = await advance(position, normal, MOUNT_GAP_M * stride(), 0.5);
  const below = normal[1] < 0.7 ? await surfaceAlong(beside, DOWN) : { position };
  if (below && distance(beside, below.position) < LOWEST_MOUNT_M * stride()) {
    const foot = normal[1] < 0.7 ? beside : position;
    return { position: await advance(foot, UP, HANGING_HEIGHT_M * stride(), 0.8), direction: DOWN };
  }
  const place = isBulb ? await advance(position, normal, BULB_GAP_M * stride(), 0.5) : beside;
  return { position: place, direction: normal };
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
 * @param {string} stem Of its name.
 * @param {Surface} surface
 * @param {LampChange} fields
 */
async function addLamp(stem, surface, fields) {
  const place = await mounting(fields.type === 'point' && !fields.profile, surface);
  const name = freeName(stem, lighting.get().lamps);
  await editLamp(name, { kelvin: 3000, ...fields, ...place });
  selectLamps([name]);
}

/**
 * @param {Lamp['type']} type
 * @returns {Tool}
 */
export const addTool = (type) => ({
  hint: `Click a surface to place the ${type} light`,
  use(surface) {
    const size = type === 'point' || type === 'spot' ? { radius: RADIUS_M * stride() } : {};
    const beam = type === 'spot' ? { beam_deg: 36 } : {};
    return addLamp(capitalized(type), surface, { type, lumens: firstLumens(type), ...size, ...beam });
  },
});

/**
 * @param {string} profile
 * @param {string} title
 * @param {number | null} [kelvin]
 * @returns {Tool}
 */
export const fittingTool = (profile, title, kelvin) => ({
  hint: `Click a ceiling, wall or floor to place ${profile}`,
  use: (surface) => addLamp(title, surface, { type: 'point', profile, kelvin: kelvin ?? 3000 }),
});

/**
 * The others follow the first. A lamp keeps its aim, unless it is a panel that would face the wall.
 * @type {Tool}
 */
export const MOVE_TOOL = {
  hint: 'Click the surface to move it to',
  async use(surface) {
    const [first] = selectedLamps();
    if (!first) return;
    const { position, direction } = await mounting(first.type === 'point' && !first.profile, surface);
    const shift = subtract(position, first.position);
    await editLamps(selectedLamps().filter(({ type }) => type !== 'directional'), (lamp) => {
      const isPanel = lamp.type !== 'point' && lamp.type !== 'spot';
      const turned = isPanel && dot(lamp.direction, direction) < -0.5 ? { direction } : {};
      return { position: add(lamp.position, shift), ...turned };
    });
  },
};

/** @type {Tool} */
export const AIM_TOOL = {
  hint: 'Click what it should light',
  use: ({ position }) =>
    editLamps(selectedLamps(), (lamp) => ({ direction: normalize(subtract(position, lamp.position)) })),
};
