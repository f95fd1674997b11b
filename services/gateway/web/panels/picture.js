// How the light is shown, and how hard it is worked for.

/** @import { Options } from '../ui/controls.js' */
import { routeOf } from '../core/api.js';
import { percent } from '../core/format.js';
import { act, changeSettings, settings, setups, status } from '../core/state.js';
import { fitting } from '../stage/fit.js';
import { button, menu, note, section, toggle } from '../ui/controls.js';
import { div, region, when } from '../ui/dom.js';
import { slider } from '../ui/inputs.js';
import { gatherSection } from './gather.js';
import { isSameLook, lookControls } from './look.js';
import { sizeFields, sizeKey, sizeOf, sizeOptions, sizeWith } from './size.js';

/** @type {Options} */
const PASSES = [
  ['beauty', 'The picture'],
  ['illuminance', 'Illuminance, lux'],
  ['direct', 'Direct light'],
  ['indirect', 'Indirect light'],
  ['albedo', 'Albedo'],
  ['normal', 'Normals'],
  ['position', 'Positions'],
  ['samples', 'Samples gathered'],
];
/** @type {Options} */
const QUALITIES = [['live', 'Preview, then final'], ['preview', 'Preview'], ['final', 'Final']];
const NOISE_LEVELS = [0.1, 0.05, 0.02, 0.01, 0.005];
const LONGER_SIDES = [640, 960, 1280, 1920, 2560, 3840];
/** @type {Options} */
const SHAPES = [[16, 9], [3, 2], [4, 3], [1, 1], [4, 5], [2, 3], [2, 1]].map(([across, down]) => [
  String(across / down),
  `${across}:${down}`,
]);

/**
 * @param {string} label
 * @param {'pass' | 'quality'} name
 * @param {Options} options
 */
function choice(label, name, options) {
  return menu(label, options, () => settings.get()[name], (value) => changeSettings({ [name]: value }));
}

/** Automatic exposure holds still while lights are edited, and only what is kept can be saved. */
function heldExposure() {
  const keep = () => changeSettings({ exposure: status().exposure_stops ?? 'auto' });
  return when(() => settings.get().exposure === 'auto' && settings.get().exposure_hold !== null, () => [
    note('The exposure is held, so that you see your changes to the light.'),
    div('buttons', button('Meter again', () => changeSettings({ exposure_hold: null })), button('Keep it', keep)),
  ]);
}

function saveWithSetup() {
  const outdated = () => {
    const { name, look } = setups.get().setups.find((each) => each.current) ?? {};
    return name && !(look && isSameLook(look, settings.get())) ? name : null;
  };
  return region(outdated, (name) => [
    name && button(`Save this look with “${name}”`, () => act('PUT', routeOf('setups', name))),
  ]);
}

function lookSection() {
  return section(
    'Look',
    choice('Show', 'pass', PASSES),
    ...lookControls({ get: () => settings.get(), set: changeSettings, metered: status }),
    heldExposure(),
    saveWithSetup(),
  );
}

function sizeSection() {
  const shape = () => SHAPES.find(([ratio]) => Math.abs(aspect() / Number(ratio) - 1) < 0.01)?.[0] ?? '';
  const aspect = () => settings.get().width / settings.get().height;
  const reshape = (/** @type {string} */ ratio) =>
    changeSettings(sizeWith(Math.max(settings.get().width, settings.get().height), Number(ratio)));
  const sizes = () => sizeOptions(LONGER_SIDES.map((side) => sizeWith(side, Number(shape()) || aspect())));
  return section(
    'Size',
    toggle('Fit the window', fitting.get, fitting.set),
    menu('Shape', SHAPES, shape, reshape),
    region(sizes, (all) => [menu('Size', all, () => sizeKey(settings.get()), (key) => changeSettings(sizeOf(key)))]),
    ...sizeFields(() => settings.get(), changeSettings),
  );
}

/** @param {boolean} fixed */
function targetSlider(fixed) {
  const name = fixed ? 'target_spp' : 'samples_per_worker';
  return slider({
    label: fixed ? 'Samples a pixel' : 'Samples a worker (MS)', min: 1, max: 16384, whole: true,
    get: () => settings.get()[name] ?? status().target_spp,
    set: (samples) => changeSettings({ [name]: samples }),
  });
}

function samplingSection() {
  const fixed = () => settings.get().target_spp !== null;
  function followWorkers(/** @type {boolean} */ on) {
    const { target_spp, workers_requested: workers } = status();
    const samples_per_worker = Math.ceil(target_spp / Math.max(workers, 1));
    changeSettings(on ? { samples_per_worker } : { target_spp });
  }
  const levels = /** @type {Options} */ (NOISE_LEVELS.map((level) => [String(level), percent(level)]));
  return section(
    'Sampling',
    toggle('More with more workers', () => !fixed(), followWorkers),
    region(fixed, (isFixed) => [targetSlider(isFixed)]),
    menu(
      'Stop at a noise of',
      [['0', 'No early stop'], ...levels],
      () => String(settings.get().noise_target ?? 0),
      (level) => changeSettings({ noise_target: Number(level) || null }),
    ),
    choice('Quality', 'quality', QUALITIES),
    slider({
      label: 'Bounces', min: 0, max: 32, step: 1,
      get: () => settings.get().bounces,
      set: (bounces) => changeSettings({ bounces }),
    }),
  );
}

export const picturePanel = () => [lookSection(), gatherSection(), samplingSection(), sizeSection()];
