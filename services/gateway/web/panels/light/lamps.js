// The file's lamps, added ones, and the materials that glow.

/** @import { Lamp } from '../../core/types.js' */
import { editLamp, editMaterial, named } from '../../core/edits.js';
import { capitalized, compact } from '../../core/format.js';
import { isSelected, selectLamps, selectedLamps, toggleLamp } from '../../core/lamps.js';
import { effect } from '../../core/reactive.js';
import { selectedMaterial } from '../../core/session.js';
import { lighting } from '../../core/state.js';
import { button, listRow, note, section, switchButton } from '../../ui/controls.js';
import { div, h, region, when } from '../../ui/dom.js';
import { icon } from '../../ui/icons.js';
import { searchableList } from '../../ui/search.js';
import { gainSlider, groupMenu, setupsSection } from '../lighting.js';
import { emissionControls, swatch } from '../materials.js';
import { lampEditor, toolButton } from './editor.js';
import { fittingsSection } from './fittings.js';
import { addTool } from './placing.js';

/** @type {Lamp['type'][]} */
const ADDABLE = ['point', 'spot', 'rectangle', 'strip', 'disc'];

const lamps = () => lighting.get().lamps;
const glowing = () => lighting.get().materials.filter((material) => material.emissive);

/** @param {string} name */
function lampRow(name) {
  const lamp = () => named(lamps(), name);
  const current = () => isSelected(name);
  const detail = () =>
    lamp().type === 'directional' ? `${compact(lamp().lux)} lux` : `${compact(lamp().lumens)} lm`;
  const choose = (/** @type {MouseEvent | void} */ event) => {
    const alone = current() && selectedLamps().length === 1;
    if (alone || (event && (event.shiftKey || event.ctrlKey || event.metaKey))) toggleLamp(name);
    else selectLamps([name]);
  };
  const tick = h('input', { type: 'checkbox', 'aria-label': `Select ${name}`, onchange: () => toggleLamp(name) });
  effect(() => (tick.checked = current()));
  const row = listRow(
    { name, detail, lead: icon(lamp().type), current, choose },
    switchButton(() => lamp().on, (on) => editLamp(name, { on }), { 'aria-label': `Switch ${name}` }),
  );
  row.prepend(tick);
  return row;
}

function selectAllButton() {
  const all = () => selectedLamps().length === lamps().length;
  const select = () => selectLamps(all() ? [] : lamps().map(({ name }) => name));
  return region(all, (selected) => [button(selected ? 'Select none' : 'Select all', select)]);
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
  const controls = (/** @type {string} */ name) => [
    ...emissionControls(name),
    groupMenu(() => named(glowing(), name).group ?? 'lamps', (group) => editMaterial(name, { group })),
  ];
  return section(
    'Glowing materials',
    searchableList('Search the glowing materials', glowing, glowRow),
    region(chosen, (name) => (name === undefined ? [] : controls(name))),
  );
}

export function lampsPanel() {
  const adders = ADDABLE.map((type) => toolButton(capitalized(type), addTool(type), type));
  return [
    section('Add a light', div('buttons tiles lamp-types', ...adders)),
    section(
      'Lamps',
      when(() => lamps().length === 0, () => [note('This scene has none yet.')]),
      searchableList('Search the lamps', lamps, lampRow),
      when(() => lamps().length > 2, () => [selectAllButton()]),
    ),
    lampEditor(),
    fittingsSection(),
    when(() => glowing().length, () => [glowSection()]),
    section(
      'Gains',
      gainSlider('The file’s lamps', 'lamps'),
      gainSlider('Glowing materials', 'emission'),
    ),
    setupsSection(),
  ];
}
