// Lists of what the gateway keeps under a name: files of the library, views and set-ups.

/** @import { LibraryFile } from '../core/types.js' */
import { apiUrl, routeOf } from '../core/api.js';
import { freeName, named } from '../core/edits.js';
import { fileSize } from '../core/format.js';
import { act, status } from '../core/state.js';
import { showRevisions } from '../library/revisions.js';
import { button, downloadLink, iconButton, listRow } from '../ui/controls.js';
import { askFirst, askName } from '../ui/dialog.js';
import { when } from '../ui/dom.js';
import { searchableList } from '../ui/search.js';

/**
 * @param {string} collection
 * @param {string} name
 * @param {() => boolean} [disabled]
 */
export function deleteButton(collection, name, disabled) {
  async function remove() {
    const agreed = await askFirst(`Delete “${name}”?`, 'This cannot be undone.', 'Delete');
    if (agreed) act('DELETE', routeOf(collection, name));
  }
  return iconButton('remove', `Delete ${name}`, remove, { disabled });
}

/**
 * Saves the present state under a name that the user gives.
 * @param {'views' | 'setups' | 'options'} collection
 * @param {string} noun
 * @param {() => {name: string}[]} items
 */
export function saveButton(collection, noun, items) {
  const label = `Save this ${noun.toLowerCase()}`;
  async function save() {
    const name = await askName(label, freeName(noun, items()));
    if (name === null) return;
    const taken = items().some((item) => item.name === name);
    if (taken && !(await askFirst(`Replace “${name}”?`, 'That name is in use.', 'Replace'))) return;
    act('PUT', routeOf(collection, name));
  }
  return button(`${label}…`, save, {}, 'plus');
}

/** @param {LibraryFile} scene */
async function deleteScene({ name, workspaces = [] }) {
  const others = workspaces.filter((each) => each !== status().workspace);
  const text = [
    'Its revisions, edits and views go with it, and this cannot be undone.',
    others.length < workspaces.length && 'This page will show another scene.',
    others.length > 0 && `It is also open in ${others.join(', ')}, which will show another scene.`,
  ];
  if (!(await askFirst(`Delete “${name}”?`, text.filter(Boolean).join(' '), 'Delete'))) return;
  act('DELETE', routeOf('scenes', name) + (workspaces.length > 0 ? '?force=true' : ''));
}

/**
 * @param {string} collection
 * @param {() => LibraryFile[]} files
 * @param {() => string | null} inUse
 * @param {(name: string) => unknown} use
 */
export function fileList(collection, files, inUse, use) {
  return searchableList(`Search the ${collection}`, files, (name) => {
    const file = () => named(files(), name);
    const row = { name, current: () => inUse() === name, choose: () => use(name) };
    if (file().builtin) return listRow({ ...row, detail: 'built in' });
    return listRow(
      { ...row, detail: () => fileSize(file().bytes) },
      when(() => file().revisions > 1, () => [
        iconButton('history', `Revisions of ${name}`, () => showRevisions(collection, name)),
      ]),
      downloadLink(apiUrl(routeOf(collection, name)), `Download ${name}`),
      collection === 'scenes'
        ? iconButton('remove', `Delete ${name}`, () => deleteScene(file()))
        : deleteButton(collection, name),
    );
  });
}
