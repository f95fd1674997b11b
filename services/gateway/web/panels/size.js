/** @import { Options } from '../ui/controls.js' */
import { numberField } from '../ui/inputs.js';

/** @typedef {{width: number, height: number}} Size */

/** @param {Size} size */
export const sizeKey = ({ width, height }) => `${width} × ${height}`;

/**
 * @param {string} key
 * @returns {Size}
 */
export function sizeOf(key) {
  const [width, height] = key.split(' × ').map(Number);
  return { width, height };
}

/**
 * @param {number} longerSide
 * @param {number} aspect The width over the height.
 * @returns {Size}
 */
export function sizeWith(longerSide, aspect) {
  const shorter = Math.max(Math.round(longerSide / Math.max(aspect, 1 / aspect)), 1);
  return aspect >= 1 ? { width: longerSide, height: shorter } : { width: shorter, height: longerSide };
}

/**
 * @param {Size[]} sizes
 * @returns {Options}
 */
export const sizeOptions = (sizes) => sizes.map(sizeKey).map((key) => [key, key]);

/**
 * @param {() => Size} get
 * @param {(change: Partial<Size>) => unknown} set
 */
export function sizeFields(get, set) {
  const unit = 'px';
  return [
    numberField({ label: 'Width', unit, get: () => get().width, set: (width) => set({ width }) }),
    numberField({ label: 'Height', unit, get: () => get().height, set: (height) => set({ height }) }),
  ];
}
