// Keys that move the camera for as long as they are held.

import { camera } from '../core/state.js';
import { UP, add, scale } from '../core/vec.js';
import { Grip } from './grip.js';
import { axesOf } from './lens.js';
import { heading, shift } from './moves.js';
import { roomAround, sceneSize } from './probe.js';
import { BODY_GAP_M, travel } from './travel.js';

const SPANS_PER_SECOND = 0.35;
const HURRY = 3;
const TURN_PER_SECOND = 0.6; // In picture heights of drag.
const TAP_SECONDS = 0.04;
const LONGEST_STEP_SECONDS = 0.2;

// By position on the keyboard, so that they make the same shape in every layout.
const WALK_KEYS = ['KeyW', 'KeyA', 'KeyS', 'KeyD', 'KeyQ', 'KeyE'];
const VIEW_KEYS = ['ArrowLeft', 'ArrowRight', 'ArrowUp', 'ArrowDown', 'Zoom+', 'Zoom-'];

/** @type {Set<string>} */
const held = new Set();
let hurrying = false;
/** @type {Grip | null} */
let grip = null;
/** The size of the room that the last walk began in. Outdoors, the model's size sets the pace. */
let roomSpan = Infinity;
let animation = 0;

/** @type {(positive: string, negative: string) => number} */
const axis = (positive, negative) => Number(held.has(positive)) - Number(held.has(negative));

/** @param {KeyboardEvent} event */
function nameOf({ key, code }) {
  if (key === '+' || key === '=') return 'Zoom+';
  return key === '-' || key === '_' ? 'Zoom-' : code;
}

/** @param {number} seconds */
function walk(seconds) {
  const now = camera.get();
  const ahead = scale(heading(now), axis('KeyW', 'KeyS'));
  const level = add(ahead, axesOf(now).right, axis('KeyD', 'KeyA'));
  const metres = Math.min(roomSpan, sceneSize() / 2) * SPANS_PER_SECOND * seconds;
  const offset = scale(add(level, UP, axis('KeyE', 'KeyQ')), metres);
  travel((pose) => shift(pose, offset), BODY_GAP_M);
  grip = null;
}

/** @param {number} seconds */
function look(seconds) {
  grip ??= new Grip({ x: 0.5, y: 0.5 });
  const [dx, dy] = [axis('ArrowRight', 'ArrowLeft'), axis('ArrowDown', 'ArrowUp')];
  if (dx || dy) grip.turn(dx * TURN_PER_SECOND * seconds, dy * TURN_PER_SECOND * seconds);
  else grip.zoom(Math.exp(axis('Zoom-', 'Zoom+') * seconds));
}

/** @param {number} seconds */
function step(seconds) {
  const paced = seconds * (hurrying ? HURRY : 1);
  if (WALK_KEYS.some((key) => held.has(key))) walk(paced);
  if (VIEW_KEYS.some((key) => held.has(key))) look(paced);
}

function keepStepping() {
  const before = performance.now();
  animation = requestAnimationFrame(() => {
    step(Math.min((performance.now() - before) / 1000, LONGEST_STEP_SECONDS));
    keepStepping();
  });
}

function stop() {
  held.clear();
  grip = null;
  cancelAnimationFrame(animation);
}

/**
 * @param {KeyboardEvent} event
 * @param {boolean} onPicture Whether the arrow keys are free, and not some control's.
 * @returns {boolean} Whether the key moves the camera.
 */
export function holdKey(event, onPicture) {
  const name = nameOf(event);
  hurrying = event.shiftKey;
  if (!WALK_KEYS.includes(name) && !(onPicture && VIEW_KEYS.includes(name))) return false;
  if (held.has(name)) return true;
  if (held.size === 0) {
    roomAround(camera.get().position).then((room) => (roomSpan = room?.span ?? Infinity));
    keepStepping();
  }
  held.add(name);
  step(TAP_SECONDS);
  return true;
}

export function watchKeyReleases() {
  addEventListener('blur', stop);
  addEventListener('keyup', (event) => {
    hurrying = event.shiftKey;
    held.delete(nameOf(event));
    // macOS reports no release of a key that is let go while Command is down.
    if (held.size === 0 || event.key === 'Meta') stop();
  });
}
