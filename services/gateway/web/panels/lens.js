// The camera's projection, focal length, shift and depth of field.

/** @import { Tool } from '../core/session.js' */
/** @import { Options } from '../ui/controls.js' */
/** @import { Size } from './size.js' */
import { significant } from '../core/format.js';
import { isActive, toggleTool } from '../core/session.js';
import { camera, changeCamera, changeSettings, settings } from '../core/state.js';
import { distance } from '../core/vec.js';
import { depthOf, heightAt, isPanorama } from '../navigation/lens.js';
import { sceneSize } from '../navigation/probe.js';
import { button, note, section, segments, toggle } from '../ui/controls.js';
import { h, region, when } from '../ui/dom.js';
import { numberField, slider } from '../ui/inputs.js';
import { sizeWith } from './size.js';

const HALF_FILM_HEIGHT_MM = 12;
const FIRST_F_STOP = 2;
/** @type {Options} */
const PROJECTIONS = [['perspective', 'Perspective'], ['orthographic', 'Parallel'], ['panorama', '360°']];

/** @type {Tool} */
const FOCUS = {
  hint: 'Click what should be sharp',
  use: ({ position }) => changeCamera({ focus_m: significant(depthOf(camera.get(), position), 4) }),
};

/** @type {Size | null} */
let sizeBeforePanorama = null;

/** What is at the target keeps its size, and a panorama gets the shape that it needs. @param {string} projection */
function changeProjection(projection) {
  const [now, { width, height }] = [camera.get(), settings.get()];
  if (projection === now.projection) return;
  if (projection === 'panorama') {
    sizeBeforePanorama = { width, height };
    changeSettings(sizeWith(Math.max(width, height), 2));
  } else if (isPanorama(now)) {
    changeSettings(sizeBeforePanorama ?? sizeWith(width, 16 / 9));
  }
  const flat = isPanorama(now) ? { ...now, projection: 'perspective' } : now;
  changeCamera({ projection, ymag: heightAt(flat, distance(now.position, now.target)) / 2 });
}

function shiftControls() {
  /** @param {string} label @param {'shift_x' | 'shift_y'} name */
  const shift = (label, name) =>
    slider({
      label, unit: '%', min: -0.5, max: 0.5, step: 0.01,
      get: () => camera.get()[name],
      set: (value) => changeCamera({ [name]: value }),
    });
  const open = camera.get().shift_x !== 0 || camera.get().shift_y !== 0;
  return h('details', { open }, h('summary', {}, 'Lens shift'), shift('Shift up', 'shift_y'), shift('Shift right', 'shift_x'));
}

const focusControls = () => [
  slider({
    label: 'F-stop', min: 0.7, max: 22,
    get: () => camera.get().f_stop ?? FIRST_F_STOP,
    set: (f_stop) => changeCamera({ f_stop }),
  }),
  slider({
    label: 'In focus at', unit: 'm', min: sceneSize() / 100, max: sceneSize() * 2,
    get: () => camera.get().focus_m ?? depthOf(camera.get(), camera.get().target),
    set: (focus_m) => changeCamera({ focus_m }),
  }),
  button('Click to focus', () => toggleTool(FOCUS), { 'aria-pressed': () => isActive(FOCUS) }, 'aim'),
];

function perspectiveControls() {
  const blurs = () => camera.get().f_stop !== null;
  return [
    slider({
      label: 'Focal length', unit: 'mm', min: 10, max: 200, whole: true,
      get: () => significant(HALF_FILM_HEIGHT_MM / Math.tan((camera.get().yfov_deg * Math.PI) / 360)),
      set: (mm) => changeCamera({ yfov_deg: (Math.atan(HALF_FILM_HEIGHT_MM / mm) * 360) / Math.PI }),
    }),
    numberField({
      label: 'Field of view', unit: '°',
      get: () => significant(camera.get().yfov_deg),
      set: (yfov_deg) => changeCamera({ yfov_deg }),
    }),
    toggle('Upright verticals', () => camera.get().level, (level) => changeCamera({ level })),
    toggle('Depth of field', blurs, (on) => changeCamera({ f_stop: on ? FIRST_F_STOP : null })),
    when(blurs, focusControls),
    shiftControls(),
  ];
}

const parallelControls = () => [
  slider({
    label: 'Height in view', unit: 'm', min: sceneSize() / 100, max: sceneSize() * 4,
    get: () => 2 * camera.get().ymag,
    set: (height) => changeCamera({ ymag: height / 2 }),
  }),
  shiftControls(),
];

/** @param {{projection: string}} key */
function controlsFor({ projection }) {
  if (projection === 'panorama') return [note('Save it as a view, and your client can look around in it.')];
  return projection === 'orthographic' ? parallelControls() : perspectiveControls();
}

export function lensSection() {
  return section(
    'Lens',
    segments('Projection', PROJECTIONS, () => camera.get().projection, changeProjection),
    region(() => ({ projection: camera.get().projection, size: sceneSize() }), controlsFor),
  );
}
