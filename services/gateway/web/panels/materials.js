/** @import { Material, Vec3 } from '../core/types.js' */
import { editMaterial, named } from '../core/edits.js';
import { toHex } from '../core/format.js';
import { selectedMaterial } from '../core/session.js';
import { lighting } from '../core/state.js';
import { button, listRow, note, section } from '../ui/controls.js';
import { h, region, when } from '../ui/dom.js';
import { colorField, slider } from '../ui/inputs.js';
import { searchableList } from '../ui/search.js';
import { dimmerSlider, tintControls } from './lighting.js';

const materials = () => lighting.get().materials;

/** @param {() => Vec3} color */
export const swatch = (color) => h('span', { class: 'swatch', '--color': () => toHex(color()) });

/** @param {string} name */
function accessTo(name) {
  /** @type {(fields: Partial<Material>, gesture?: string) => unknown} */
  const change = (fields, gesture) => editMaterial(name, fields, gesture);
  return { material: () => named(materials(), name), change };
}

/** @param {string} name */
export function emissionControls(name) {
  const { material, change } = accessTo(name);
  const tint = () => ({ color: material().emission_color, kelvin: material().emission_kelvin });
  return [
    dimmerSlider(material, change),
    ...tintControls(
      tint,
      (emission_kelvin, gesture) => change({ emission_kelvin }, gesture),
      (emission_color, gesture) => change({ emission_color }, gesture),
    ),
  ];
}

/** @param {string} name */
function materialEditor(name) {
  const { material, change } = accessTo(name);
  /** @type {(label: string, field: 'roughness' | 'metallic' | 'transmission') => Node} */
  const fraction = (label, field) =>
    slider({
      label, unit: '%', min: 0, max: 1, step: 0.01,
      get: () => material()[field],
      set: (value, gesture) => change({ [field]: value }, gesture),
    });
  const unedited = { disabled: () => !material().edited };
  return section(
    name,
    colorField('Colour', () => material().color, (color, gesture) => change({ color }, gesture)),
    material().textured && note('It has a texture, which this colour tints.'),
    fraction('Roughness', 'roughness'),
    fraction('Metal', 'metallic'),
    fraction('Transmission', 'transmission'),
    slider({
      label: 'Emission', unit: 'nits', min: 0.1, max: 100000, zero: true,
      get: () => material().emission_nits,
      set: (emission_nits, gesture) => change({ emission_nits }, gesture),
    }),
    when(() => material().emissive, () => emissionControls(name)),
    button('Reset this material', () => editMaterial(name, null), unedited, 'undo'),
  );
}

/** @param {string} name */
function materialRow(name) {
  const { material } = accessTo(name);
  return listRow({
    name,
    detail: () => (material().edited ? 'edited' : ''),
    lead: swatch(() => material().color),
    current: () => selectedMaterial.get() === name,
    choose: () => selectedMaterial.set(name),
  });
}

export function materialsPanel() {
  const chosen = () => materials().find(({ name }) => name === selectedMaterial.get())?.name;
  const hint = () => section('Repaint', note('Click a surface in the picture, or choose below.'));
  return [
    region(chosen, (name) => [name === undefined ? hint() : materialEditor(name)]),
    section('All materials', searchableList('Search the materials', materials, materialRow)),
  ];
}
