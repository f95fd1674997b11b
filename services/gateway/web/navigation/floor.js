// Finds the floor near a point, as against the furniture that stands on it.

/** @import { Vec3 } from '../core/types.js' */
import { DOWN, UP, add, cross, distance, scale } from '../core/vec.js';
import { stride, surfaceAlong } from './probe.js';

const SEARCH_STEPS_M = [0.5, 1, 1.5, 2];
const WALL_GAP_M = 0.3;
/** A surface this little above the lowest is floor too: a rug, or a step. */
const STEP_M = 0.25;
/** Something lower by more than this is another storey, unless one cannot stand where one is. */
const TALLEST_TABLE_M = 1.3;
const HEADROOM_M = 1.8;

/**
 * The points under a line that starts at `from`, as far as a wall.
 * @param {Vec3} from
 * @param {Vec3} direction
 */
async function groundAlong(from, direction) {
  const wall = await surfaceAlong(from, direction);
  const free = wall ? distance(from, wall.position) - WALL_GAP_M * stride() : Infinity;
  const steps = SEARCH_STEPS_M.map((step) => step * stride()).filter((step) => step < free);
  const hits = await Promise.all(steps.map((step) => surfaceAlong(add(from, direction, step), DOWN)));
  return hits.flatMap((hit) => (hit ? [hit.position] : []));
}

/**
 * @param {Vec3} from A point in the open air.
 * @param {Vec3} preferred The level direction in which to look first.
 * @returns {Promise<{floor: Vec3, ceiling: number} | null>} The nearest place to stand, and the
 *   height of what is above `from`. Null if there is nothing below.
 */
export async function floorNear(from, preferred) {
  const side = cross(UP, preferred);
  const directions = [preferred, side, scale(side, -1), scale(preferred, -1)];
  const [below, above, around] = await Promise.all([
    surfaceAlong(from, DOWN),
    surfaceAlong(from, UP),
    Promise.all(directions.map((direction) => groundAlong(from, direction))),
  ]);
  if (!below) return null;
  const ceiling = above?.position[1] ?? Infinity;
  const cramped = ceiling - below.position[1] < HEADROOM_M * stride();
  const deepest = cramped ? -Infinity : below.position[1] - TALLEST_TABLE_M * stride();
  const places = [below.position, ...around.flat()].filter((place) => place[1] > deepest);
  const lowest = Math.min(...places.map((place) => place[1]));
  const [floor] = places
    .filter((place) => place[1] < lowest + STEP_M * stride())
    .sort((a, b) => Math.round((distance(a, from) - distance(b, from)) / (STEP_M * stride())));
  return { floor, ceiling };
}
