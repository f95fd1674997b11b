// Laying a grid of measuring points over the surface that the user clicks.

/** @import { Tool } from '../../core/session.js' */
/** @import { Surface, Vec3 } from '../../core/types.js' */
import { edit, freeName } from '../../core/edits.js';
import { selectedPlane } from '../../core/measurement.js';
import { lighting } from '../../core/state.js';
import { UP, add, cross, distance, normalize, rotate, scale } from '../../core/vec.js';
import { sceneSize, stride, surfaceAlong } from '../../navigation/probe.js';

/** The grid floats this far off the surface, above a rug's pile. */
const LIFT_M = 0.02;
const MARGIN_M = 0.03;
const FARTHEST_M = 20;
const SEARCH_STEPS = 8;
const SPACINGS_M = [0.01, 0.02, 0.05, 0.1, 0.2, 0.25, 0.5, 1, 2];
const MOST_CELLS_ALONG = 16;
/** A level surface with nothing this far below its rim is a floor. */
const DESK_DROP_M = 1.3;

/**
 * As the gateway takes it for a plane that is not turned.
 * @type {(normal: Vec3) => Vec3}
 */
const levelAxis = (normal) => (Math.hypot(normal[0], normal[2]) > 1e-4 ? normalize(cross(UP, normal)) : [1, 0, 0]);

/** @type {(value: number) => number} */
const toMillimetres = (value) => Number(value.toFixed(3));

/**
 * How far the surface goes on, to a wall or to its own edge.
 * @param {Vec3} from A point just off it.
 * @param {Vec3} normal
 * @param {Vec3} direction
 */
async function reach(from, normal, direction) {
  const wall = await surfaceAlong(from, direction);
  async function goesOn(/** @type {number} */ length) {
    const point = add(from, direction, length);
    const under = await surfaceAlong(point, scale(normal, -1));
    return under !== null && distance(point, under.position) < 3 * LIFT_M * stride();
  }
  let [near, far] = [0, Math.min(wall ? distance(from, wall.position) : sceneSize(), FARTHEST_M)];
  // First in even steps, so that it does not jump a gap to the next desk; then within one of them.
  for (let round = 0; round < 2; round++) {
    const step = (far - near) / SEARCH_STEPS;
    const lengths = Array.from({ length: SEARCH_STEPS }, (_, index) => near + (index + 0.99) * step);
    const found = await Promise.all(lengths.map(goesOn));
    if (!found.includes(false)) return far;
    near += found.indexOf(false) * step;
    far = near + step;
  }
  return near;
}

/**
 * On a level surface, the turn that lines a grid up with the nearest wall.
 * @param {Vec3} from
 */
async function turnOfRoom(from) {
  const eye = add(from, UP, stride());
  /** @type {Vec3[]} */
  const directions = [[1, 0, 0], [-1, 0, 0], [0, 0, 1], [0, 0, -1]];
  const walls = await Promise.all(directions.map((direction) => surfaceAlong(eye, direction)));
  const turns = walls
    .filter((wall) => wall !== null)
    .map(({ normal }) => ((Math.round((Math.atan2(normal[2], normal[0]) * 180) / Math.PI) + 405) % 90) - 45);
  return turns.find((turn, index) => turns.indexOf(turn) < index) ?? 0;
}

/** @param {Surface} surface */
async function gridOver(surface) {
  const facesUp = surface.normal[1] > 0.98;
  const normal = facesUp ? UP : surface.normal;
  const rotation_deg = facesUp ? await turnOfRoom(surface.position) : 0;
  const across = rotate(levelAxis(normal), normal, (-rotation_deg * Math.PI) / 180);
  const clicked = add(surface.position, normal, LIFT_M * stride());
  let center = clicked;
  /** @type {number[]} */
  const sides = [];
  for (const axis of [across, cross(across, normal)]) {
    const [ahead, behind] = await Promise.all([1, -1].map((sign) => reach(clicked, normal, scale(axis, sign))));
    center = add(center, axis, (ahead - behind) / 2);
    sides.push(toMillimetres(Math.max(ahead + behind - 2 * MARGIN_M * stride(), 0.05 * stride())));
  }
  const spacing = SPACINGS_M.find((each) => Math.max(...sides) / each <= MOST_CELLS_ALONG) ?? 5;
  const [width, depth] = sides;
  return { center: /** @type {Vec3} */ (center.map(toMillimetres)), normal, rotation_deg, width, depth, spacing };
}

/** @param {Awaited<ReturnType<typeof gridOver>>} grid */
async function stemFor({ center, normal }) {
  if (normal[1] < 0.7) return normal[1] < -0.7 ? 'Ceiling' : 'Wall';
  const ceiling = await surfaceAlong(center, UP);
  const under = await surfaceAlong(add(center, UP, -0.15 * stride()), scale(UP, -1));
  const raised = under && distance(center, under.position) < DESK_DROP_M * stride();
  return raised || (ceiling && distance(center, ceiling.position) < 2 * stride()) ? 'Desk' : 'Floor';
}

/** @type {Tool} */
export const GRID_TOOL = {
  hint: 'Click a floor, desk or wall to lay a grid on it',
  async use(surface) {
    const grid = await gridOver(surface);
    const name = freeName(await stemFor(grid), lighting.get().planes);
    await edit({ planes: { [name]: grid } });
    selectedPlane.set(name);
  },
};
