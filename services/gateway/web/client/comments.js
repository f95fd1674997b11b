// Comments, pinned to places in a picture.

/** @import { Place } from './gestures.js' */
/** @import { Remark, Spot } from './link.js' */
/** @import { Surface } from './stage.js' */
import { effect, signal } from '../core/reactive.js';
import { div, h, region } from '../ui/dom.js';
import { link, refresh, request, shown, tell, tellFailure } from './link.js';
import { stageSize } from './stage.js';

const CARD_PX = 220; // With less room than this below its pin, a card goes above it.
const MOST_CHARACTERS = 1000;
const MOST_NAME_CHARACTERS = 60;

/** Whether the next tap places a comment. */
export const pinning = signal(false);
const draft = signal(/** @type {Spot | null} */ (null));
const opened = signal(/** @type {string | null} */ (null));
let author = '';

export function closeCard() {
  draft.set(null);
  opened.set(null);
}

effect(() => {
  shown();
  closeCard();
});

/** @param {Spot | null} spot */
export function pinAt(spot) {
  if (!spot) return;
  pinning.set(false);
  opened.set(null);
  draft.set(spot);
}

/** @param {() => Place | null} place */
const placed = (place) => ({
  hidden: () => !place(),
  'data-low': () => (place()?.top ?? 0) > Math.max(stageSize.get().height - CARD_PX, stageSize.get().height / 2),
  '--left': () => `${place()?.left ?? 0}px`,
  '--top': () => `${place()?.top ?? 0}px`,
});

/** @param {Spot} spot @param {() => Place | null} place */
function form(spot, place) {
  const limits = { rows: 3, required: true, maxlength: MOST_CHARACTERS };
  const text = h('textarea', { 'aria-label': 'Your comment', placeholder: 'Your comment', ...limits });
  const name = h('input', {
    'aria-label': 'Your name', placeholder: 'Your name (optional)', autocomplete: 'name',
    maxlength: MOST_NAME_CHARACTERS, value: author,
  });
  const send = h('button', { class: 'action primary' }, 'Send');
  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    author = name.value.trim();
    send.disabled = true;
    try {
      await request('POST', 'comments', { picture: shown()?.id, ...spot, text: text.value, author });
      closeCard();
      tell('Your comment was sent.');
      await refresh();
    } catch (error) {
      send.disabled = false;
      tellFailure(error);
    }
  }
  const cancel = h('button', { type: 'button', class: 'action', onclick: closeCard }, 'Cancel');
  setTimeout(() => text.focus({ preventScroll: true }));
  return h('form', { class: 'card', onsubmit, ...placed(place) }, text, name, div('buttons', cancel, send));
}

/** @param {Remark} remark @param {() => Place | null} place */
function card({ author: name, time, text }, place) {
  const date = new Date(time).toLocaleDateString(undefined, { day: 'numeric', month: 'long' });
  const byline = h('p', { class: 'muted' }, name ? `${name} · ${date}` : date);
  return h('div', { class: 'card', role: 'note', ...placed(place) }, byline, h('p', {}, text));
}

/** @param {() => Surface | null} surface Null while no finished picture is on the stage. */
export function pins(surface) {
  const remarks = () => link.get().comments.filter((each) => each.picture === shown()?.id);
  const placeOf = (/** @type {Spot} */ spot) => () => surface()?.placeOf(spot) ?? null;
  /** @param {Remark} remark @param {number} index */
  function pin(remark, index) {
    const onclick = () => opened.set(opened.get() === remark.id ? null : remark.id);
    const props = { class: 'pin', 'aria-label': `Comment ${index + 1}`, onclick };
    return h('button', { ...props, ...placed(placeOf(remark)) }, String(index + 1));
  }
  const open = () => remarks().find((each) => each.id === opened.get()) ?? null;
  return [
    region(remarks, (all) => all.map(pin)),
    region(open, (remark) => [remark && card(remark, placeOf(remark))]),
    region(draft.get, (spot) =>
      spot ? [h('span', { class: 'pin', ...placed(placeOf(spot)) }), form(spot, placeOf(spot))] : []),
  ];
}
