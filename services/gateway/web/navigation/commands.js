// Moves of the camera that a button or a key asks for.

/** @import { Surface } from '../core/types.js' */
/** @import { Tool } from '../core/session.js' */
import { walking } from '../core/session.js';
import { camera, changeCamera, scene } from '../core/state.js';
import { DOWN, UP, add } from '../core/vec.js';
import { moveCamera, viewAspect } from './grip.js';
import { frame, heading } from './moves.js';
import { stride, surfaceAlong } from './probe.js';

const EYE_HEIGHT_M = 1.6;
const STEP_BACK_M = 0.6;

export function frameAll() {
  walking.set(false);
  moveCamera(frame(camera.get(), viewAspect(), scene.get().bounds));
}

/**
 * A floor is stood on. For a wall or a ceiling, that is the floor before it or below it.
 * @param {Surface} surface
 */
async function footing({ position, normal }) {
  if (normal[1] > 0.7) return position;
  const clear = add(position, normal, STEP_BACK_M * stride());
  return (await surfaceAlong(clear, DOWN))?.position ?? add(clear, DOWN, EYE_HEIGHT_M * stride());
}

/** @type {Tool} */
export const STAND_HERE = {
  hint: 'Click the floor where you want to stand',
  async use(surface) {
    const position = add(await footing(surface), UP, EYE_HEIGHT_M * stride());
    const target = add(position, heading(camera.get()), 2 * stride());
    walking.set(true);
    changeCamera({ position, target, up: UP, projection: 'perspective', section_height: null });
  },
};
