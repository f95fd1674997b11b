// The stills: those in the queue, and those that are finished.

/** @import { Still } from '../core/types.js' */
import { apiUrl, routeOf } from '../core/api.js';
import { counted, fileSize, joined, timeLeft } from '../core/format.js';
import { signal } from '../core/reactive.js';
import { act, isUnfinished, status, stills } from '../core/state.js';
import { button, iconButton, note, progressBar, section, toggle, warning } from '../ui/controls.js';
import { askFirst, showDialog } from '../ui/dialog.js';
import { div, h, region, span, when } from '../ui/dom.js';
import { download } from '../ui/download.js';
import { icon } from '../ui/icons.js';
import { lookControls } from './look.js';
import { sizeKey } from './size.js';

const everyScene = signal(false);

const isOfThisScene = (/** @type {Still} */ still) => still.scene_id === status().scene_id;
const listed = () => stills.get().stills.filter((still) => everyScene.get() || isOfThisScene(still));

/** The stills of one order keep their sequence. */
const newestFirst = () => listed().sort((a, b) => b.ordered.localeCompare(a.ordered));

/** The still as it is now, or as it last was. @param {Still} still */
const latest = (still) => stills.get().stills.find(({ id }) => id === still.id) ?? still;

/** @param {Still} still @param {string} file */
const urlOf = ({ id, version }, file) => apiUrl(`${routeOf('stills', id)}/${file}?v=${version}`);

/** @param {Still} still */
function progressWords({ state, problem, seconds_left: left }) {
  if (state === 'loading') return 'Loading…';
  if (state === 'waiting') return problem ? 'Waiting…' : 'Waiting for workers…';
  return state === 'queued' ? 'Queued' : timeLeft(left) || 'Rendering…';
}

/** @param {Still} still */
async function remove(still) {
  const sure = still.state !== 'done' ||
    (await askFirst(`Delete “${still.name}”?`, 'Links that show it keep their copy.', 'Delete'));
  if (sure) act('DELETE', routeOf('stills', still.id));
}

/** @param {Still} opened */
async function showStill(opened) {
  const still = () => latest(opened);
  const formats = [['JPEG', 'jpg', ''], ['PNG', 'png', ''], ['EXR', 'exr', opened.passes ? '&layers=true' : '']];
  const buttons = formats.map(([label, extension, query]) => {
    const save = () => download(urlOf(still(), `image.${extension}`) + query, `${opened.name}.${extension}`);
    return button(label, save, { 'aria-label': `Download the still as ${label}` }, 'download');
  });
  const set = (/** @type {object} */ change) => act('PATCH', routeOf('stills', opened.id), change);
  const open = signal(true);
  const content = () => [
    h('img', { class: 'still', src: () => urlOf(still(), 'preview.jpg'), alt: opened.name }),
    div(
      'still-controls',
      ...lookControls({ get: still, set, metered: still, onRelease: true }),
      div('buttons', ...buttons),
      note(joined([sizeKey(opened), counted(opened.spp, 'sample')])),
    ),
  ];
  await showDialog(opened.name, [div('still-sheet', when(open.get, content))]);
  open.set(false);
}

/** @param {Still} first As it was when its tile was made. */
function stillTile(first) {
  const still = () => latest(first);
  const { name, state, view, option, setup } = first;
  const inside = isUnfinished(first)
    ? [span('detail', () => progressWords(still())), progressBar(`Progress of ${name}`, () => still().progress)]
    : [state === 'done' ? h('img', { src: () => urlOf(still(), 'thumbnail.jpg'), alt: '', loading: 'lazy' }) : span('warning', 'Failed')];
  const explain = () => showDialog(name, [warning(still().problem ?? progressWords(still()))]);
  const onclick = () => (state === 'done' ? showStill(still()) : explain());
  const detail = joined([!isOfThisScene(first) && first.scene, option !== 'main' && option, setup, first.panorama && '360°']);
  const words = [span('name', view ?? sizeKey(first)), detail ? span('name detail', detail) : null];
  return div(
    'tile',
    h('button', { title: name, onclick }, span('frame', ...inside), ...words),
    iconButton('remove', `${isUnfinished(first) ? 'Cancel' : 'Delete'} ${name}`, () => remove(still())),
  );
}

function queueSummary() {
  const queued = () => listed().filter(isUnfinished);
  const words = () => joined([`${queued().length} queued`, timeLeft(queued().at(-1)?.seconds_left ?? null)]);
  const cancel = () => Promise.all(queued().map(({ id }) => act('DELETE', routeOf('stills', id))));
  return when(() => queued().length > 0, () => [div('field', span('', words), button('Cancel all', cancel))]);
}

export function gallerySection() {
  const phases = () => listed().map((still) => [still.id, isUnfinished(still)]);
  const zip = () => apiUrl(`stills.zip${everyScene.get() ? '' : `?scene=${status().scene_id}`}`);
  const usage = () => `Stills use ${fileSize(stills.get().bytes || 1)} of ${fileSize(stills.get().quota_bytes)}.`;
  return when(() => stills.get().stills.length > 0, () => [
    section(
      'Gallery',
      queueSummary(),
      div('tile-grid', region(phases, () => newestFirst().map(stillTile))),
      when(() => listed().some(({ state }) => state === 'done'), () => [
        h('a', { class: 'button', href: zip, download: true }, icon('download'), 'Download all, as a zip'),
        note(usage),
      ]),
      when(() => !stills.get().stills.every(isOfThisScene), () => [
        toggle('Show other scenes’ stills', everyScene.get, everyScene.set),
      ]),
    ),
  ]);
}
