// The earlier files of a scene or a map.

import { apiUrl, request, routeOf } from '../core/api.js';
import { fileSize } from '../core/format.js';
import { act } from '../core/state.js';
import { button, downloadLink, note } from '../ui/controls.js';
import { showDialog } from '../ui/dialog.js';
import { div, span } from '../ui/dom.js';
import { reportFailure, toast } from '../ui/toast.js';

/** @typedef {{id: string, bytes: number, added: string, current: boolean}} Revision */

/**
 * @param {string} route Of the scene or the map.
 * @param {Revision} revision
 */
function revisionRow(route, { id, bytes, added, current }) {
  const date = new Date(added).toLocaleString([], { dateStyle: 'medium', timeStyle: 'medium' });
  async function restore() {
    row.closest('dialog')?.close();
    if (await act('POST', `${route}/revisions/${id}/restore`)) toast(`Restored the file of ${date}.`);
  }
  const row = div(
    'row revision',
    span('grow', date),
    span('detail', fileSize(bytes)),
    downloadLink(apiUrl(`${route}?revision=${id}`), `Download the file of ${date}`),
    current ? span('badge', 'In use') : button('Restore', restore),
  );
  return row;
}

/**
 * @param {string} collection
 * @param {string} name
 */
export async function showRevisions(collection, name) {
  const route = routeOf(collection, name);
  try {
    /** @type {{revisions: Revision[]}} */
    const { revisions } = await request('GET', `${route}/revisions`);
    showDialog(`Revisions of “${name}”`, [
      div('list', ...revisions.map((revision) => revisionRow(route, revision))),
      note('Restoring one changes only the file. The one in use stays in this list.'),
    ]);
  } catch (error) {
    reportFailure(error);
  }
}
