// Buttons, choices and the blocks that panels are made of.

/** @import { Child, Props } from './dom.js' */
/** @import { IconName } from './icons.js' */
import { effect } from '../core/reactive.js';
import { div, h, newId, region, span } from './dom.js';
import { icon } from './icons.js';

/** @typedef {[value: string, label: string][]} Options */

/**
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {Props} [props]
 * @param {IconName} [iconName]
 */
export function button(label, onclick, props = {}, iconName) {
  const all = { type: 'button', class: 'button', onclick, ...props };
  return h('button', all, iconName ? icon(iconName) : null, span('label', label));
}

/**
 * @param {IconName} iconName
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {Props} [props]
 */
export function iconButton(iconName, label, onclick, props = {}) {
  const all = { type: 'button', class: 'icon-button', 'aria-label': label, title: label, onclick };
  return h('button', { ...all, ...props }, icon(iconName));
}

/**
 * @param {string} href
 * @param {string} label
 */
export function downloadLink(href, label) {
  const props = { class: 'icon-button', href, download: true, title: label, 'aria-label': label };
  return h('a', props, icon('download'));
}

/**
 * @param {string} title
 * @param {Child[]} children
 */
export const section = (title, ...children) => h('section', {}, h('h3', {}, title), ...children);

/** @param {Child} text */
export const note = (text) => h('p', { class: 'note' }, text);

/** @param {Child} text */
export const warning = (text) => h('p', { class: 'note warning' }, text);

/**
 * A label with its input beside it.
 * @param {string} label
 * @param {HTMLElement} input
 * @param {Child} [shown] What stands in the row, if the input is only a part of it.
 */
export function field(label, input, shown = input) {
  input.id = newId();
  return div('field', h('label', { for: input.id }, label), shown);
}

/**
 * @param {string} label
 * @param {Child} value
 */
export const fact = (label, value) => div('field fact', span('muted', label), span('', value));

/**
 * @param {() => boolean} get
 * @param {(on: boolean) => unknown} set
 * @param {Props} [props]
 */
export function switchButton(get, set, props = {}) {
  const all = { type: 'button', class: 'switch', role: 'switch', 'aria-checked': get };
  return h('button', { ...all, onclick: () => set(!get()), ...props });
}

/**
 * @param {string} label
 * @param {() => boolean} get
 * @param {(on: boolean) => unknown} set
 */
export const toggle = (label, get, set) => field(label, switchButton(get, set));

/**
 * A few choices, side by side.
 * @param {string} label
 * @param {Options} options
 * @param {() => string} get
 * @param {(value: string) => unknown} set
 */
export function segments(label, options, get, set) {
  const buttons = options.map(([value, text]) =>
    button(text, () => set(value), { class: null, 'aria-pressed': () => get() === value }),
  );
  return h('div', { class: 'segments', role: 'group', 'aria-label': label }, ...buttons);
}

/**
 * @param {string} label
 * @param {Options} options
 * @param {() => string} get A value that is not among the options shows as "Custom".
 * @param {(value: string) => unknown} set
 */
export function menu(label, options, get, set) {
  const items = options.map(([value, text]) => h('option', { value }, text));
  const custom = h('option', { value: '', hidden: true }, 'Custom');
  /** @type {HTMLSelectElement} */
  const select = h('select', { onchange: () => set(select.value) }, ...items, custom);
  effect(() => {
    const wanted = items.find((item) => item.value === get()) ?? custom;
    if (!wanted.selected) wanted.selected = true;
  });
  return field(label, select);
}

/**
 * A row of a list: one wide button, and small controls after it.
 * @param {{name: string, detail?: Child, lead?: Node, current?: () => boolean,
 *   choose: () => unknown}} item
 * @param {Child[]} extras
 */
export function listRow({ name, detail, lead, current, choose }, ...extras) {
  const props = { class: 'choice', title: name, onclick: choose, 'aria-current': current };
  const text = [span('name', name), detail ? span('detail', detail) : null];
  return div('row', h('button', props, lead ?? null, ...text), ...extras);
}

/**
 * @param {() => {name: string}[]} items
 * @param {(name: string) => Child} buildRow
 */
export function list(items, buildRow) {
  const names = () => items().map((item) => item.name);
  return div('list', region(names, (all) => all.map(buildRow)));
}

/**
 * @param {string} label
 * @param {() => number} fraction
 */
export function progressBar(label, fraction) {
  return h('progress', { 'aria-label': label, max: 1, value: () => fraction() || 0 });
}

/**
 * A button that opens the browser's file chooser.
 * @param {string} label
 * @param {Props} props The file input's.
 * @param {(files: File[]) => unknown} use
 * @param {IconName | null} [iconName]
 */
export function fileButton(label, props, use, iconName = 'upload') {
  const onchange = () => {
    use([...(input.files ?? [])]);
    input.value = ''; // So that choosing the same file again counts as a change.
  };
  const input = h('input', { type: 'file', hidden: true, onchange, ...props });
  return div('region', button(label, () => input.click(), {}, iconName ?? undefined), input);
}
