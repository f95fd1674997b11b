import { fetchOk } from '../core/api.js';
import { h } from './dom.js';
import { reportFailure } from './toast.js';

const KEEP_MS = 60000;

/** @param {string} name */
export const fileStem = (name) => name.replace(/\.[^.]*$/, '');

/**
 * Saves a file. It is fetched first, so that a refusal shows its cause and is not saved instead.
 * @param {string} url
 * @param {string} name
 */
export async function download(url, name) {
  try {
    const href = URL.createObjectURL(await (await fetchOk(url, {})).blob());
    h('a', { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
  } catch (error) {
    reportFailure(error);
  }
}
