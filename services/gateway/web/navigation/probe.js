// Asks the renderer what is where. The page holds no geometry of its own.

/** @import { Spot, Surface, Vec3 } from '../core/types.js' */
import { request } from '../core/api.js';
import { lighting, scene } from '../core/state.js';
import { DOWN, UP, distance, dot, subtract } from '../core/vec.js';

const TIMEOUT_MS = 5000;
const WALL_MARGIN = 0.04; // Of the room's span.
/** @type {Vec3[]} */
const AROUND = [UP, DOWN, [1, 0, 0], [-1, 0, 0], [0, 0, 1], [0, 0, -1]];

/**
 * @typedef {object} Room
 * @property {number} span About twice the distance to its walls, in metres.
 * @property {{position: Vec3, normal: Vec3, margin: number}[]} walls Floor and ceiling too.
 */

/**
 * @param {Record<string, string>} query
 * @returns {Promise<Surface | null>} Null for the sky, and while the scene loads.
 */
async function pick(query) {
  const route = `pick?${new URLSearchParams({ meter: 'false', ...query })}`;
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  const answer = await request('GET', route, undefined, timeout).catch(() => null);
  return answer?.hit ? answer : null;
}

/** @param {Spot} spot */
export const inPicture = ({ x, y }) => x >= 0 && x <= 1 && y >= 0 && y <= 1;

/**
 * @param {Spot} spot
 * @param {boolean} [meter] Whether to measure the light there, which takes a moment.
 */
export async function surfaceAt(spot, meter = false) {
  return inPicture(spot) ? pick({ x: spot.x.toFixed(5), y: spot.y.toFixed(5), meter: String(meter) }) : null;
}

/**
 * @param {Vec3} origin
 * @param {Vec3} direction
 */
export function surfaceAlong(origin, direction) {
  return pick({ origin: origin.join(), direction: direction.join() });
}

/** The length of the model's diagonal, in metres. */
export function sceneSize() {
  const { min, max } = scene.get().bounds;
  return distance(min, max) || 1;
}

/** One metre, or less in a model too small to stand in. */
export const stride = () => Math.min(1, sceneSize() / 4);

export const isDarkOutside = () => lighting.get().environment.kind === 'none';

/**
 * Feels for the walls in six directions.
 * @param {Vec3} position
 * @returns {Promise<Room | null>} Null under the open sky.
 */
export async function roomAround(position) {
  const found = await Promise.all(AROUND.map((direction) => surfaceAlong(position, direction)));
  const surfaces = found.filter((surface) => surface !== null);
  if (!found[0] || surfaces.length < 4) return null;
  const gaps = surfaces.map((wall) => dot(subtract(position, wall.position), wall.normal));
  const span = (2 * gaps.reduce((sum, gap) => sum + gap)) / gaps.length;
  const walls = surfaces.map((wall, index) => ({
    ...wall,
    margin: Math.min(WALL_MARGIN * span, 0.9 * gaps[index]),
  }));
  return { span, walls };
}

/**
 * How much of the way from `pivot` to `position` can be gone before a wall is too near.
 * @param {Room | null} room
 * @param {Vec3} pivot
 * @param {Vec3} position
 */
export function clearFraction(room, pivot, position) {
  const fractions = (room?.walls ?? []).map((wall) => {
    const [atPivot, atCamera] = [pivot, position].map(
      (point) => dot(subtract(point, wall.position), wall.normal) - wall.margin,
    );
    if (atCamera >= 0) return 1;
    return atPivot > 0 ? atPivot / (atPivot - atCamera) : 0;
  });
  return Math.min(1, ...fractions);
}
