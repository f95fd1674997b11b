// What the panels about light have in common.

/** @import { Gains, Vec3 } from '../core/types.js' */
import { routeOf } from '../core/api.js';
import { edit, named } from '../core/edits.js';
import { act, lighting, setups } from '../core/state.js';
import { list, listRow, note, section, segments } from '../ui/controls.js';
import { region, when } from '../ui/dom.js';
import { colorField, slider } from '../ui/inputs.js';
import { deleteButton, saveButton } from './files.js';

const WARM_WHITE_K = 3000;

/**
 * @param {string} label
 * @param {keyof Gains} name
 */
export function gainSlider(label, name) {
  return slider({
    label, unit: '×', min: 0.001, max: 1000, zero: true,
    get: () => lighting.get().gains[name],
    set: (gain, gesture) => edit({ gains: { [name]: gain } }, gesture),
  });
}

/**
 * @param {() => {dimmer: number}} light
 * @param {(change: {dimmer: number}, gesture?: string) => unknown} change
 */
export function dimmerSlider(light, change) {
  return slider({
    label: 'Dimmer', unit: '%', min: 0, max: 2, step: 0.01,
    get: () => light().dimmer,
    set: (dimmer, gesture) => change({ dimmer }, gesture),
  });
}

/**
 * A light's colour, as a temperature or picked freely.
 * @param {() => {color: Vec3, kelvin: number | null}} tint
 * @param {(kelvin: number | null, gesture?: string) => unknown} setKelvin
 * @param {(color: Vec3, gesture: string) => unknown} setColor
 */
export function tintControls(tint, setKelvin, setColor) {
  const mode = () => (tint().kelvin ? 'kelvin' : 'color');
  const temperature = () =>
    slider({
      label: 'Temperature', unit: 'K', min: 1700, max: 12000, track: 'kelvin',
      get: () => tint().kelvin ?? WARM_WHITE_K,
      set: setKelvin,
    });
  return [
    segments('Kind of tint', [['kelvin', 'Kelvin'], ['color', 'Colour']], mode, (wanted) => {
      if (wanted !== mode()) setKelvin(wanted === 'kelvin' ? WARM_WHITE_K : null);
    }),
    region(mode, (shown) => [
      shown === 'kelvin' ? temperature() : colorField('Tint', () => tint().color, setColor),
    ]),
  ];
}

export function setupsSection() {
  const all = () => setups.get().setups;
  const row = (/** @type {string} */ name) => {
    const choose = () => act('POST', `${routeOf('setups', name)}/apply`);
    const current = () => named(all(), name).current;
    return listRow({ name, current, choose }, deleteButton('setups', name));
  };
  const hint = 'Keep the daylight and lamps under a name, to switch between morning and evening.';
  return section(
    'Lighting set-ups',
    when(() => all().length === 0, () => [note(hint)]),
    list(all, row),
    saveButton('setups', 'Set-up', all),
  );
}
