// Walking the room: a live picture that is this visitor's alone.

/** @import { Vec3 } from '../core/types.js' */
/** @import { Place } from './gestures.js' */
/** @import { Picture } from './link.js' */
import { Queue } from '../core/queue.js';
import { signal } from '../core/reactive.js';
import { add, clamp, normalize, subtract } from '../core/vec.js';
import { framesOf } from '../stage/multipart.js';
import { h } from '../ui/dom.js';
import { fetchOk, refresh, request, tell, tellFailure } from './link.js';
import { stageSize } from './stage.js';

const STEEPEST = 1.4; // Radians.
const STEP_M = 0.3;

/** 'starting' until the first frame comes. */
export const walking = signal(/** @type {'no' | 'starting' | 'yes'} */ ('no'));
export const canvas = h('canvas', { id: 'live', role: 'img', 'aria-label': 'The room', hidden: true });

const moves = new Queue();
const decoding = new Queue();
let playing = new AbortController();
let gaze = { turn: 0, rise: 0 };
let camera = { position: /** @type {Vec3} */ ([0, 0, 0]), yfov_deg: 45 };

export function stopWalking() {
  if (walking.get() === 'no') return;
  walking.set('no');
  tell('');
  playing.abort();
  moves.push(() => request('DELETE', 'walk').catch(() => {})); // An unused place is freed anyway.
}

/** @param {Blob} jpeg */
async function draw(jpeg) {
  const bitmap = await createImageBitmap(jpeg);
  Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
  canvas.getContext('2d', { alpha: false })?.drawImage(bitmap, 0, 0);
  bitmap.close();
  if (walking.get() !== 'starting') return;
  walking.set('yes');
  tell('Drag to look around. Tap the floor to go there.');
}

/** @param {AbortSignal} signal */
async function play(signal) {
  try {
    const { body } = await fetchOk('stream.mjpg?adaptive=1', { signal });
    for await (const { jpeg } of framesOf(body ?? new Blob().stream())) {
      decoding.push(() => draw(jpeg).catch(reportError), 'frame');
    }
  } catch {
    if (signal.aborted) return;
    stopWalking();
    tell('The walk has ended. The pictures are still here.');
    refresh().catch(() => {}); // This finds out if the link itself has ended.
  }
}

/**
 * Starts at the picture's camera. Another option or set-up of the same view keeps the place.
 * @param {Picture} picture
 */
export function walkIn(picture) {
  if (walking.get() === 'no') walking.set('starting');
  const { width, height } = stageSize.get();
  moves.push(async () => {
    try {
      const begun = await request('PUT', 'walk', { picture: picture.id, aspect: width / height });
      const [x, y, z] = normalize(subtract(begun.target, begun.position));
      camera = begun;
      gaze = { turn: Math.atan2(x, -z), rise: Math.asin(y) };
      playing.abort();
      playing = new AbortController();
      if (walking.get() !== 'no') play(playing.signal);
    } catch (error) {
      stopWalking();
      tellFailure(error);
    }
  }, 'walk');
}

/**
 * @param {number} right In radians.
 * @param {number} up
 */
export function lookBy(right, up) {
  gaze = { turn: gaze.turn + right, rise: clamp(gaze.rise + up, -STEEPEST, STEEPEST) };
  moves.push(() => {
    const { turn, rise } = gaze;
    const level = Math.cos(rise);
    const target = add(camera.position, [level * Math.sin(turn), Math.sin(rise), -level * Math.cos(turn)]);
    return request('PUT', 'camera', { target, up: [0, 1, 0] }).catch(tellFailure);
  }, 'look');
}

/** @param {number} across @param {number} down */
export function dragView(across, down) {
  const perPixel = (2 * Math.tan((camera.yfov_deg * Math.PI) / 360)) / stageSize.get().height;
  lookBy(-across * perPixel, down * perPixel);
}

/** @param {{x: number, y: number} | {forward_m: number}} way */
function go(way) {
  moves.push(async () => {
    camera = (await request('POST', 'step', way).catch(tellFailure)) ?? camera;
  }, 'step');
}

/** @param {Place} place */
export function goTo({ left, top }) {
  const { width, height } = stageSize.get();
  go({ x: clamp(left / width, 0, 1), y: clamp(top / height, 0, 1) });
}

/** @param {number} steps Backwards if negative. */
export const step = (steps) => go({ forward_m: steps * STEP_M });

// A page that nobody looks at gives its place to the next visitor.
document.addEventListener('visibilitychange', () => document.hidden && stopWalking());
