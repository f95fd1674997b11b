// Builds elements. A string always becomes a text node, so no name is ever read as markup, and a
// function stands for a value that follows the signals it reads.

import { derived, effect, untracked } from '../core/reactive.js';

/** @typedef {string | number | boolean | null | undefined} Plain */
/** @typedef {Node | string | (() => string) | null | false} Child */

/**
 * @typedef {Record<string, Plain | (() => unknown) | ((event: any) => unknown)>} Props
 *   Attributes, "on…" listeners and "--…" CSS variables.
 */

/**
 * @param {HTMLElement | SVGElement} element
 * @param {string} name
 * @param {unknown} value
 */
function assign(element, name, value) {
  const isFlag = typeof value === 'boolean' && !name.startsWith('aria-');
  if (name.startsWith('--')) element.style.setProperty(name, String(value));
  else if (isFlag) element.toggleAttribute(name, value);
  else if (value === null || value === undefined) element.removeAttribute(name);
  else element.setAttribute(name, String(value));
}

/** @param {() => string} read */
function liveText(read) {
  const node = new Text();
  effect(() => {
    const text = read();
    if (node.data !== text) node.data = text;
  });
  return node;
}

/** @param {Child[]} children */
function toNodes(children) {
  return children.flatMap((child) => (typeof child === 'function' ? liveText(child) : child || []));
}

/**
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {Props} props
 * @param {Child[]} children
 */
export function fill(element, props, ...children) {
  for (const [name, value] of Object.entries(props)) {
    if (typeof value !== 'function') assign(element, name, value);
    else if (name.startsWith('on')) element.addEventListener(name.slice(2), value);
    else effect(() => assign(element, name, value(undefined)));
  }
  element.append(...toNodes(children));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Props} [props]
 * @param {Child[]} children
 */
export function h(tag, props = {}, ...children) {
  return fill(document.createElement(tag), props, ...children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Props} props
 * @param {Child[]} children
 */
export function svg(tag, props, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), props, ...children);
}

/** @type {(className: string, ...children: Child[]) => HTMLDivElement} */
export const div = (className, ...children) => h('div', { class: className }, ...children);

/** @type {(className: string, ...children: Child[]) => HTMLSpanElement} */
export const span = (className, ...children) => h('span', { class: className }, ...children);

/**
 * A part of the page that is built anew when its key changes, and only then.
 * @template Key
 * @param {() => Key} key
 * @param {(key: Key) => Child[]} build
 */
export function region(key, build) {
  const box = div('region');
  const current = derived(key);
  effect(() => {
    const value = current();
    box.replaceChildren(...untracked(() => toNodes(build(value))));
  });
  return box;
}

/**
 * @param {() => unknown} condition
 * @param {() => Child[]} build
 */
export function when(condition, build) {
  return region(() => Boolean(condition()), (holds) => (holds ? build() : []));
}

let idsMade = 0;
export const newId = () => `control-${++idsMade}`;
