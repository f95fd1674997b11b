// Short messages over the picture. A new one replaces the last.

/** @import { Child } from './dom.js' */
import { messageOf } from '../core/api.js';
import { div, h, span } from './dom.js';
import { icon } from './icons.js';

const NOTE_MS = 4000;
const FAILURE_MS = 15000;

export const toastArea = h('div', { id: 'toast', role: 'alert' });
let timer = 0;

export const dismissToast = () => toastArea.replaceChildren();

/**
 * @param {string} className
 * @param {number} durationMs
 * @param {Child[]} content
 */
function show(className, durationMs, ...content) {
  toastArea.replaceChildren(div(className, ...content));
  clearTimeout(timer);
  timer = setTimeout(dismissToast, durationMs);
}

/**
 * @param {string} text
 * @param {HTMLElement} [action]
 */
export function toast(text, action) {
  show('toast floating', NOTE_MS, span('grow', text), action ?? null);
}

/** @param {unknown} error */
export function reportFailure(error) {
  const props = { class: 'icon-button', 'aria-label': 'Dismiss', onclick: dismissToast };
  // The gateway adds a field's key for scripts: "the output (lumens) must be".
  const text = span('grow', messageOf(error).replace(/ \([a-z_0-9]+\)(?= must be| is missing)/, ''));
  show('toast floating failure', FAILURE_MS, text, h('button', props, icon('close')));
}
