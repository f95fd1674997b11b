// The part of the page that holds the picture.

/** @import { Place } from './gestures.js' */
/** @import { Picture, Spot } from './link.js' */
import { signal } from '../core/reactive.js';

/**
 * @typedef {object} Surface A way to show a picture: flat, or all around.
 * @property {HTMLElement} element
 * @property {(picture: Picture) => void} show
 * @property {(across: number, down: number) => void} drag
 * @property {(factor: number, about: Place) => void} zoom
 * @property {(place: Place) => Spot | null} spotAt Null beside the picture.
 * @property {(spot: Spot) => Place | null} placeOf Null behind the visitor.
 */

export const stage = /** @type {HTMLElement} */ (document.getElementById('stage'));

const measure = () => ({ width: stage.clientWidth, height: stage.clientHeight });

export const stageSize = signal(measure());
new ResizeObserver(() => stageSize.set(measure())).observe(stage);

/**
 * Resolves once the image can be drawn without a pause.
 * @param {string} url
 */
export async function load(url) {
  const image = new Image();
  image.src = url;
  await image.decode();
  return image;
}
