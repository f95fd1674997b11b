// The canvas, and the stream that feeds it.

/** @import { Spot } from '../core/types.js' */
/** @import { Frame } from './multipart.js' */
import { ApiError, fetchOk, pause } from '../core/api.js';
import { derived, effect, signal } from '../core/reactive.js';
import { visible } from '../core/session.js';
import { distrustAll, outage } from '../core/state.js';
import { userName } from '../core/workspaces.js';
import { h } from '../ui/dom.js';
import { playOn } from './player.js';

const RETRY_MS = 500;
const RETRY_REFUSED_MS = 3000;
const PROBE_PX = 24;
const BLACK_LEVEL = 4;

/** The width over the height of the frame on show, or null before the first. */
export const frameAspect = signal(/** @type {number | null} */ (null));
/** Whether the frame on show has samples, and is black all the same. */
export const frameIsBlack = signal(false);
/** Why the gateway will not send the stream, or null. */
export const streamRefusal = signal(/** @type {string | null} */ (null));

export const canvas = h('canvas', {
  id: 'picture',
  role: 'img',
  tabindex: 0,
  'aria-label': 'The rendered scene',
});
const probe = new OffscreenCanvas(PROBE_PX, PROBE_PX).getContext('2d', { willReadFrequently: true });

/** @param {{clientX: number, clientY: number}} pointer @returns {Spot} */
export function spotOf({ clientX, clientY }) {
  const box = canvas.getBoundingClientRect();
  return { x: (clientX - box.left) / box.width, y: (clientY - box.top) / box.height };
}

/** @param {ImageBitmap} bitmap */
function isBlack(bitmap) {
  probe?.drawImage(bitmap, 0, 0, PROBE_PX, PROBE_PX);
  const pixels = probe?.getImageData(0, 0, PROBE_PX, PROBE_PX).data ?? [];
  return pixels.every((value, index) => index % 4 === 3 || value < BLACK_LEVEL);
}

/**
 * @param {ImageBitmap} bitmap
 * @param {Frame} frame
 */
function describe(bitmap, { spp }) {
  frameIsBlack.set(spp > 0 && isBlack(bitmap));
  // A smaller frame's sides are rounded, which must not make the picture twitch.
  const aspect = bitmap.width / bitmap.height;
  if (Math.abs(aspect / (frameAspect.get() ?? Infinity) - 1) > 0.004) frameAspect.set(aspect);
}

/** @param {AbortSignal} signal */
async function play(signal) {
  const url = `stream.mjpg?${new URLSearchParams({ adaptive: '1', name: userName() })}`;
  while (!signal.aborted) {
    try {
      const stream = await fetchOk(url, { signal });
      streamRefusal.set(null);
      await playOn(stream, canvas, describe);
    } catch (error) {
      const refused = error instanceof ApiError && error.status !== 0;
      streamRefusal.set(refused ? error.message : null);
      distrustAll();
      await pause(refused ? RETRY_REFUSED_MS : RETRY_MS);
    }
  }
}

/**
 * A browser allows a host six connections across all its tabs, so a hidden tab gives up its own.
 * An outage starts the stream anew as well, since a dead connection may never say that it is.
 */
export function startStream() {
  const wanted = derived(() => visible.get() && !outage.get());
  let playing = new AbortController();
  effect(() => {
    playing.abort();
    playing = new AbortController();
    if (wanted()) play(playing.signal);
  });
}
