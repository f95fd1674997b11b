// What was sent, and which of it the visitor is looking at.

import { derived, signal } from '../core/reactive.js';

/**
 * @typedef {object} Picture
 * @property {string} id
 * @property {string} view
 * @property {string | null} option
 * @property {string | null} setup
 * @property {number} width
 * @property {number} height
 * @property {boolean} panorama
 * @property {'rendering' | 'ready' | 'failed'} state
 */
/** @typedef {{x: number, y: number}} Spot From 0 to 1, from the picture's top left. */
/** @typedef {Spot & {id: string, picture: string, text: string, author: string, time: string}} Remark */
/** @typedef {{title: string, walk: boolean, pictures: Picture[], comments: Remark[]}} Link */
/** @typedef {'view' | 'option' | 'setup'} Axis */

/** @type {Axis[]} */
const AXES = ['view', 'option', 'setup'];
const UNFINISHED_POLL_MS = 2000;
const POLL_MS = 30000;
const NOTICE_MS = 6000;

export const link = signal(/** @type {Link} */ ({ title: '', walk: false, pictures: [], comments: [] }));
/** A passing message, over the picture. */
export const notice = signal('');
const wanted = signal(/** @type {Partial<Picture>} */ ({}));
let noticeTimer = 0;

/** @param {string} text */
export function tell(text) {
  notice.set(text);
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => notice.set(''), NOTICE_MS);
}

/** @param {unknown} error */
export const tellFailure = (error) => tell(error instanceof Error ? error.message : String(error));

/**
 * Throws, in words for the visitor, unless the answer is good.
 * @param {string} url
 * @param {RequestInit} options
 */
export async function fetchOk(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error('There is no connection just now. Please try again.');
  });
  if (response.ok) return response;
  if (response.status === 410) location.reload(); // The page now says that the link has ended.
  const answer = await response.json().catch(() => null);
  throw new Error(answer?.error ?? 'That did not work. Please try again.');
}

/**
 * @param {string} method
 * @param {string} route
 * @param {object} [body]
 */
export async function request(method, route, body) {
  return (await fetchOk(`api/v1/${route}`, { method, body: body && JSON.stringify(body) })).json();
}

/**
 * The picture that shares most with `choice`. The view counts for most, and then the option.
 * @param {Partial<Picture>} choice
 * @param {Picture[]} among
 * @returns {Picture | undefined}
 */
export function closest(choice, among) {
  /** @param {Picture} picture */
  const likeness = (picture) =>
    AXES.reduce((sum, axis) => 2 * sum + Number(picture[axis] === choice[axis]), 0);
  return [...among].sort((a, b) => likeness(b) - likeness(a))[0];
}

export const shown = derived(() => closest(wanted.get(), link.get().pictures));

/** @param {Axis} axis */
export const namesOf = (axis) => [...new Set(link.get().pictures.flatMap((each) => each[axis] ?? []))];

/**
 * @param {Axis} axis
 * @param {string} name
 */
export function pictureWith(axis, name) {
  return closest(shown() ?? {}, link.get().pictures.filter((each) => each[axis] === name));
}

/**
 * @param {Axis} axis
 * @param {string} name
 */
export const choose = (axis, name) => wanted.set(pictureWith(axis, name) ?? {});

/**
 * @param {Picture} picture
 * @param {'thumbnail' | 'preview' | 'picture'} size
 */
export const urlOf = (picture, size) => `pictures/${picture.id}.${size}.jpg`;

export async function refresh() {
  /** @type {Link} */
  const latest = await request('GET', 'link');
  if (!wanted.get().view) wanted.set(latest.pictures.find((each) => each.state === 'ready') ?? {});
  link.set(latest);
}

/** Keeps up with pictures that finish, with other visitors' comments, and with the link's end. */
export async function follow() {
  await refresh().catch(() => {}); // What is on the page stays, and the next round tries again.
  const { pictures } = link.get();
  const settled = pictures.length > 0 && pictures.every((each) => each.state !== 'rendering');
  setTimeout(follow, settled ? POLL_MS : UNFINISHED_POLL_MS);
}
