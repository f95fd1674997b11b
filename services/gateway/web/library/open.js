// What happens to the files that a user drops on the page or chooses.

/** @import { Entry } from './zip.js' */
import { edit } from '../core/edits.js';
import { counted } from '../core/format.js';
import { Queue } from '../core/queue.js';
import { signal } from '../core/reactive.js';
import { openPanel } from '../core/session.js';
import { act, editable, refresh, status } from '../core/state.js';
import { askFirst } from '../ui/dialog.js';
import { div, fill, span, when } from '../ui/dom.js';
import { icon } from '../ui/icons.js';
import { reportFailure, toast } from '../ui/toast.js';
import { upload } from './upload.js';
import { zip } from './zip.js';

const MAP = /\.(hdr|exr)$/i;
const EDITS = /\.json$/i;
const WHOLE_SCENE = /\.(glb|zip|stl)$/i;
const MODEL = /\.(gltf|glb|obj|fbx|ply|stl|dae)$/i;

const openings = new Queue();

/** @param {string} name */
export async function showScene(name) {
  await refresh();
  if (name === status().scene) return;
  const others = status().viewers - 1;
  const text = `${counted(others, 'other viewer')} will see “${name}” instead of “${status().scene}”.`;
  if (others > 0 && !(await askFirst('Switch the scene for everyone?', text, 'Switch'))) return;
  await act('PUT', 'scene', { name });
}

/**
 * @param {string} name
 * @param {Blob} content
 */
async function openScene(name, content) {
  if (await upload('scene', name, content)) await showScene(name);
}

/** @param {File} file */
async function openFile(file) {
  if (EDITS.test(file.name)) {
    if (await act('PUT', 'edits', file)) toast(`Applied the edits in ${file.name}.`);
  } else if (!MAP.test(file.name)) {
    await openScene(file.name, file);
  } else if (await upload('environment', file.name, file)) {
    await edit({ environment: { kind: 'map', map: file.name } });
    openPanel.set('Daylight');
  }
}

/**
 * A model that comes with textures or other files of its own is sent as one zip.
 * @param {Entry[]} entries
 */
async function openEntries(entries) {
  const model = entries.find(({ path }) => MODEL.test(path));
  const standsAlone = (/** @type {Entry} */ { path }) =>
    [MAP, EDITS, WHOLE_SCENE].some((kind) => kind.test(path));
  if (entries.length > 1 && !entries.every(standsAlone)) {
    if (!model) throw new Error('None of those files is a glTF, OBJ, FBX, PLY, STL or DAE model.');
    await openScene(model.file.name.replace(MODEL, '.zip'), await zip(entries));
  } else {
    for (const { file } of entries) await openFile(file);
  }
}

/** @type {(entries: Promise<Entry[]> | Entry[]) => Promise<void>} */
const enqueue = (entries) =>
  openings.push(() => Promise.resolve(entries).then(openEntries).catch(reportFailure));

/** @param {File[]} files */
export const openFiles = (files) => enqueue(files.map((file) => ({ path: file.name, file })));

/**
 * The files at or below a dropped item, without hidden ones.
 * @param {FileSystemEntry} item
 * @returns {Promise<Entry[]>}
 */
async function entriesOf(item) {
  if (item.name.startsWith('.')) return [];
  if (item.isFile) {
    const entry = /** @type {FileSystemFileEntry} */ (item);
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [{ path: item.fullPath.slice(1), file }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (item).createReader();
  const found = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return found;
    for (const child of batch) found.push(...(await entriesOf(child)));
  }
}

/** @param {DataTransfer} dropped */
function openDropped(dropped) {
  const items = [...dropped.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!items.some((item) => item.isDirectory)) return openFiles([...dropped.files]);
  return enqueue(Promise.all(items.map(entriesOf)).then((lists) => lists.flat()));
}

/** Makes the whole page a drop target, and returns the veil that says so during a drag. */
export function dropTarget() {
  const depth = signal(0);
  /** @type {(use: (files: DataTransfer) => unknown) => (event: DragEvent) => void} */
  const forFiles = (use) => (event) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    if (editable()) use(event.dataTransfer);
  };
  fill(document.documentElement, {
    ondragenter: forFiles(() => depth.set(depth.get() + 1)),
    ondragleave: forFiles(() => depth.set(Math.max(depth.get() - 1, 0))),
    ondragover: forFiles((files) => (files.dropEffect = 'copy')),
    ondrop: forFiles((files) => {
      depth.set(0);
      openDropped(files);
    }),
  });
  const words = 'Drop a scene, its folder, an environment map or saved edits';
  return when(depth.get, () => [div('veil', icon('upload'), span('', words))]);
}
