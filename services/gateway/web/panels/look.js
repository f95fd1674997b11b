// Exposure, white balance and tone: of the live picture, or of a finished still.

/** @import { Look } from '../core/types.js' */
/** @import { Options } from '../ui/controls.js' */
import { menu } from '../ui/controls.js';
import { slider } from '../ui/inputs.js';

/** @type {Options} */
const TONE_MAPS = [['filmic', 'Filmic'], ['neutral', 'Khronos PBR Neutral'], ['linear', 'Linear']];
/** @type {(keyof Look)[]} */
const FIELDS = ['exposure', 'exposure_compensation', 'white_balance_k', 'highlight_recovery', 'tone_map'];
const IN_STOPS = { unit: 'stops', step: 0.1, format: (/** @type {number} */ value) => value.toFixed(1) };
const NEUTRAL_K = 6500;

/** @type {(a: Look, b: Look) => boolean} */
export const isSameLook = (a, b) => FIELDS.every((field) => a[field] === b[field]);

/**
 * @param {object} look
 * @param {() => Look} look.get
 * @param {(change: Partial<Look>) => unknown} look.set
 * @param {() => {exposure_stops: number | null, white_k: number | null}} look.metered What is in use.
 * @param {boolean} [look.onRelease] Whether to wait for the end of a drag.
 */
export function lookControls({ get, set, metered, onRelease }) {
  /** @param {'exposure_compensation' | 'highlight_recovery'} name */
  const bound = (name) => ({
    onRelease,
    get: () => get()[name],
    set: (/** @type {number} */ value) => set({ [name]: value }),
  });
  /**
   * @param {'exposure' | 'white_balance_k'} name
   * @param {() => number} inUse
   */
  function automatable(name, inUse) {
    const active = () => get()[name] === 'auto';
    const value = () => (active() ? inUse() : Number(get()[name]));
    return {
      onRelease,
      get: value,
      set: (/** @type {number} */ chosen) => set({ [name]: chosen }),
      automatic: { active, set: (/** @type {boolean} */ on) => set({ [name]: on ? 'auto' : value() }) },
    };
  }
  return [
    slider({
      label: 'Exposure', min: -20, max: 10, ...IN_STOPS,
      ...automatable('exposure', () => metered().exposure_stops ?? 0),
    }),
    slider({ label: 'Compensation', min: -4, max: 4, ...IN_STOPS, ...bound('exposure_compensation') }),
    slider({
      label: 'White balance', unit: 'K', min: 2000, max: 12000,
      ...automatable('white_balance_k', () => Math.round(metered().white_k ?? NEUTRAL_K)),
    }),
    slider({ label: 'Highlight recovery', unit: '%', min: 0, max: 1, step: 0.05, ...bound('highlight_recovery') }),
    menu('Tone map', TONE_MAPS, () => get().tone_map, (tone_map) => set({ tone_map })),
  ];
}
