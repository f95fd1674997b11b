// The start page: every scene, and who is in which workspace. Looking at it wakes no workspace.

/** @import { LibraryFile, Workspace } from '../core/types.js' */
/** @import { Page } from '../library/intake.js' */
import { ApiError, ROOT, apiUrl, messageOf, pause, request, routeOf, workspaceUrl } from '../core/api.js';
import { counted, fileSize, joined } from '../core/format.js';
import { signal } from '../core/reactive.js';
import { goToOwn, ownWorkspaces, setUserName, userName } from '../core/workspaces.js';
import { dropTarget, looseEntries } from '../library/drop.js';
import { takeFiles } from '../library/intake.js';
import { uploadCard } from '../library/upload.js';
import { logoutButton } from '../shell/logout.js';
import { field, fileButton, iconButton, note } from '../ui/controls.js';
import { askFirst } from '../ui/dialog.js';
import { div, h, region, span, when } from '../ui/dom.js';
import { icon } from '../ui/icons.js';
import { reportFailure, toast, toastArea } from '../ui/toast.js';

const POLL_MS = 2000;
const MOST_CARDS = 60;

const scenes = signal(/** @type {LibraryFile[]} */ ([]));
const workspaces = signal(/** @type {Workspace[]} */ ([]));
const hasToken = signal(false);
const outage = signal(/** @type {string | null} */ (null));
const query = signal('');

async function refresh() {
  try {
    const [library, open] = await Promise.all([request('GET', 'scenes'), request('GET', 'workspaces')]);
    scenes.set(library.scenes);
    workspaces.set(open.workspaces.filter((/** @type {Workspace} */ each) => !each.temporary));
    hasToken.set(open.has_token);
    outage.set(null);
  } catch (error) {
    if (error instanceof ApiError && error.status === 401) location.replace('./');
    outage.set(messageOf(error));
  }
}

/** @type {Page} */
const START_PAGE = {
  show: ({ id }) => goToOwn(id),
  changeEdits: async () => toast('Open a scene to use that in it.'),
  addOther: () => Promise.reject(new Error('it is not a glTF, OBJ, FBX, PLY, STL or DAE model.')),
};

/** @param {string | null | undefined} route */
const thumbnail = (route) =>
  div('thumbnail', route ? h('img', { src: apiUrl(route), alt: '', loading: 'lazy' }) : icon('scene'));

/** @param {Workspace} workspace */
function whoIsIn({ viewers, watching, asleep }) {
  if (viewers === 0) return asleep ? 'Asleep' : 'Nobody is here';
  const names = [...new Set(watching.filter(Boolean))];
  const unnamed = viewers - watching.filter(Boolean).length;
  if (names.length === 0) return `${counted(unnamed, 'viewer')} here`;
  return [...names, ...(unnamed > 0 ? [counted(unnamed, 'other')] : [])].join(', ');
}

/** @param {Workspace} workspace */
async function close({ name, viewers }) {
  const warning = viewers > 0 ? `${counted(viewers, 'viewer')} will lose the picture. ` : '';
  const text = `${warning}Its scene keeps its edits and views.`;
  if (!(await askFirst(`Close the workspace “${name}”?`, text, 'Close it'))) return;
  await request('DELETE', routeOf('workspaces', name)).then(refresh, reportFailure);
}

/** @param {Workspace} workspace */
function workspaceCard(workspace) {
  const { name, scene, scene_id: id, viewers } = workspace;
  const link = h(
    'a',
    { href: workspaceUrl(name), 'aria-label': `Join ${name}` },
    region(() => scenes.get().find((each) => each.id === id)?.thumbnail, (route) => [thumbnail(route)]),
    div(
      'grow',
      div('title', name, ownWorkspaces().includes(name) && span('badge', 'yours')),
      div('muted', scene),
      div(viewers > 0 ? 'good' : 'muted', whoIsIn(workspace)),
    ),
  );
  const closer = name !== 'default' && iconButton('close', `Close ${name}`, () => close(workspace));
  return div('workspace', link, closer);
}

/** @param {LibraryFile} scene */
function sceneCard({ name, id, bytes, builtin, revisions, thumbnail: route }) {
  const facts = builtin ? 'Built in' : joined([fileSize(bytes), revisions > 1 && counted(revisions, 'revision')]);
  const props = { class: 'card', 'aria-label': `Open ${name}`, onclick: () => goToOwn(id).catch(reportFailure) };
  return h('button', props, thumbnail(route), div('title', name), div('muted', facts));
}

function sceneCards() {
  const matches = () => scenes.get().filter(({ name }) => name.toLowerCase().includes(query.get()));
  const unshown = () => matches().length - MOST_CARDS;
  /** @type {HTMLInputElement} */
  const search = h('input', {
    type: 'search',
    placeholder: 'Search the scenes',
    'aria-label': 'Search the scenes',
    oninput: () => query.set(search.value.toLowerCase()),
  });
  const add = (/** @type {File[]} */ files) => takeFiles(looseEntries(files), START_PAGE);
  return h(
    'section',
    {},
    div('heading', h('h2', { class: 'grow' }, 'Scenes'), search, fileButton('Add a scene…', { multiple: true }, add)),
    note('A scene opens in a workspace of your own. You can also drop a file or a folder here.'),
    div('cards', region(() => matches().slice(0, MOST_CARDS), (shown) => shown.map(sceneCard))),
    when(() => unshown() > 0, () => [note(() => `Search to find the other ${unshown()}.`)]),
  );
}

function header() {
  /** @type {HTMLInputElement} */
  const name = h('input', { type: 'text', value: userName(), maxlength: 40, oninput: () => setUserName(name.value) });
  return h(
    'header',
    {},
    h('img', { src: 'icon.svg', alt: '', width: 28, height: 28 }),
    h('h1', { class: 'grow' }, 'Bounce'),
    field('Your name', name),
    when(hasToken.get, () => [logoutButton()]),
  );
}

document.body.append(
  header(),
  h(
    'main',
    {},
    sceneCards(),
    h(
      'section',
      {},
      h('h2', {}, 'Workspaces'),
      note('Those who join one share its camera and its picture.'),
      div('workspaces', region(workspaces.get, (all) => all.map(workspaceCard))),
    ),
    h(
      'section',
      {},
      h('h2', {}, 'Blender'),
      note('The add-on renders Blender’s viewport and F12 here, with no export. It needs Blender 4.2 or later.'),
      h('a', { class: 'button', href: `${ROOT}blender.zip`, download: true }, icon('download'), 'Get the add-on'),
    ),
  ),
  div(
    'messages',
    when(outage.get, () => [div('notice floating failure', span('', () => outage.get() ?? ''))]),
    uploadCard(),
    toastArea,
  ),
  dropTarget(() => true, (entries) => takeFiles(entries, START_PAGE)),
);

for (;;) {
  if (!document.hidden) await refresh();
  await pause(POLL_MS);
}
