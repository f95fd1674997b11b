// The picture as it is now, and larger ones made to order.

/** @import { Still } from '../core/types.js' */
/** @import { Size } from './size.js' */
import { apiUrl, routeOf } from '../core/api.js';
import { joined, timeLeft } from '../core/format.js';
import { signal } from '../core/reactive.js';
import { act, isUnfinished, settings, status, stills } from '../core/state.js';
import { button, menu, note, progressBar, section, warning } from '../ui/controls.js';
import { div, h, region } from '../ui/dom.js';
import { download, fileStem } from '../ui/download.js';
import { slider } from '../ui/inputs.js';
import { gatherModes } from './gather.js';
import { sizeFields, sizeKey, sizeOf, sizeOptions } from './size.js';

const FORMATS = [['PNG', 'png', ''], ['JPEG', 'jpg', ''], ['EXR', 'exr', '?layers=true']];
const LARGEST = { width: 7680, height: 4320 };
const FRACTIONS_OF_LARGEST = [1 / 6, 1 / 4, 1 / 3, 1 / 2, 1];

/** What this user has chosen for the next order. The rest follows the live picture. */
const wishes = signal(/** @type {Partial<Size> & {spp?: number, gather?: string}} */ ({}));

/** @param {ReturnType<typeof wishes.get>} change */
const wish = (change) => wishes.set({ ...wishes.get(), ...change });

/** Sizes up to 8K in the live picture's shape, so that a still frames what the user sees. */
function sizes() {
  const { width, height } = settings.get();
  const most = Math.min(LARGEST.width / Math.max(width, height), LARGEST.height / Math.min(width, height));
  return FRACTIONS_OF_LARGEST.map((fraction) => ({
    width: Math.ceil(width * most * fraction - 0.01),
    height: Math.ceil(height * most * fraction - 0.01),
  }));
}

function order() {
  const gather = status().oidn_problem ? settings.get().gather : 'oidn';
  return { ...sizes()[1], spp: 128, gather, ...wishes.get() };
}

/**
 * @param {string} route Of the picture, without an extension.
 * @param {string} what
 * @param {string} suffix For the file's name.
 */
function downloadButtons(route, what, suffix) {
  const buttons = FORMATS.map(([label, extension, query]) => {
    const name = () => `${fileStem(status().scene)}${suffix}.${extension}`;
    const save = () => download(apiUrl(`${route}.${extension}${query}`), name());
    return button(label, save, { 'aria-label': `Download ${what} as ${label}` }, 'download');
  });
  return div('buttons', ...buttons);
}

/** @param {Still} still */
function progressWords({ state, spp, target_spp: target, seconds_left: left }) {
  if (state === 'loading') return 'Loading the scene…';
  if (state === 'waiting') return 'Waiting for workers…';
  return joined([`${spp} / ${target} samples`, timeLeft(left)]);
}

/** @param {() => Still} still */
function stillCard(still) {
  const { id, state, problem, width, height } = still();
  const route = routeOf('stills', id);
  const title = `Still, ${sizeKey(still())}`;
  const discard = (/** @type {string} */ label) => button(label, () => act('DELETE', route));
  if (state === 'failed') return section(title, warning(problem), discard('Dismiss'));
  if (state !== 'done') {
    const bar = progressBar('Progress of the still', () => still().progress);
    return section(title, bar, note(() => progressWords(still())), discard('Cancel'));
  }
  const src = apiUrl(`${route}/image.jpg`);
  return section(
    title,
    h('img', { class: 'still', src, width, height, alt: 'The finished still' }),
    downloadButtons(`${route}/image`, 'the still', `-${width}x${height}`),
  );
}

function orderSection() {
  const busy = () => stills.get().stills.some(isUnfinished);
  const start = () => act('POST', 'stills', { ...order(), pass: 'beauty' });
  return section(
    'Order a still',
    region(sizes, (all) => [
      menu('Size', sizeOptions(all), () => sizeKey(order()), (key) => wish(sizeOf(key))),
    ]),
    ...sizeFields(order, wish),
    slider({
      label: 'Samples a pixel', min: 1, max: 16384, whole: true,
      get: () => order().spp,
      set: (spp) => wish({ spp }),
    }),
    region(gatherModes, (modes) => [
      menu('Gather', modes, () => order().gather, (gather) => wish({ gather })),
    ]),
    button('Render the still', start, { class: 'button primary', disabled: busy }),
    note('It uses every worker. You can go on working meanwhile.'),
  );
}

export function stillsPanel() {
  const still = () => stills.get().stills[0];
  const phase = () => (still() ? [still().id, isUnfinished(still())] : null);
  return [
    section(
      'The picture now',
      downloadButtons('image', 'the picture', ''),
      note('EXR holds linear light, with the passes as layers.'),
    ),
    region(phase, (exists) => [exists && stillCard(still)]),
    orderSection(),
  ];
}
