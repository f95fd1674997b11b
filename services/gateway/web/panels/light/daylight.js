// The light from outside: sun and sky, studio light or an environment map.

/** @import { Options } from '../../ui/controls.js' */
/** @import { Child } from '../../ui/dom.js' */
import { edit, named } from '../../core/edits.js';
import { mapPatch } from '../../core/maps.js';
import { signal } from '../../core/reactive.js';
import { lighting, maps } from '../../core/state.js';
import { openFiles } from '../../library/open.js';
import { button, fileButton, note, section, segments, warning } from '../../ui/controls.js';
import { region, when } from '../../ui/dom.js';
import { slider } from '../../ui/inputs.js';
import { fileList } from '../files.js';
import { gainSlider, setupsSection } from '../lighting.js';
import { sunControls } from './sun.js';

/** @type {Options} */
const KINDS = [['sky', 'Sky'], ['overcast', 'Overcast'], ['map', 'Map'], ['studio', 'Studio'], ['none', 'None']];
const STUDIO_LUX = 1000;

const environment = () => lighting.get().environment;
const mapReport = (/** @type {string} */ name) => named(maps.get().environments, name).report;

/** @param {string} map */
const useMap = (map) => edit(mapPatch(map, mapReport(map)));

/** Each kind starts at its own true level. @param {string} kind */
function useKind(kind) {
  edit({ environment: { kind, lux: kind === 'studio' ? STUDIO_LUX : null }, gains: { environment: null } });
}

/** @param {'lux' | 'haze' | 'cloud' | 'rotation_deg'} name */
const bound = (name) => ({
  get: () => environment()[name] ?? 0,
  /** @type {(value: number, gesture?: string) => unknown} */
  set: (value, gesture) => edit({ environment: { [name]: value } }, gesture),
});

/** Shown only where the edits have set it: `lux` and the mixer do its job in real units. */
function strength() {
  const shown = signal(false);
  const wanted = () => {
    if (lighting.get().gains.environment !== 1) shown.set(true);
    return shown.get();
  };
  return when(wanted, () => [gainSlider('Strength', 'environment')]);
}

function level() {
  function calibrate() {
    const { map, kind } = environment();
    return kind === 'map' && map ? useMap(map) : useKind('studio');
  }
  const ownLux = () => maps.get().environments.find(({ name }) => name === environment().map)?.report?.lux;
  return region(() => environment().calibrated, (calibrated) => {
    if (calibrated) {
      const get = () => environment().lux ?? ownLux() ?? 0;
      return [slider({ label: 'On open ground', unit: 'lux', min: 0.1, max: 150000, ...bound('lux'), get })];
    }
    const words = 'This light has no real unit: lamps look wrong beside it, and it cannot be measured.';
    return [warning(words), button('Give it a real level', calibrate, {}, 'meter')];
  });
}

function rotation() {
  return slider({ label: 'Rotation', unit: '°', min: 0, max: 360, step: 1, ...bound('rotation_deg') });
}

function mapControls() {
  const inUse = () => (environment().kind === 'map' ? environment().map : null);
  return [
    fileList('environments', () => maps.get().environments, inUse, useMap),
    fileButton('Add an .hdr or .exr map…', { accept: '.hdr,.exr' }, openFiles),
    when(() => environment().kind === 'map', () => [level(), rotation()]),
  ];
}

function weather() {
  return [
    slider({ label: 'Cloud', unit: '%', min: 0, max: 1, step: 0.01, ...bound('cloud') }),
    slider({ label: 'Haze', unit: '×', min: 0.2, max: 20, ...bound('haze') }),
  ];
}

/** @type {Record<string, () => Child[]>} */
const CONTROLS = {
  sky: () => [...sunControls(), ...weather(), strength()],
  overcast: () => [
    note('The CIE standard overcast sky, as bright as the hour makes it.'),
    ...sunControls(),
    strength(),
  ],
  map: () => [...mapControls(), strength()],
  studio: () => [note('Soft light from all around, for a model on its own.'), level(), rotation(), strength()],
  none: () => [note('It is dark outside. Only lamps and glowing materials give light.')],
};

export function daylightPanel() {
  // "Map" can be chosen before there is one to show.
  const choosingMap = signal(false);
  const kind = () => (choosingMap.get() ? 'map' : environment().kind);
  function chooseKind(/** @type {string} */ wanted) {
    if (wanted === kind()) return;
    const names = maps.get().environments.map(({ name }) => name);
    const map = names.find((name) => name === environment().map) ?? names[0];
    choosingMap.set(wanted === 'map' && !map);
    if (wanted !== 'map') useKind(wanted);
    else if (map) useMap(map);
  }
  const follow = () => {
    if (environment().kind === 'map') choosingMap.set(false);
    return kind();
  };
  return [
    section(
      'Outside',
      segments('Environment', KINDS, kind, chooseKind),
      region(follow, (shown) => CONTROLS[shown]()),
    ),
    setupsSection(),
  ];
}
