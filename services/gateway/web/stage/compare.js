// A second option over the right of the picture, rendered live in a passing workspace.

import { fetchOk, pause } from '../core/api.js';
import { Queue } from '../core/queue.js';
import { derived, effect, signal, untracked } from '../core/reactive.js';
import { visible } from '../core/session.js';
import { camera, editable, settings, status } from '../core/state.js';
import { clamp } from '../core/vec.js';
import { passingWorkspace } from '../core/workspaces.js';
import { div, h, span, when } from '../ui/dom.js';
import { reportFailure } from '../ui/toast.js';
import { spotOf } from './picture.js';
import { playOn } from './player.js';

const RETRY_MS = 1000;
const KEY_STEP = 0.05;

/** The option that the one on show is compared with. */
export const comparedOption = signal(/** @type {string | null} */ (null));
const split = signal(0.5);
const canvas = h('canvas', { id: 'compared', role: 'img', 'aria-label': 'The other option' });

/** @type {Awaited<ReturnType<typeof passingWorkspace>> | null} */
let workspace = null;
const mirroring = new Queue();

/** Both halves get the exposure of the left, or a darker finish would be metered brighter. */
function sharedSettings() {
  const now = settings.get();
  const metered = status().state === 'converged' || status().spp > 0 ? status().exposure_stops : null;
  const exposure = now.exposure === 'auto' && metered !== null ? Number(metered.toFixed(1)) : now.exposure;
  return { ...now, exposure };
}

/**
 * @param {string} method
 * @param {string} route
 * @param {object} body
 */
const mirror = (method, route, body) =>
  mirroring.push(async () => workspace?.request(method, route, body).catch(() => null), route);

/**
 * Starts again after a break, since a passing workspace does not outlive its gateway.
 * @param {string} option
 * @param {AbortSignal} signal
 */
async function render(option, signal) {
  canvas.width = 0;
  while (!signal.aborted) {
    const { scene_id, workspace: like } = status();
    const own = await passingWorkspace({ scene_id, option, like });
    workspace = own;
    mirror('PATCH', 'settings', sharedSettings());
    await fetchOk(`${own.url}stream.mjpg?adaptive=1`, { signal })
      .then((stream) => playOn(stream, canvas))
      .catch(() => null);
    if (workspace === own) workspace = null;
    await own.close();
    if (!signal.aborted) await pause(RETRY_MS);
  }
}

function divider() {
  const moveTo = (/** @type {number} */ x) => split.set(clamp(x, 0, 1));
  /** @type {HTMLElement} */
  const handle = h('div', {
    class: 'divider',
    role: 'slider',
    tabindex: 0,
    'aria-label': 'Divider between the options',
    'aria-valuenow': () => Math.round(100 * split.get()),
    onpointerdown: (/** @type {PointerEvent} */ event) => {
      event.stopPropagation();
      handle.setPointerCapture(event.pointerId);
    },
    onpointermove: (/** @type {PointerEvent} */ event) =>
      handle.hasPointerCapture(event.pointerId) && moveTo(spotOf(event).x),
    onkeydown: (/** @type {KeyboardEvent} */ { key }) =>
      moveTo(split.get() + KEY_STEP * (Number(key === 'ArrowRight') - Number(key === 'ArrowLeft'))),
  });
  return handle;
}

export function comparison() {
  const sceneId = derived(() => editable() && status().scene_id);
  effect(() => {
    sceneId();
    comparedOption.set(null);
  });
  const option = derived(() => {
    const wanted = editable() && visible.get() ? comparedOption.get() : null;
    return wanted && wanted !== status().option ? wanted : null;
  });
  let rendering = new AbortController();
  effect(() => {
    rendering.abort();
    rendering = new AbortController();
    const wanted = option();
    if (!wanted) return;
    untracked(() => render(wanted, rendering.signal)).catch((error) => {
      comparedOption.set(null);
      reportFailure(error);
    });
  });
  return when(option, () => {
    const shared = derived(sharedSettings);
    effect(() => mirror('PUT', 'camera', camera.get()));
    effect(() => mirror('PATCH', 'settings', shared()));
    const labels = div('compare-labels', span('badge', () => status().option), span('badge', () => option() ?? ''));
    return [h('div', { class: 'compare', '--split': split.get }, canvas, labels, divider())];
  });
}
