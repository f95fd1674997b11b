// Moves of the camera that a button or a key asks for.

/** @import { Camera, Vec3 } from '../core/types.js' */
/** @import { Tool } from '../core/session.js' */
import { walking } from '../core/session.js';
import { camera, scene } from '../core/state.js';
import { DOWN, UP, add, mix, scale } from '../core/vec.js';
import { floorNear } from './floor.js';
import { viewAspect } from './grip.js';
import { axesOf, isOrthographic } from './lens.js';
import { frame, heading, plan } from './moves.js';
import { isDarkOutside, stride } from './probe.js';
import { jump } from './travel.js';

const EYE_HEIGHT_M = 1.6;
const STEP_BACK_M = 0.6;
const ABOVE_SURFACE_M = 0.2;
/** Where a room is cut open, as a share of its height: under the beams and over the furniture. */
const CUT_SHARE = 0.7;
const HIGHEST_CUT_M = 2;
const LOOK_IN_SLOPE = 1.4;

/** Another lens could put a framed model out of the picture, or blur it. */
const PLAIN_LENS = { shift_x: 0, shift_y: 0, level: false, f_stop: null, near_m: null, far_m: null };

/** @returns {Promise<number | null>} A height that opens the camera's room, or the middle one. */
async function cutHeight() {
  const now = camera.get();
  if (typeof now.section_height === 'number') return now.section_height;
  const { min, max } = scene.get().bounds;
  for (const from of [now.position, mix(min, max, 0.5)]) {
    const room = await floorNear(from, heading(now));
    if (!room || room.ceiling === Infinity) continue;
    const floor = room.floor[1];
    return floor + Math.min(CUT_SHARE * (room.ceiling - floor), HIGHEST_CUT_M * stride());
  }
  return null;
}

/** A room that is lit only from within would be black from outside, so its roof comes off. */
export async function frameAll() {
  walking.set(false);
  const cut = isDarkOutside() ? await cutHeight() : null;
  let pose = camera.get();
  if (pose.projection === 'panorama') pose = { ...pose, projection: 'perspective' };
  if (cut !== null && !isPlan(pose)) {
    const target = add(add(pose.position, heading(pose)), DOWN, LOOK_IN_SLOPE);
    pose = { ...pose, target, up: UP };
  }
  const { position, target, up, ymag, projection } = frame(pose, viewAspect(), scene.get().bounds);
  const section_height = cut ?? pose.section_height ?? null;
  jump({ ...PLAIN_LENS, position, target, up, ymag, projection, section_height });
}

/** @param {Camera} pose */
export const isPlan = (pose) => isOrthographic(pose) && axesOf(pose).forward[1] < -0.999;

/** @type {{scene: string, camera: Camera} | null} */
let beforePlan = null;

/** Shows the plan or, from the plan, what was shown before. */
export async function togglePlan() {
  const now = camera.get();
  if (isPlan(now) && beforePlan?.scene === scene.get().name) {
    jump(beforePlan.camera);
    return;
  }
  if (!isPlan(now)) beforePlan = { scene: scene.get().name, camera: now };
  walking.set(false);
  const section_height = await cutHeight();
  jump({ ...PLAIN_LENS, ...plan(viewAspect(), scene.get().bounds), section_height });
}

/** @type {Tool} */
export const STAND_HERE = {
  hint: 'Click where you want to stand',
  async use({ position: clicked, normal }) {
    const ahead = heading(camera.get());
    const clear = add(clicked, normal, (normal[1] > 0.7 ? ABOVE_SURFACE_M : STEP_BACK_M) * stride());
    const found = await floorNear(clear, scale(ahead, -1));
    /** @type {Vec3} */
    const position = found ? add(found.floor, UP, EYE_HEIGHT_M * stride()) : clear;
    const target = add(position, ahead, 2 * stride());
    walking.set(true);
    jump({ position, target, up: UP, projection: 'perspective', section_height: null });
  },
};
