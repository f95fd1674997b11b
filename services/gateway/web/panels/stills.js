// Ordering stills, and the picture as it is now.

/** @import { Options } from '../ui/controls.js' */
import { apiUrl } from '../core/api.js';
import { timeLeft } from '../core/format.js';
import { signal } from '../core/reactive.js';
import { act, camera, settings, status, stills, views } from '../core/state.js';
import { isPanorama } from '../navigation/lens.js';
import { button, menu, note, section, toggle } from '../ui/controls.js';
import { div, h, region, when } from '../ui/dom.js';
import { download, fileStem } from '../ui/download.js';
import { slider } from '../ui/inputs.js';
import { gallerySection } from './gallery.js';
import { gatherModes } from './gather.js';
import { Selection } from './selection.js';
import { sizeFields, sizeWith } from './size.js';

const FORMATS = [['PNG', 'png', ''], ['JPEG', 'jpg', ''], ['EXR', 'exr', '?layers=true']];
/** @type {Options} The longer side. */
const SIZES = [['1280', 'Small, 1280'], ['1920', 'HD, 1920'], ['2560', '2560'], ['3840', '4K, 3840'], ['7680', '8K, 7680']];
/** @type {Options} */
const GOALS = [['clean', 'Until it is clean'], ['samples', 'A number of samples']];

const selection = new Selection();
/** What this user has chosen for the next order. The rest follows the view or the live picture. */
const wishes = signal({ size: 1920, goal: 'clean', spp: 128, passes: false, gather: '' });

/** @param {Partial<ReturnType<typeof wishes.get>>} change */
const wish = (change) => wishes.set({ ...wishes.get(), ...change });

const gather = () => wishes.get().gather || (status().oidn_problem ? settings.get().gather : 'oidn');
const liveAspect = () => settings.get().width / settings.get().height;
const isLiveView = () => selection.get().views.length === 0;

/** Either side may be typed, and the other follows, so that the still frames what the user sees. */
function sideFields() {
  const get = () => sizeWith(wishes.get().size, liveAspect());
  return sizeFields(get, ({ width, height = 0 }) => {
    const across = width ?? height * liveAspect();
    wish({ size: Math.round(Math.max(across, across / liveAspect())) });
  });
}

/** From how long clean stills have taken, once one has begun. */
function estimate() {
  const { size, goal } = wishes.get();
  const rate = stills.get().clean_s_per_megapixel;
  if (goal !== 'clean' || rate === null) return '';
  const chosen = views.get().views.filter(({ name }) => selection.get().views.includes(name));
  const shapes = chosen.length > 0 ? chosen : [{ ...settings.get(), camera: camera.get() }];
  const pixels = shapes.map((shape) => {
    const { width, height } = sizeWith(size, shape.width && shape.height ? shape.width / shape.height : liveAspect());
    return isPanorama(shape.camera) ? 2 * size ** 2 : width * height;
  });
  const mean = pixels.reduce((sum, each) => sum + each) / pixels.length;
  return `About ${timeLeft((rate * mean * selection.count()) / 1e6).replace(' left', '')}. `;
}

function order() {
  const { size, goal, spp, passes } = wishes.get();
  const until = goal === 'clean' ? { clean: true } : { spp };
  return act('POST', 'stills', { ...selection.get(), size, ...until, passes, gather: gather(), pass: 'beauty' });
}

function orderSection() {
  const samples = () =>
    slider({
      label: 'Samples a pixel', min: 1, max: 16384, whole: true,
      get: () => wishes.get().spp,
      set: (spp) => wish({ spp }),
    });
  const label = () => (selection.count() > 1 ? `Render ${selection.count()} stills` : 'Render the still');
  return section(
    'Order stills',
    ...selection.controls(),
    menu('Size', SIZES, () => String(wishes.get().size), (size) => wish({ size: Number(size) })),
    when(() => isLiveView() && !isPanorama(camera.get()), sideFields),
    menu('Render', GOALS, () => wishes.get().goal, (goal) => wish({ goal })),
    when(() => wishes.get().goal === 'samples', () => [samples()]),
    h(
      'details',
      { class: 'spaced' },
      h('summary', {}, 'More'),
      region(gatherModes, (modes) => [menu('Gather', modes, gather, (mode) => wish({ gather: mode }))]),
      toggle('Keep the passes, as EXR layers', () => wishes.get().passes, (passes) => wish({ passes })),
    ),
    region(label, (text) => [button(text, order, { class: 'button primary' })]),
    note(() => `${estimate()}You can go on working, or close the page.`),
  );
}

function liveSection() {
  const buttons = FORMATS.map(([label, extension, query]) => {
    const save = () => download(apiUrl(`image.${extension}${query}`), `${fileStem(status().scene)}.${extension}`);
    return button(label, save, { 'aria-label': `Download the picture as ${label}` }, 'download');
  });
  return section('The picture now', div('buttons', ...buttons), note('EXR holds linear light, with the passes as layers.'));
}

export const stillsPanel = () => [orderSection(), gallerySection(), liveSection()];
