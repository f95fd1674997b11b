// Sends a file in pieces and polls its import, so that no request outlasts a proxy's patience.

import { ApiError, pause, request, routeOf } from '../core/api.js';
import { signal } from '../core/reactive.js';
import { iconButton, progressBar } from '../ui/controls.js';
import { div, span, when } from '../ui/dom.js';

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
 */
async function transfer(route, name, content) {
  for (let offset = 0; offset < content.size; offset += PIECE_BYTES) {
    await insist('PUT', `${route}?offset=${offset}`, content.slice(offset, offset + PIECE_BYTES));
    progress.set({ name, fraction: Math.min((offset + PIECE_BYTES) / content.size, 1) });
  }
  for (;;) {
    const { state, error } = await insist('GET', route);
    if (state === 'done') return;
    if (state === 'failed') throw new Error(error);
    await pause(POLL_MS);
  }
}

/**
 * Puts a file into the library, or throws the reason why not. One runs at a time.
 * @param {'scene' | 'environment'} kind
 * @param {string} name
 * @param {Blob} content
 * @returns {Promise<boolean>} False if the user cancelled it.
 */
export async function upload(kind, name, content) {
  if (content.size === 0) throw new Error(`${name} is empty. Export it again.`);
  const { id } = await request('POST', 'uploads', { kind, name, bytes: content.size });
  const route = routeOf('uploads', id);
  current = new AbortController();
  progress.set({ name, fraction: 0 });
  try {
    await transfer(route, name, content);
    return true;
  } catch (error) {
    if (current.signal.aborted) return false;
    throw error;
  } finally {
    progress.set(null);
    request('DELETE', route).catch(() => null); // The gateway forgets it by itself in time.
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
