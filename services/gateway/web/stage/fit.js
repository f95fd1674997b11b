// "Fit the window". The picture's size belongs to the whole workspace, so a tab only borrows it:
// while it is visible and nobody else is watching. Otherwise it fills the window by cropping.

/** @import { Size } from '../panels/size.js' */
import { derived, effect, signal, untracked } from '../core/reactive.js';
import { visible } from '../core/session.js';
import { act, changeSettings, editable, settings, status } from '../core/state.js';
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

/** @param {Size} size */
const isInUse = ({ width, height }) =>
  settings.get().width === width && settings.get().height === height;

/** @param {HTMLElement} area */
export function fitOnRequest(area) {
  /** @type {{before: Size, fitted: Size} | null} */
  let loan = null;
  let timer = 0;
  const mayBorrow = derived(
    () => fitting.get() && visible.get() && editable() && status().viewers <= 1,
  );

  function fit() {
    if (!mayBorrow() || !area.clientWidth || !area.clientHeight) return;
    const { width, height } = settings.get();
    loan = { before: loan?.before ?? { width, height }, fitted: sizeFor(area) };
    if (!isInUse(loan.fitted)) changeSettings(loan.fitted);
  }

  function giveBack() {
    if (loan && isInUse(loan.fitted)) {
      // A closing tab would not live to take its turn in the queue of changes.
      if (visible.get()) changeSettings(loan.before);
      else act('PATCH', 'settings', loan.before);
    }
    loan = null;
  }

  effect(() => untracked(mayBorrow() ? fit : giveBack));
  effect(() => {
    const chosenElsewhere = editable() && settings.get() && loan && !isInUse(loan.fitted);
    if (chosenElsewhere) fitting.set(false);
  });
  new ResizeObserver(() => {
    clearTimeout(timer);
    timer = setTimeout(fit, SETTLE_MS);
  }).observe(area);
}
