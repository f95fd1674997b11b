// Moves of the camera that walls stop. Each is checked with a ray before it is made.

/** @import { Camera, Vec3 } from '../core/types.js' */
import { camera, changeCamera, scene } from '../core/state.js';
import { UP, add, clamp, distance, dot, normalize, scale, subtract } from '../core/vec.js';
import { isOrthographic } from './lens.js';
import { shift } from './moves.js';
import { isDarkOutside, stride, surfaceAlong } from './probe.js';

/** @typedef {(from: Camera) => Camera} Move */

/** How near the camera comes to a surface: on foot, and when zooming in on a detail. */
export const BODY_GAP_M = 0.35;
export const LENS_GAP_M = 0.05;

/** @type {Move[]} */
const waiting = [];
let gapM = BODY_GAP_M;
let underWay = false;
let jumps = 0;

/**
 * The part of an offset that can be gone, and the rest of it turned along the wall that stops it.
 * @param {Vec3} from
 * @param {Vec3} offset
 * @returns {Promise<{free: Vec3, slide: Vec3 | null}>}
 */
async function upToWall(from, offset) {
  const length = Math.hypot(...offset);
  const wall = length > 0 ? await surfaceAlong(from, normalize(offset)) : null;
  if (!wall) return { free: offset, slide: null };
  const room = dot(subtract(from, wall.position), wall.normal) - gapM * stride();
  const approach = -dot(offset, wall.normal);
  if (approach <= Math.max(room, 0) && length < distance(from, wall.position)) {
    return { free: offset, slide: null };
  }
  const fraction = clamp(room / approach, 0, 1) || 0;
  const slide = scale(add(offset, wall.normal, approach), 1 - fraction);
  return { free: scale(offset, fraction), slide };
}

/**
 * An open door or window stops the camera too, where there is only darkness beyond it.
 * @param {Vec3} from
 * @param {Vec3} to
 * @returns {Promise<Vec3>}
 */
async function keptIndoors(from, to) {
  const { min, max } = scene.get().bounds;
  const bounded = (/** @type {Vec3} */ point) =>
    /** @type {Vec3} */ (point.map((value, axis) => clamp(value, min[axis], max[axis])));
  const leaves = distance(from, bounded(from)) === 0 && distance(to, bounded(to)) > 0;
  return leaves && isDarkOutside() && (await surfaceAlong(from, UP)) ? from : to;
}

/**
 * @param {Vec3} from
 * @param {Vec3} offset
 */
async function reach(from, offset) {
  const { free, slide } = await upToWall(from, offset);
  let to = add(from, free);
  if (slide && gapM === BODY_GAP_M) to = add(to, (await upToWall(to, slide)).free);
  return keptIndoors(from, to);
}

/** A parallel camera has no place, and one above a section has nothing in its way. */
const floats = (/** @type {Camera} */ pose) =>
  isOrthographic(pose) || pose.position[1] > (pose.section_height ?? Infinity);

async function makeWaitingMoves() {
  underWay = true;
  while (waiting.length > 0) {
    const [start, jumpsBefore] = [camera.get(), jumps];
    const wanted = waiting.splice(0).reduce((pose, move) => move(pose), start);
    const offset = subtract(wanted.position, start.position);
    const to = floats(start) ? wanted.position : await reach(start.position, offset);
    if (jumps !== jumpsBefore) continue;
    // A drag may have turned the camera meanwhile.
    const { position, target, up } = shift(camera.get(), subtract(to, start.position));
    changeCamera({ position, target, up, ymag: wanted.ymag });
  }
  underWay = false;
}

/**
 * Moves that come while a ray is under way are made together, as one.
 * @param {Move} move May shift the camera and change `ymag`, but not turn it.
 * @param {number} gap One of the two gaps above.
 */
export function travel(move, gap) {
  waiting.push(move);
  gapM = gap;
  if (!underWay) makeWaitingMoves();
}

/**
 * Puts the camera somewhere, whatever lies between, and drops the moves that were on their way.
 * @param {Partial<Camera>} change
 */
export function jump(change) {
  waiting.length = 0;
  jumps++;
  return changeCamera(change);
}
