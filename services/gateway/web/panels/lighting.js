// What the panels about light have in common.

/** @import { Gains, Vec3 } from '../core/types.js' */
/** @import { Options } from '../ui/controls.js' */
import { routeOf } from '../core/api.js';
import { edit, freeName, named } from '../core/edits.js';
import { counted } from '../core/format.js';
import { signal } from '../core/reactive.js';
import { act, lighting, setups } from '../core/state.js';
import { list, listRow, menu, note, section, segments } from '../ui/controls.js';
import { askFirst, askName } from '../ui/dialog.js';
import { region, when } from '../ui/dom.js';
import { colorField, slider } from '../ui/inputs.js';
import { deleteButton, saveButton } from './files.js';

const WARM_WHITE_K = 3000;
const NEW_GROUP = '\n';

/** @type {Map<unknown, number>} What each light had when it was switched to a colour. */
const lastKelvin = new Map();

/** @type {Record<string, string | undefined>} */
const GROUP_TITLES = { environment: 'Daylight', lamps: 'Other lamps' };

/** @param {string} name */
export const groupTitle = (name) => (Object.hasOwn(GROUP_TITLES, name) && GROUP_TITLES[name]) || name;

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
 * @param {() => {color: Vec3, kelvin: number | null, name?: string}} tint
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
      const { kelvin, name: key = tint } = tint();
      if (wanted === mode()) return;
      if (kelvin) lastKelvin.set(key, kelvin);
      setKelvin(kelvin ? null : (lastKelvin.get(key) ?? WARM_WHITE_K));
    }),
    region(mode, (shown) => [
      shown === 'kelvin' ? temperature() : colorField('Tint', () => tint().color, setColor),
    ]),
  ];
}

/**
 * @param {() => string} get
 * @param {(group: string | null) => unknown} set
 */
export function groupMenu(get, set) {
  const answers = signal(0);
  async function choose(/** @type {string} */ value) {
    const groups = lighting.get().groups;
    const name = value === NEW_GROUP ? await askName('New group', freeName('Group', groups)) : value;
    if (name !== null) await set(name === 'lamps' ? null : name);
    answers.set(answers.get() + 1); // The menu goes back if nothing changed.
  }
  const names = () => [...new Set(['lamps', ...lighting.get().groups.map(({ name }) => name)])];
  return region(names, (all) => {
    const options = /** @type {Options} */ (all.map((name) => [name, groupTitle(name)]));
    const current = () => (answers.get(), get());
    return [menu('Group', [...options, [NEW_GROUP, 'New group…']], current, choose)];
  });
}

/** @param {string} name */
async function applySetup(name) {
  const { drops } = named(setups.get().setups, name);
  const listed = `${drops.slice(0, 5).join(', ')}${drops.length > 5 ? ' and others' : ''}`;
  const text = `It removes ${counted(drops.length, 'lamp')} that no set-up keeps: ${listed}.`;
  if (drops.length > 0 && !(await askFirst(`Apply “${name}”?`, text, 'Apply'))) return;
  act('POST', `${routeOf('setups', name)}/apply`);
}

export function setupsSection() {
  const all = () => setups.get().setups;
  const row = (/** @type {string} */ name) => {
    const choose = () => applySetup(name);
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
