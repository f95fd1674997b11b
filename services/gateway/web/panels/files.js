// Lists of what the gateway keeps under a name: files of the library, views and set-ups.

/** @import { LibraryFile } from '../core/types.js' */
import { apiUrl, routeOf } from '../core/api.js';
import { freeName, named } from '../core/edits.js';
import { fileSize } from '../core/format.js';
import { act } from '../core/state.js';
import { button, iconButton, listRow } from '../ui/controls.js';
import { askFirst, askName } from '../ui/dialog.js';
import { h } from '../ui/dom.js';
import { icon } from '../ui/icons.js';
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
 * @param {'views' | 'setups'} collection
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

/**
 * @param {'scenes' | 'environments'} collection
 * @param {() => LibraryFile[]} files
 * @param {() => string | null} inUse
 * @param {(name: string) => unknown} use
 */
export function fileList(collection, files, inUse, use) {
  return searchableList(`Search the ${collection}`, files, (name) => {
    const bytes = () => named(files(), name).bytes;
    const current = () => inUse() === name;
    const link = {
      class: 'icon-button',
      href: apiUrl(routeOf(collection, name)),
      download: true,
      title: `Download ${name}`,
      'aria-label': `Download ${name}`,
    };
    const detail = () => (bytes() ? fileSize(bytes()) : '');
    return listRow(
      { name, detail, current, choose: () => use(name) },
      h('a', link, icon('download')),
      deleteButton(collection, name, current),
    );
  });
}
