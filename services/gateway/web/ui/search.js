/** @import { Child } from './dom.js' */
import { signal } from '../core/reactive.js';
import { list, note } from './controls.js';
import { div, h, when } from './dom.js';

const SEARCH_FROM = 12;
const MOST_ROWS = 100;

/**
 * A list that may be very long: it scrolls, can be searched, and shows only the first matches.
 * @param {string} label
 * @param {() => {name: string}[]} items
 * @param {(name: string) => Child} buildRow
 */
export function searchableList(label, items, buildRow) {
  const query = signal('');
  const matches = () => items().filter(({ name }) => name.toLowerCase().includes(query.get()));
  /** @type {HTMLInputElement} */
  const input = h('input', {
    type: 'search',
    placeholder: label,
    'aria-label': label,
    hidden: () => items().length < SEARCH_FROM && !query.get(),
    oninput: () => query.set(input.value.toLowerCase()),
  });
  const unshown = () => matches().length - MOST_ROWS;
  return div(
    'region',
    input,
    div('scroller', list(() => matches().slice(0, MOST_ROWS), buildRow)),
    when(() => unshown() > 0, () => [note(() => `Search to find the other ${unshown()}.`)]),
  );
}
