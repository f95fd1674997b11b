// The controls of the selected lamps. They show the first one's values, and change all.

/** @import { Tool } from '../../core/session.js' */
/** @import { Lamp, LampChange, Vec3 } from '../../core/types.js' */
/** @import { Options } from '../../ui/controls.js' */
/** @import { IconName } from '../../ui/icons.js' */
import { canAim, editLamps, selectLamps, selectedLamps } from '../../core/lamps.js';
import { isActive, toggleTool, tool } from '../../core/session.js';
import { add, subtract } from '../../core/vec.js';
import { button, menu, section } from '../../ui/controls.js';
import { div, region } from '../../ui/dom.js';
import { numberField, slider, vectorField } from '../../ui/inputs.js';
import { dimmerSlider, groupMenu, tintControls } from '../lighting.js';
import { duplicate, layOut } from './copies.js';
import { datasheetOf, profileNames } from './fittings.js';
import { AIM_TOOL, MOVE_TOOL } from './placing.js';

/** @typedef {(lamp: Lamp) => boolean} LampTest */

/** @type {(...types: Lamp['type'][]) => LampTest} */
const ofType = (...types) => (lamp) => types.includes(lamp.type);
/** @type {LampTest} */
const isPlaced = (lamp) => lamp.type !== 'directional';
const isOblong = ofType('rectangle', 'strip');
/** @type {LampTest} */
const hasBeam = (lamp) => lamp.type === 'spot' && !lamp.profile;
/** @type {LampTest} */
const hasRadius = (lamp) => lamp.type === 'disc' || (ofType('point', 'spot')(lamp) && !lamp.profile);
/** @type {LampTest} */
const canTurn = (lamp) => isOblong(lamp) || Boolean(lamp.profile);

/**
 * A slider shows if a selected lamp has its field.
 * @type {{key: 'lux' | 'lumens' | 'beam_deg' | 'radius' | 'width' | 'height' | 'spin_deg', has: LampTest,
 *   label: string, unit: string, min: number, max: number, step?: number, zero?: boolean}[]}
 */
const SLIDERS = [
  { key: 'lux', has: ofType('directional'), label: 'Output', unit: 'lux', min: 0.1, max: 150000 },
  { key: 'lumens', has: isPlaced, label: 'Output', unit: 'lm', min: 1, max: 100000 },
  { key: 'beam_deg', has: hasBeam, label: 'Beam angle', unit: '°', min: 1, max: 180, step: 1 },
  { key: 'radius', has: hasRadius, label: 'Radius', unit: 'm', min: 0.002, max: 2, zero: true },
  { key: 'width', has: isOblong, label: 'Length', unit: 'm', min: 0.02, max: 10 },
  { key: 'height', has: isOblong, label: 'Width', unit: 'm', min: 0.005, max: 10 },
  { key: 'spin_deg', has: canTurn, label: 'Turn', unit: '°', min: -180, max: 180, step: 1 },
];

const first = () => selectedLamps()[0];
/** @param {LampTest} test */
const those = (test) => selectedLamps().filter(test);

/** @type {(fields: LampChange, gesture?: string) => unknown} */
const change = (fields, gesture) => editLamps(selectedLamps(), () => fields, gesture);

/**
 * @param {string} label
 * @param {Tool} wanted
 * @param {IconName} iconName
 */
export function toolButton(label, wanted, iconName) {
  return button(label, () => toggleTool(wanted), { 'aria-pressed': () => isActive(wanted) }, iconName);
}

/** @param {typeof SLIDERS[0]} spec */
function lampSlider({ key, has, ...range }) {
  return slider({
    ...range,
    get: () => those(has)[0][key],
    set: (value, gesture) => editLamps(those(has), () => ({ [key]: value }), gesture),
  });
}

/** A new file brings its own output, size and watts. */
function profileMenu() {
  const use = (/** @type {string} */ profile) => {
    const own = profile ? { lumens: null, radius: null, watts: null } : {};
    editLamps(those(isPlaced), ({ lumens }) => ({ profile: profile || null, lumens, ...own }));
  };
  return region(profileNames, (names) => {
    const options = /** @type {Options} */ (names.map((name) => [name, name]));
    return [names.length > 0 && menu('Fitting', [['', 'None'], ...options], () => first().profile ?? '', use)];
  });
}

/** They move together. @param {Vec3} position */
function moveTo(position) {
  const shift = subtract(position, those(isPlaced)[0].position);
  editLamps(those(isPlaced), (lamp) => ({ position: add(lamp.position, shift) }));
}

function placeControls() {
  const aim = (/** @type {Vec3} */ direction) => editLamps(those(canAim), () => ({ direction }));
  const [placed, aimed] = [isPlaced, canAim].map((test) => those(test).length > 0);
  return [
    placed && vectorField('Position', () => those(isPlaced)[0].position, moveTo),
    aimed && vectorField('Direction', () => those(canAim)[0].direction, aim, ''),
    placed && div('buttons', toolButton('Move', MOVE_TOOL, 'stand'), aimed && toolButton('Aim', AIM_TOOL, 'aim')),
    placed && div(
      'buttons',
      button('Duplicate', () => duplicate(those(isPlaced)), {}, 'plus'),
      button('Row or grid…', () => layOut(those(isPlaced)), {}, 'grid'),
    ),
  ];
}

function dropButton() {
  async function drop() {
    const lamps = selectedLamps();
    tool.set(null);
    await editLamps(lamps, () => null);
    selectLamps(lamps.filter(({ added }) => !added).map(({ name }) => name));
  }
  return selectedLamps().some(({ added }) => added)
    ? button('Remove', drop, {}, 'remove')
    : button('Reset', drop, { disabled: () => !selectedLamps().some(({ edited }) => edited) }, 'undo');
}

function editor() {
  const lamps = selectedLamps();
  const watts = { label: 'Power', unit: 'W', get: () => first().watts ?? 0 };
  return section(
    lamps.length > 1 ? `${lamps.length} lamps` : first().name,
    datasheetOf(() => first().profile),
    ...SLIDERS.filter(({ has }) => lamps.some(has)).map(lampSlider),
    dimmerSlider(first, change),
    ...tintControls(
      first,
      (kelvin, gesture) => change({ kelvin }, gesture),
      (color, gesture) => change({ color }, gesture),
    ),
    groupMenu(() => first().group, (group) => change({ group })),
    isPlaced(first()) && profileMenu(),
    isPlaced(first()) && numberField({ ...watts, set: (value) => change({ watts: value || null }) }),
    ...placeControls(),
    dropButton(),
  );
}

export function lampEditor() {
  const shape = () => selectedLamps().map(({ name, type, profile }) => [name, type, Boolean(profile)]);
  return region(shape, (lamps) => {
    if (lamps.length === 0 && (isActive(MOVE_TOOL) || isActive(AIM_TOOL))) tool.set(null);
    return [lamps.length > 0 && editor()];
  });
}
