// The whole page as a target for dropped files and folders.

/** @import { Entry } from './zip.js' */
import { signal } from '../core/reactive.js';
import { div, fill, span, when } from '../ui/dom.js';
import { icon } from '../ui/icons.js';

/** @type {(files: File[]) => Entry[]} */
export const looseEntries = (files) => files.map((file) => ({ path: file.name, file }));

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
async function entriesIn(dropped) {
  const items = [...dropped.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!items.some((item) => item.isDirectory)) return looseEntries([...dropped.files]);
  return (await Promise.all(items.map(entriesOf))).flat();
}

/**
 * Returns the veil that shows during a drag.
 * @param {() => boolean} accepting
 * @param {(entries: Promise<Entry[]>) => unknown} open
 */
export function dropTarget(accepting, open) {
  const depth = signal(0);
  /** @type {(use: (files: DataTransfer) => unknown) => (event: DragEvent) => void} */
  const forFiles = (use) => (event) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    if (accepting()) use(event.dataTransfer);
  };
  fill(document.documentElement, {
    ondragenter: forFiles(() => depth.set(depth.get() + 1)),
    ondragleave: forFiles(() => depth.set(Math.max(depth.get() - 1, 0))),
    ondragover: forFiles((files) => (files.dropEffect = 'copy')),
    ondrop: forFiles((files) => {
      depth.set(0);
      open(entriesIn(files));
    }),
  });
  const words = 'Drop a scene, its folder, an environment map or saved edits';
  return when(depth.get, () => [div('veil', icon('upload'), span('', words))]);
}
