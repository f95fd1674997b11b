/** @import { Painted, Surface } from '../core/finishes.js' */
/** @import { Vec3 } from '../core/types.js' */
/** @import { Access } from './finishes.js' */
import { edit, editMaterial, named } from '../core/edits.js';
import { toHex } from '../core/format.js';
import { signal } from '../core/reactive.js';
import { selectedMaterial, selectedObject } from '../core/session.js';
import { lighting } from '../core/state.js';
import { button, listRow, note, section, segments, warning } from '../ui/controls.js';
import { h, region, when } from '../ui/dom.js';
import { colorField, slider } from '../ui/inputs.js';
import { searchableList } from '../ui/search.js';
import { finishControls, patternOf, texturesSection } from './finishes.js';
import { dimmerSlider, tintControls } from './lighting.js';

const materials = () => /** @type {Surface[]} */ (lighting.get().materials);

/** @type {(material: string, object: string) => Painted | undefined} */
const paintOn = (material, object) =>
  lighting.get().painted.find((each) => each.name === material && each.object === object);

/** Whether changes are for the clicked object alone, and not for its twins. */
const alone = signal(false);

/** @param {() => Vec3} color */
export const swatch = (color) => h('span', { class: 'swatch', '--color': () => toHex(color()) });

/**
 * @param {string} name
 * @param {string | null} [object] With one, the material as that object alone has it.
 * @returns {Access & {edited: () => boolean, reset: () => unknown}}
 */
function accessTo(name, object = null) {
  /** @type {(fields: Partial<Surface> | null, gesture?: string) => unknown} */
  const change = (fields, gesture) =>
    object === null
      ? editMaterial(name, fields, gesture)
      : edit({ objects: { [object]: { materials: { [name]: fields } } } }, gesture);
  const own = () => (object === null ? undefined : paintOn(name, object));
  const surface = () => own() ?? named(materials(), name);
  const edited = () => (object === null ? surface().edited : Boolean(own()));
  return { surface, change, edited, reset: () => change(null) };
}

/** @param {string} name */
export function emissionControls(name) {
  const { surface, change } = accessTo(name);
  const tint = () => ({ color: surface().emission_color, kelvin: surface().emission_kelvin });
  return [
    dimmerSlider(surface, change),
    ...tintControls(
      tint,
      (emission_kelvin, gesture) => change({ emission_kelvin }, gesture),
      (emission_color, gesture) => change({ emission_color }, gesture),
    ),
  ];
}

/** @param {string} name */
function glowControls(name) {
  const { surface, change } = accessTo(name);
  return [
    slider({
      label: 'Emission', unit: 'nits', min: 0.1, max: 100000, zero: true,
      get: () => surface().emission_nits,
      set: (emission_nits, gesture) => change({ emission_nits }, gesture),
    }),
    when(() => surface().emissive, () => emissionControls(name)),
  ];
}

/**
 * @param {string} name
 * @param {string | null} object
 */
function surfaceControls(name, object) {
  const access = accessTo(name, object);
  const { surface, change, edited, reset } = access;
  /** @type {(label: string, field: 'roughness' | 'metallic' | 'transmission') => Node} */
  const fraction = (label, field) =>
    slider({
      label, unit: '%', min: 0, max: 1, step: 0.01,
      get: () => surface()[field],
      set: (value, gesture) => change({ [field]: value }, gesture),
    });
  const resetLabel = object === null ? 'Reset this material' : 'Make it like its twins';
  return [
    ...finishControls(access),
    colorField('Colour', () => surface().color, (color, gesture) => change({ color }, gesture)),
    when(() => surface().textured, () => [note('It has a texture, which this colour tints.')]),
    fraction('Roughness', 'roughness'),
    fraction('Metal', 'metallic'),
    fraction('Transmission', 'transmission'),
    ...(object === null ? glowControls(name) : []),
    button(resetLabel, reset, { disabled: () => !edited() }, 'undo'),
  ];
}

/** The object that changes are for, or null for all. */
const scope = () => (alone.get() ? selectedObject.get() : null);

/**
 * @param {string} name
 * @param {string | null} object
 */
function materialEditor(name, object) {
  alone.set(object !== null && paintOn(name, object) !== undefined);
  const overruled = () => object !== null && scope() === null && paintOn(name, object);
  return section(
    name,
    object !== null &&
      segments(
        'What to change',
        [['all', 'Everywhere'], ['one', 'This object only']],
        () => (scope() === null ? 'all' : 'one'),
        (which) => alone.set(which === 'one'),
      ),
    when(overruled, () => [warning(`“${object}” keeps what was chosen for it alone.`)]),
    region(scope, (only) => surfaceControls(name, only)),
  );
}

/** @param {string} name */
function materialRow(name) {
  const { surface } = accessTo(name);
  const painted = () => lighting.get().painted.filter((each) => each.name === name).length;
  const states = () => [surface().edited && 'edited', painted() > 0 && `${painted()} painted apart`];
  const look = { '--color': () => toHex(surface().color), '--pattern': () => patternOf(surface()) };
  return listRow({
    name,
    detail: () => states().filter(Boolean).join(', '),
    lead: h('span', { class: 'swatch patterned', ...look }),
    current: () => selectedMaterial.get() === name,
    choose: () => {
      selectedObject.set(null);
      selectedMaterial.set(name);
    },
  });
}

export function materialsPanel() {
  const chosen = () => materials().find(({ name }) => name === selectedMaterial.get())?.name;
  const hint = () => section('Repaint', note('Click a surface in the picture, or choose below.'));
  const access = () => {
    const name = chosen();
    return name === undefined ? null : accessTo(name, scope());
  };
  return [
    region(
      () => ({ name: chosen(), object: selectedObject.get() }),
      ({ name, object }) => [name === undefined ? hint() : materialEditor(name, object)],
    ),
    section('All materials', searchableList('Search the materials', materials, materialRow)),
    texturesSection(access),
  ];
}
