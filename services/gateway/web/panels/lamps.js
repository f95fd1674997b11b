// The file's lamps, added ones, and the materials that glow.

/** @import { Tool } from '../core/session.js' */
/** @import { Lamp } from '../core/types.js' */
/** @import { IconName } from '../ui/icons.js' */
import { editLamp, editMaterial, named } from '../core/edits.js';
import { capitalized, compact } from '../core/format.js';
import { isActive, selectedLamp, selectedMaterial, toggleTool } from '../core/session.js';
import { lighting } from '../core/state.js';
import { canAim } from '../stage/markers.js';
import { button, listRow, note, section, switchButton } from '../ui/controls.js';
import { div, region, when } from '../ui/dom.js';
import { icon } from '../ui/icons.js';
import { slider, vectorField } from '../ui/inputs.js';
import { searchableList } from '../ui/search.js';
import { dimmerSlider, gainSlider, setupsSection, tintControls } from './lighting.js';
import { emissionControls, swatch } from './materials.js';
import { addTool, aimTool, moveTool } from './placing.js';

/** @typedef {(change: Partial<Lamp>, gesture?: string) => unknown} ChangeLamp */

/** @type {Lamp['type'][]} */
const ADDABLE = ['point', 'spot', 'rectangle'];

const lamps = () => lighting.get().lamps;
const glowing = () => lighting.get().materials.filter((material) => material.emissive);

/**
 * @param {string} label
 * @param {() => Tool} wanted
 * @param {IconName} iconName
 */
function toolButton(label, wanted, iconName) {
  const props = { 'aria-pressed': () => isActive(wanted()) };
  return button(label, () => toggleTool(wanted()), props, iconName);
}

/**
 * @param {() => Lamp} lamp
 * @param {ChangeLamp} change
 */
function beamSliders(lamp, change) {
  /** @param {'lumens' | 'lux' | 'cone_deg' | 'width' | 'height'} name */
  const bound = (name) => ({
    get: () => lamp()[name],
    /** @type {(value: number, gesture?: string) => unknown} */
    set: (value, gesture) => change({ [name]: value }, gesture),
  });
  const { type } = lamp();
  const side = { unit: 'm', min: 0.02, max: 10 };
  return [
    type === 'directional'
      ? slider({ label: 'Output', unit: 'lux', min: 0.1, max: 150000, ...bound('lux') })
      : slider({ label: 'Output', unit: 'lm', min: 1, max: 100000, ...bound('lumens') }),
    dimmerSlider(lamp, change),
    type === 'spot' && slider({ label: 'Cone', unit: '°', min: 1, max: 180, step: 1, ...bound('cone_deg') }),
    type === 'rectangle' && slider({ label: 'Width', ...side, ...bound('width') }),
    type === 'rectangle' && slider({ label: 'Height', ...side, ...bound('height') }),
  ];
}

/** @param {string} name */
function lampEditor(name) {
  const lamp = () => named(lamps(), name);
  /** @type {ChangeLamp} */
  const change = (fields, gesture) => editLamp(name, fields, gesture);
  const placed = lamp().type !== 'directional';
  const drop = () => editLamp(name, null);
  return section(
    name,
    ...beamSliders(lamp, change),
    ...tintControls(
      lamp,
      (kelvin, gesture) => change({ kelvin }, gesture),
      (color, gesture) => change({ color }, gesture),
    ),
    placed && vectorField('Position', () => lamp().position, (position) => change({ position })),
    canAim(lamp()) && vectorField('Direction', () => lamp().direction, (direction) => change({ direction })),
    div(
      'buttons',
      placed && toolButton('Move', () => moveTool(lamp()), 'stand'),
      placed && canAim(lamp()) && toolButton('Aim', () => aimTool(lamp()), 'aim'),
      lamp().added
        ? button('Remove', drop, {}, 'remove')
        : button('Reset', drop, { disabled: () => !lamp().edited }, 'undo'),
    ),
  );
}

/** @param {string} name */
function lampRow(name) {
  const lamp = () => named(lamps(), name);
  const current = () => selectedLamp.get() === name;
  const detail = () =>
    lamp().type === 'directional' ? `${compact(lamp().lux)} lux` : `${compact(lamp().lumens)} lm`;
  const choose = () => selectedLamp.set(current() ? null : name);
  return listRow(
    { name, detail, lead: icon(lamp().type), current, choose },
    switchButton(() => lamp().on, (on) => editLamp(name, { on }), { 'aria-label': `Switch ${name}` }),
  );
}

/** @param {string} name */
function glowRow(name) {
  const material = () => named(glowing(), name);
  const current = () => selectedMaterial.get() === name;
  const choose = () => selectedMaterial.set(current() ? null : name);
  const detail = () => `${compact(material().emission_nits)} nits`;
  const label = { 'aria-label': `Switch ${name}` };
  return listRow(
    { name, detail, lead: swatch(() => material().emission_color), current, choose },
    switchButton(() => material().on, (on) => editMaterial(name, { on }), label),
  );
}

function glowSection() {
  const chosen = () => glowing().find(({ name }) => name === selectedMaterial.get())?.name;
  return section(
    'Glowing materials',
    searchableList('Search the glowing materials', glowing, glowRow),
    region(chosen, (name) => (name === undefined ? [] : emissionControls(name))),
  );
}

export function lampsPanel() {
  const adders = ADDABLE.map((type) => toolButton(capitalized(type), () => addTool(type), type));
  const chosen = () => lamps().find(({ name }) => name === selectedLamp.get())?.name;
  return [
    section('Add a light', div('buttons tiles', ...adders)),
    section(
      'Lamps',
      when(() => lamps().length === 0, () => [note('This scene has none yet.')]),
      searchableList('Search the lamps', lamps, lampRow),
    ),
    region(chosen, (name) => [name !== undefined && lampEditor(name)]),
    when(() => glowing().length, () => [glowSection()]),
    section(
      'Gains',
      gainSlider('The file’s lamps', 'lamps'),
      gainSlider('Glowing materials', 'emission'),
    ),
    setupsSection(),
  ];
}
