// Opening scenes and files from inside a workspace.

/** @import { Page } from './intake.js' */
/** @import { Entry } from './zip.js' */
import { request, routeOf } from '../core/api.js';
import { counted } from '../core/format.js';
import { openPanel } from '../core/session.js';
import { act, refresh, scene, status } from '../core/state.js';
import { goToOwn } from '../core/workspaces.js';
import { button } from '../ui/controls.js';
import { askWhich } from '../ui/dialog.js';
import { h } from '../ui/dom.js';
import { dismissToast, reportFailure, toast } from '../ui/toast.js';
import { looseEntries } from './drop.js';
import { takeFiles } from './intake.js';

const APART = 'Open it by myself';

/**
 * Asks first if that would change another person's picture.
 * @param {{id: string, name: string}} wanted
 */
export async function showScene({ id, name }) {
  await refresh();
  if (id === status().scene_id) return;
  const others = status().viewers - 1;
  if (others > 0) {
    const text =
      `This workspace has ${counted(others, 'other viewer')}. Open “${name}” in a workspace of ` +
      `your own, and they keep “${status().scene}”.`;
    const answer = await askWhich('Switch the scene for everyone?', [h('p', {}, text)], ['Switch', APART]);
    if (answer === APART) await goToOwn(id).catch(reportFailure);
    if (answer !== 'Switch') return;
  }
  dismissToast();
  await act('PUT', 'scene', { id });
}

/**
 * Gives the scene on show a texture, or a file of materials, that it lacks.
 * @param {string} missing As the model names it.
 * @param {File} file
 */
export async function addMissing(missing, file) {
  const name = missing.split(/[/\\]/).at(-1) ?? missing;
  await request('PUT', routeOf(`${routeOf('scenes', scene.get().name)}/files`, name), file);
  await refresh();
}

/** @param {string} path */
const bareName = (path) => path.replace(/^.*[/\\]|\.[^./\\]*$/g, '').toLowerCase();

/** @type {Page} */
const WORKSPACE = {
  async show(imported) {
    await showScene(imported);
    const lost = Object.values(imported.unmatched ?? {}).flat().length;
    if (lost === 0) return;
    const words = `The new file lacks the names of ${counted(lost, 'edit')}.`;
    toast(words, button('Show', () => openPanel.set('Scene')));
  },
  async changeEdits(method, body) {
    await request(method, 'edits', body);
    await refresh();
    if (method === 'PUT') toast('The edits are applied. Undo takes them back.');
    else openPanel.set('Daylight');
  },
  addOther(file) {
    const missing = scene.get().missing.find((path) => bareName(path) === bareName(file.name));
    if (missing) return addMissing(missing, file);
    const known = 'a model (glTF, OBJ, FBX, PLY, STL or DAE), nor a file that this scene lacks';
    return Promise.reject(new Error(`it is not ${known}.`));
  },
};

/** @param {Promise<Entry[]> | Entry[]} entries */
export const openEntries = (entries) => takeFiles(entries, WORKSPACE);

/** @param {File[]} files */
export const openFiles = (files) => openEntries(looseEntries(files));
