// How the light is shown, and how hard it is worked for.

/** @import { Options } from '../ui/controls.js' */
import { percent } from '../core/format.js';
import { changeSettings, settings, status } from '../core/state.js';
import { fitting } from '../stage/fit.js';
import { menu, section, toggle } from '../ui/controls.js';
import { region } from '../ui/dom.js';
import { slider } from '../ui/inputs.js';
import { gatherSection } from './gather.js';
import { sizeFields, sizeKey, sizeOf, sizeOptions } from './size.js';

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
const TONE_MAPS = [['filmic', 'Filmic'], ['neutral', 'Khronos PBR Neutral'], ['linear', 'Linear']];
/** @type {Options} */
const QUALITIES = [['live', 'Preview, then final'], ['preview', 'Preview'], ['final', 'Final']];
const NOISE_LEVELS = [0.1, 0.05, 0.02, 0.01, 0.005];
const WIDTHS = [640, 960, 1280, 1920, 2560, 3840];

/**
 * @param {string} label
 * @param {'pass' | 'tone_map' | 'quality'} name
 * @param {Options} options
 */
function choice(label, name, options) {
  return menu(label, options, () => settings.get()[name], (value) => changeSettings({ [name]: value }));
}

/** @param {'exposure_compensation' | 'white_balance_k' | 'bounces'} name */
const bound = (name) => ({
  get: () => settings.get()[name],
  set: (/** @type {number} */ value) => changeSettings({ [name]: value }),
});

function lookSection() {
  const automatic = () => settings.get().exposure === 'auto';
  const stops = () => Number(automatic() ? status().exposure_stops : settings.get().exposure);
  const inStops = { unit: 'stops', step: 0.1, format: (/** @type {number} */ value) => value.toFixed(1) };
  return section(
    'Look',
    choice('Show', 'pass', PASSES),
    slider({
      label: 'Exposure', min: -20, max: 10, ...inStops,
      get: stops,
      set: (exposure) => changeSettings({ exposure }),
      automatic: { active: automatic, set: (on) => changeSettings({ exposure: on ? 'auto' : stops() }) },
    }),
    slider({ label: 'Compensation', min: -4, max: 4, ...inStops, ...bound('exposure_compensation') }),
    slider({ label: 'White balance', unit: 'K', min: 2000, max: 12000, ...bound('white_balance_k') }),
    choice('Tone map', 'tone_map', TONE_MAPS),
  );
}

function sizeSection() {
  const sizes = sizeOptions(WIDTHS.map((width) => ({ width, height: (width * 9) / 16 })));
  return section(
    'Size',
    toggle('Fit the window', fitting.get, fitting.set),
    menu('Size', sizes, () => sizeKey(settings.get()), (key) => changeSettings(sizeOf(key))),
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
    slider({ label: 'Bounces', min: 0, max: 32, step: 1, ...bound('bounces') }),
  );
}

export const picturePanel = () => [lookSection(), gatherSection(), samplingSection(), sizeSection()];
