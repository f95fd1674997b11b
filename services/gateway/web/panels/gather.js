// How pixels borrow light from their neighbours.

/** @import { Status } from '../core/types.js' */
/** @import { Options } from '../ui/controls.js' */
/** @import { Range } from '../ui/inputs.js' */
import { changeSettings, settings, status } from '../core/state.js';
import { sceneSize } from '../navigation/probe.js';
import { note, section, segments } from '../ui/controls.js';
import { h, region, when } from '../ui/dom.js';
import { slider } from '../ui/inputs.js';

/** @type {Record<string, string>} */
const MEANINGS = {
  smooth: 'Pixels borrow light from like neighbours, and less as samples arrive.',
  exact: 'Pixels take whole samples from the nearest like neighbours, with equal weights.',
  oidn: 'Open Image Denoise cleans the picture whenever the camera rests.',
  off: 'Each pixel shows only its own samples.',
};

/**
 * The denoiser is offered where the renderer has it.
 * @returns {Options}
 */
export function gatherModes() {
  /** @type {Options} */
  const all = [['smooth', 'Smooth'], ['exact', 'Exact'], ['oidn', 'Denoiser'], ['off', 'Off']];
  return all.filter(([mode]) => mode !== 'oidn' || !status().oidn_problem);
}

/**
 * @param {`gather_${'radius' | 'samples' | 'distance' | 'angle'}`} name
 * @param {keyof NonNullable<Status['gather']>} inUse
 * @param {{label: string, unit?: string} & Range} look
 */
function threshold(name, inUse, look) {
  const get = () => settings.get()[name] ?? status().gather?.[inUse] ?? look.min;
  const set = (/** @type {number | null} */ value) => changeSettings({ [name]: value });
  const active = () => settings.get()[name] === null;
  return slider({ ...look, get, set, automatic: { active, set: (on) => set(on ? null : get()) } });
}

/** @param {number} size The scene's, in metres. */
function thresholds(size) {
  return [
    threshold('gather_radius', 'radius_px', { label: 'Radius', unit: 'px', min: 0, max: 128, step: 1 }),
    threshold('gather_samples', 'samples', { label: 'Samples', min: 1, max: 1 << 20, whole: true }),
    threshold('gather_distance', 'distance', { label: 'Distance', unit: 'm', min: size / 1e4, max: size }),
    threshold('gather_angle', 'angle_deg', { label: 'Angle', unit: '°', min: 0, max: 180, step: 1 }),
  ];
}

export function gatherSection() {
  const mode = () => settings.get().gather;
  const choose = (/** @type {string} */ gather) => changeSettings({ gather });
  const limits = () => h('details', {}, h('summary', {}, 'Limits'), region(sceneSize, thresholds));
  return section(
    'Gather',
    region(gatherModes, (modes) => [segments('Gather', modes, mode, choose)]),
    note(() => MEANINGS[mode()]),
    when(() => mode() === 'smooth' || mode() === 'exact', () => [limits()]),
  );
}
