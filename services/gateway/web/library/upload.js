// Sends a file in pieces and polls its import, so that no request outlasts a proxy's patience.

/** @import { LibraryFile, Scene, Unmatched } from '../core/types.js' */
import { ApiError, pause, request, routeOf } from '../core/api.js';
import { signal } from '../core/reactive.js';
import { iconButton, progressBar } from '../ui/controls.js';
import { askWhich } from '../ui/dialog.js';
import { div, h, span, when } from '../ui/dom.js';

/** @typedef {Scene & {unmatched?: Unmatched}} Imported Of a file that is no scene, only `name`. */

const PIECE_BYTES = 1 << 20;
const POLL_MS = 200;
const RETRY_MS = 1000;
const MOST_RETRIES = 20;

/** The upload under way. Its fraction is 1 once the import has begun. */
const progress = signal(/** @type {{name: string, fraction: number} | null} */ (null));
let current = new AbortController();

/**
 * A request that is harmless to repeat, and so outlasts a short break of the connection.
 * @param {string} method
 * @param {string} route
 * @param {Blob} [body]
 */
async function insist(method, route, body) {
  for (let retries = 0; ; retries++) {
    try {
      return await request(method, route, body, current.signal);
    } catch (error) {
      const passing = error instanceof ApiError && error.passing && !current.signal.aborted;
      if (!passing || retries === MOST_RETRIES) throw error;
      await pause(RETRY_MS);
    }
  }
}

/**
 * @param {string} route
 * @param {string} name
 * @param {Blob} content
 * @returns {Promise<Imported>}
 */
async function transfer(route, name, content) {
  for (let offset = 0; offset < content.size; offset += PIECE_BYTES) {
    await insist('PUT', `${route}?offset=${offset}`, content.slice(offset, offset + PIECE_BYTES));
    progress.set({ name, fraction: Math.min((offset + PIECE_BYTES) / content.size, 1) });
  }
  for (;;) {
    const { state, error, result } = await insist('GET', route);
    if (state === 'done') return result;
    if (state === 'failed') throw new Error(error);
    await pause(POLL_MS);
  }
}

/**
 * @param {string} kind
 * @param {string} name
 * @returns {Promise<string | null>} What to do if the library has that name. Null is to give up.
 */
async function askAboutNamesake(kind, name) {
  if (kind === 'project') return 'keep-both';
  /** @type {LibraryFile[]} */
  const files = (await request('GET', `${kind}s`))[`${kind}s`];
  if (!files.some((file) => file.name === name)) return 'keep-both';
  const text =
    kind === 'scene'
      ? 'Replace it if this is a new export of the same room: its edits and views stay, and the ' +
        'earlier file can be restored. Keep both if it is another room.'
      : 'Replacing it changes every scene that uses it. The earlier file can be restored.';
  const title = `The library already has “${name}”`;
  const answer = await askWhich(title, [h('p', {}, text)], ['Replace', 'Keep both']);
  return answer && (answer === 'Replace' ? 'replace' : 'keep-both');
}

/**
 * Puts a file into the library, or throws the reason why not. One runs at a time.
 * @param {string} kind As in `POST uploads`.
 * @param {string} name
 * @param {Blob} content
 * @returns {Promise<Imported | null>} With the name that it got. Null if the user cancelled it.
 */
export async function upload(kind, name, content) {
  if (content.size === 0) throw new Error(`${name} is empty. Export it again.`);
  const existing = await askAboutNamesake(kind, name);
  if (!existing) return null;
  const { id } = await request('POST', 'uploads', { kind, name, bytes: content.size, existing });
  const route = routeOf('uploads', id);
  current = new AbortController();
  progress.set({ name, fraction: 0 });
  try {
    const result = await transfer(route, name, content);
    request('DELETE', route).catch(() => null); // The gateway forgets it by itself in time.
    return result;
  } catch (error) {
    const ending = request('DELETE', route);
    if (!current.signal.aborted) {
      ending.catch(() => null);
      throw error;
    }
    await ending; // This is what cancels the import, and it says so if that came too late.
    return null;
  } finally {
    progress.set(null);
  }
}

export function uploadCard() {
  const fraction = () => progress.get()?.fraction ?? 0;
  const words = () => `${fraction() < 1 ? 'Uploading' : 'Importing'} ${progress.get()?.name}…`;
  return when(progress.get, () => [
    div(
      'notice floating hint',
      span('spinner'),
      div('upload', span('name', words), progressBar('Upload', fraction)),
      iconButton('close', 'Cancel the upload', () => current.abort()),
    ),
  ]);
}
