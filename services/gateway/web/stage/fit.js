// "Fit the window". The picture's size is everyone's, so a tab sets it only while its user has
// asked for that, and stops as soon as someone else chooses another.

import { effect, signal, untracked } from '../core/reactive.js';
import { changeSettings, editable, settings } from '../core/state.js';
import { clamp } from '../core/vec.js';

const SETTLE_MS = 300;
const SHARP_UP_TO_PIXELS = 1280 * 720;
const MOST_PIXELS = 3840 * 2160;

export const fitting = signal(false);

/**
 * A small area gets the screen's full density; a large one would be slow to render at that.
 * @param {HTMLElement} area
 */
function sizeFor({ clientWidth, clientHeight }) {
  const densityFor = (/** @type {number} */ pixels) =>
    Math.sqrt(pixels / (clientWidth * clientHeight));
  const wanted = clamp(densityFor(SHARP_UP_TO_PIXELS), 1, Math.max(devicePixelRatio, 1));
  const density = Math.min(wanted, densityFor(MOST_PIXELS));
  return { width: Math.floor(clientWidth * density), height: Math.floor(clientHeight * density) };
}

/** @param {HTMLElement} area */
export function fitOnRequest(area) {
  let asked = { width: 0, height: 0 };
  let timer = 0;
  const hasAskedSize = () =>
    settings.get().width === asked.width && settings.get().height === asked.height;

  function fit() {
    if (!fitting.get() || !area.clientWidth || !area.clientHeight) return;
    asked = sizeFor(area);
    if (!hasAskedSize()) changeSettings(asked);
  }

  effect(() => fitting.get() && untracked(fit));
  effect(() => editable() && !hasAskedSize() && fitting.set(false));
  new ResizeObserver(() => {
    clearTimeout(timer);
    timer = setTimeout(fit, SETTLE_MS);
  }).observe(area);
}
