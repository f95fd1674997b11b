// Puts a batch of files into the library. One bad file stops none of the others.

/** @import { FileReport } from '../core/light_types.js' */
/** @import { Batch } from './batch.js' */
/** @import { Imported } from './upload.js' */
/** @import { Entry } from './zip.js' */
import { messageOf, request, routeOf } from '../core/api.js';
import { mapPatch } from '../core/maps.js';
import { Queue } from '../core/queue.js';
import { passingWorkspace } from '../core/workspaces.js';
import { askAmong } from '../ui/dialog.js';
import { fileStem } from '../ui/download.js';
import { dismissToast, reportFailure } from '../ui/toast.js';
import { sortBatch } from './batch.js';
import { upload } from './upload.js';
import { zip } from './zip.js';

/**
 * @typedef {object} Page What the page that got the files does with them.
 * @property {(scene: Imported) => Promise<unknown>} show
 * @property {(method: string, body: object) => Promise<unknown>} changeEdits Those on show.
 * @property {(file: File) => Promise<unknown>} addOther
 */

/** @typedef {<T>(name: string, step: () => Promise<T>) => Promise<T | null>} Attempt */

const batches = new Queue();

/** @param {Batch['scenes'][0]} scene @returns {Promise<Imported | null>} */
async function addScene({ name, entries }) {
  const whole = entries.length === 1 && entries[0].file.name === name;
  const added = await upload('scene', name, whole ? entries[0].file : await zip(entries));
  if (!added || added.models.length < 2) return added;
  const title = `“${added.name}” holds several models`;
  const model = await askAmong(title, 'Model', added.models, 'Open', added.model ?? undefined);
  if (model === null || model === added.model) return added;
  return request('PUT', `${routeOf('scenes', added.name)}/model`, { model });
}

/** @param {File} file @returns {Promise<object>} */
async function readEdits(file) {
  const text = await file.text();
  if (!text.trim()) throw new Error('it is empty. Download the edits again from the Scene panel.');
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`it is not an edits file (${messageOf(error)}).`, { cause: error });
  }
}

/**
 * @param {Imported} scene
 * @param {string} method
 * @param {object} body
 */
async function changeEditsOf(scene, method, body) {
  const workspace = await passingWorkspace({ scene_id: scene.id });
  await workspace.request(method, 'edits', body).finally(workspace.close);
}

/**
 * Edits and a map that come with a scene are that scene's, and never those of the one on show.
 * @param {Batch} batch
 * @param {Page} page
 * @param {Attempt} attempt
 */
async function addBatch({ scenes, assets, edits, others }, page, attempt) {
  /** @type {Imported | null} */
  let map = null;
  /** @type {Map<string, Imported>} By the stem of the name that each came under. */
  const added = new Map();
  for (const { kind, file } of assets) {
    const asset = await attempt(file.name, () => upload(kind, file.name, file));
    if (asset && kind === 'environment') map = asset;
    if (asset && kind === 'project') added.set(fileStem(file.name), asset);
  }
  for (const scene of scenes) {
    const result = await attempt(scene.name, () => addScene(scene));
    if (result) added.set(fileStem(scene.name), result);
  }

  const [first] = added.values();
  const forThisPage = scenes.length === 0 && !first;
  for (const file of edits) {
    await attempt(file.name, async () => {
      const document = await readEdits(file);
      if (forThisPage) return page.changeEdits('PUT', document);
      const owner = scenes.length > 1 ? added.get(file.name.replace(/(\.edits)?\.json$/i, '')) : first;
      if (!owner) throw new Error('its scene was not opened, so these edits were not applied.');
      return changeEditsOf(owner, 'PUT', document);
    });
  }
  if (map && (first || forThisPage)) {
    const patch = mapPatch(map.name, /** @type {FileReport} */ (/** @type {unknown} */ (map)));
    await attempt(map.name, () => (first ? changeEditsOf(first, 'PATCH', patch) : page.changeEdits('PATCH', patch)));
  }
  for (const file of others) await attempt(file.name, () => page.addOther(file));
  return first;
}

/**
 * @param {Promise<Entry[]> | Entry[]} entries
 * @param {Page} page
 */
export function takeFiles(entries, page) {
  /** @type {string[]} */
  const failures = [];
  /** @type {Attempt} */
  const attempt = (name, step) =>
    step().catch((error) => {
      const words = messageOf(error);
      failures.push(words.includes(name) ? words : `${name}: ${words}`);
      reportFailure(failures.join('\n'));
      return null;
    });
  async function take() {
    dismissToast();
    const scene = await addBatch(sortBatch(await entries), page, attempt);
    if (scene) await page.show(scene);
    if (failures.length > 0) reportFailure(failures.join('\n'));
  }
  return batches.push(() => take().catch(reportFailure));
}
