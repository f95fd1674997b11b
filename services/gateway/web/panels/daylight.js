// The light from outside: sun and sky, studio light or an environment map.

/** @import { Options } from '../ui/controls.js' */
/** @import { Child } from '../ui/dom.js' */
import { edit } from '../core/edits.js';
import { signal } from '../core/reactive.js';
import { lighting, maps } from '../core/state.js';
import { openFiles } from '../library/open.js';
import { fileButton, note, section, segments } from '../ui/controls.js';
import { region } from '../ui/dom.js';
import { slider } from '../ui/inputs.js';
import { fileList } from './files.js';
import { gainSlider, setupsSection } from './lighting.js';
import { sunControls } from './sun.js';

/** @type {Options} */
const KINDS = [['sky', 'Sky'], ['map', 'Map'], ['studio', 'Studio'], ['none', 'None']];

const environment = () => lighting.get().environment;
const strength = () => gainSlider('Strength', 'environment');

/** @param {string} map */
const useMap = (map) => edit({ environment: { kind: 'map', map } });

function rotation() {
  return slider({
    label: 'Rotation', unit: '°', min: 0, max: 360, step: 1,
    get: () => environment().rotation_deg,
    set: (rotation_deg, gesture) => edit({ environment: { rotation_deg } }, gesture),
  });
}

function mapControls() {
  const inUse = () => (environment().kind === 'map' ? environment().map : null);
  return [
    fileList('environments', () => maps.get().environments, inUse, useMap),
    fileButton('Add an .hdr or .exr map…', { accept: '.hdr,.exr' }, openFiles),
    rotation(),
    strength(),
  ];
}

/** @type {Record<string, () => Child[]>} */
const CONTROLS = {
  sky: () => [...sunControls(), strength()],
  map: mapControls,
  studio: () => [note('Soft light from all around, for a model on its own.'), rotation(), strength()],
  none: () => [note('It is dark outside. Only lamps and glowing materials give light.')],
};

export function daylightPanel() {
  // "Map" can be chosen before there is one to show.
  const choosingMap = signal(false);
  const kind = () => (choosingMap.get() ? 'map' : environment().kind);
  function chooseKind(/** @type {string} */ wanted) {
    const names = maps.get().environments.map(({ name }) => name);
    const map = names.find((name) => name === environment().map) ?? names[0];
    choosingMap.set(wanted === 'map' && !map);
    if (wanted !== 'map') edit({ environment: { kind: wanted } });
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
