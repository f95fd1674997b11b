// The part of a material's editor that lays a finish or uploaded maps on it.

/** @import { Finish, MapField, Surface } from '../core/finishes.js' */
import { routeOf } from '../core/api.js';
import { finishes, swatchImage, textures } from '../core/finishes.js';
import { toHex } from '../core/format.js';
import { refresh } from '../core/state.js';
import { upload } from '../library/upload.js';
import { iconButton, menu, section } from '../ui/controls.js';
import { div, h, region, span, when } from '../ui/dom.js';
import { icon } from '../ui/icons.js';
import { slider } from '../ui/inputs.js';
import { reportFailure } from '../ui/toast.js';
import { fileList } from './files.js';

/**
 * @typedef {object} Access To a material, on every object or on one.
 * @property {() => Surface} surface
 * @property {(fields: Partial<Surface>, gesture?: string) => unknown} change
 */

const IMAGES = '.png,.jpg,.jpeg,.webp,.tif,.tiff,.bmp,.tga,.psd,.exr';

const builtIn = () => (finishes.loaded() ? finishes.get().finishes : []);
const uploaded = () => (textures.loaded() ? textures.get().textures : []);

/**
 * The picture of what has been laid on a material, as a CSS image.
 * @param {Surface} surface
 */
export function patternOf({ finish, color_map }) {
  const file = uploaded().find(({ name }) => name === color_map);
  if (file) return swatchImage(`${routeOf('textures', file.name)}/swatch.jpg?v=${file.bytes}-${file.revisions}`);
  const route = builtIn().find(({ name }) => name === finish)?.swatch;
  return route ? swatchImage(route) : 'none';
}

/**
 * @param {string} title
 * @param {Node} sample
 * @param {() => boolean} current
 * @param {() => unknown} onclick
 */
function choice(title, sample, current, onclick) {
  return h('button', { type: 'button', 'aria-pressed': current, onclick }, sample, title);
}

/**
 * @param {Finish} finish
 * @param {Access} access
 */
function finishChoice({ name, title, color, swatch }, { surface, change }) {
  const pattern = () => (swatch ? swatchImage(swatch) : 'none');
  const sample = h('span', { class: `sample ${name}`, '--color': toHex(color), '--pattern': pattern });
  return choice(title, sample, () => surface().finish === name, () => change({ finish: name }));
}

/** @param {Access} access */
function finishChoices(access) {
  const { surface, change } = access;
  const bare = () => !surface().finish && !surface().color_map;
  const own = (/** @type {boolean} */ on) =>
    choice(
      on ? 'Original' : 'No texture',
      span('sample blank', icon(on ? 'undo' : 'close')),
      () => bare() && (surface().textures !== false) === on,
      () => change({ textures: on }),
    );
  const choices = (/** @type {Finish[]} */ all) => [
    own(true),
    surface().has_textures && own(false),
    ...all.map((finish) => finishChoice(finish, access)),
  ];
  return h('div', { class: 'finishes', role: 'group', 'aria-label': 'Finish' }, region(builtIn, choices));
}

/**
 * @param {string} label
 * @param {MapField} field
 * @param {Access} access
 */
function mapRow(label, field, { surface, change }) {
  async function onchange() {
    const [file] = input.files ?? [];
    const added = file && (await upload('texture', file.name, file).catch(reportFailure));
    input.value = ''; // So that choosing the same file again counts as a change.
    await refresh();
    if (added) change({ [field]: added.name });
  }
  const input = h('input', { type: 'file', hidden: true, accept: IMAGES, name: field, onchange });
  const chooser = (/** @type {string[]} */ names) => [
    menu(
      label,
      [['', 'None'], ...names.map((name) => /** @type {[string, string]} */ ([name, name]))],
      () => surface()[field] ?? '',
      (name) => change({ [field]: name || null }),
    ),
  ];
  return div(
    'map-row',
    region(() => uploaded().map(({ name }) => name), chooser),
    iconButton('upload', `Upload a ${label.toLowerCase()}`, () => input.click()),
    input,
  );
}

/** @param {Access} access */
function placement({ surface, change }) {
  return [
    slider({
      label: 'Size', unit: 'm', min: 0.02, max: 20,
      get: () => surface().size_m ?? 1,
      set: (size_m, gesture) => change({ size_m }, gesture),
    }),
    slider({
      label: 'Turn', unit: '°', min: -180, max: 180, step: 1,
      get: () => surface().rotation_deg,
      set: (rotation_deg, gesture) => change({ rotation_deg }, gesture),
    }),
  ];
}

/** @param {Access} access */
export function finishControls(access) {
  const { color_map, roughness_map, normal_map } = access.surface();
  return [
    finishChoices(access),
    h(
      'details',
      { open: Boolean(color_map || roughness_map || normal_map) },
      h('summary', {}, 'Your own maps'),
      mapRow('Colour map', 'color_map', access),
      mapRow('Roughness map', 'roughness_map', access),
      mapRow('Normal map', 'normal_map', access),
    ),
    when(() => access.surface().size_m, () => placement(access)),
  ];
}

/** @param {() => Access | null} chosen */
export function texturesSection(chosen) {
  const inUse = () => chosen()?.surface().color_map ?? null;
  const use = (/** @type {string} */ color_map) => chosen()?.change({ color_map });
  return when(() => uploaded().length, () => [
    section('Uploaded textures', fileList('textures', uploaded, inUse, use)),
  ]);
}
