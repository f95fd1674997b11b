// Sorts what a user drops into scenes, assets and edits, before anything is sent.

/** @import { Entry } from './zip.js' */

const MODEL = /\.(gltf|glb|obj|fbx|ply|stl|dae)$/i;
/** A model that needs no other file, and an archive. */
const WHOLE_SCENE = /\.(glb|stl|zip)$/i;
const EDITS = /\.json$/i;

/** @type {[RegExp, string][]} Files that stand alone, and their kind of upload. */
const ASSETS = [
  [/\.(hdr|exr)$/i, 'environment'],
  [/\.(ies|ldt)$/i, 'profile'],
  [/\.bounce-project$/i, 'project'],
];

/**
 * @typedef {object} Batch
 * @property {{name: string, entries: Entry[]}[]} scenes Several entries go up as one zip.
 * @property {{kind: string, file: File}[]} assets
 * @property {File[]} edits
 * @property {File[]} others Perhaps the missing textures of the scene on show.
 */

/** @param {Entry} entry */
const folderOf = ({ path }) => (path.includes('/') ? path.split('/')[0] : '');

/** @param {Entry} entry */
const assetKind = ({ path }) => ASSETS.find(([pattern]) => pattern.test(path))?.[1];

/**
 * @param {Entry[]} entries The files that were in no folder with a model.
 * @param {Batch} batch
 */
function addLoose(entries, batch) {
  const rest = [];
  for (const entry of entries) {
    const kind = assetKind(entry);
    if (kind) batch.assets.push({ kind, file: entry.file });
    else if (EDITS.test(entry.path)) batch.edits.push(entry.file);
    else rest.push(entry);
  }
  const isScene = (/** @type {Entry} */ { path }) => MODEL.test(path) || WHOLE_SCENE.test(path);
  const companions = rest.filter((entry) => !isScene(entry));
  const needy = rest.filter((entry) => isScene(entry) && !WHOLE_SCENE.test(entry.path));
  for (const entry of rest.filter(isScene)) {
    const alone = companions.length === 0 || !needy.includes(entry);
    const name = alone ? entry.file.name : entry.file.name.replace(MODEL, '.zip');
    batch.scenes.push({ name, entries: alone ? [entry] : [entry, ...companions] });
  }
  if (needy.length === 0) batch.others.push(...companions.map(({ file }) => file));
}

/**
 * A folder that holds a model is one scene, named after the folder. Loose models are one each.
 * @param {Entry[]} entries
 */
export function sortBatch(entries) {
  /** @type {Batch} */
  const batch = { scenes: [], assets: [], edits: [], others: [] };
  const folders = new Set(entries.filter(({ path }) => MODEL.test(path)).map(folderOf));
  folders.delete('');
  for (const folder of folders) {
    const inside = entries.filter((entry) => folderOf(entry) === folder);
    batch.scenes.push({ name: `${folder}.zip`, entries: inside });
  }
  addLoose(entries.filter((entry) => !folders.has(folderOf(entry))), batch);
  return batch;
}
