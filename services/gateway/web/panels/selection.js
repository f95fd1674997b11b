// Which views, options and set-ups to render or to send: every view by every option by every set-up.

import { signal } from '../core/reactive.js';
import { setups, views } from '../core/state.js';
import { button } from '../ui/controls.js';
import { div, h, region, span } from '../ui/dom.js';
import { options } from './options.js';

/** @typedef {'views' | 'options' | 'setups'} Axis */

/** @type {{axis: Axis, label: string, items: () => {name: string}[], least: number}[]} */
const AXES = [
  { axis: 'views', label: 'Views', items: () => views.get().views, least: 1 },
  { axis: 'options', label: 'Options', items: () => options.get().options, least: 2 },
  { axis: 'setups', label: 'Set-ups', items: () => setups.get().setups, least: 1 },
];

export class Selection {
  #picked;

  /** @param {Partial<Record<Axis, string[]>>} [picked] */
  constructor(picked = {}) {
    this.#picked = signal(picked);
  }

  /** Only names that still exist, in their lists' order. */
  get() {
    const chosen = AXES.map(({ axis, items }) => [
      axis,
      items().map((item) => item.name).filter((name) => this.#picked.get()[axis]?.includes(name)),
    ]);
    return /** @type {Record<Axis, string[]>} */ (Object.fromEntries(chosen));
  }

  count() {
    return Object.values(this.get()).reduce((product, names) => product * (names.length || 1), 1);
  }

  /** @param {Axis} axis @param {string} name */
  #chip(axis, name) {
    const isPicked = () => this.get()[axis].includes(name);
    const flip = () => {
      const others = this.get()[axis].filter((each) => each !== name);
      this.#picked.set({ ...this.#picked.get(), [axis]: isPicked() ? others : [...others, name] });
    };
    return button(name, flip, { class: 'chip', title: name, 'aria-pressed': isPicked });
  }

  controls() {
    return AXES.map(({ axis, label, items, least }) =>
      region(() => items().map((item) => item.name), (names) => {
        if (names.length < least) return [];
        const fallback = () => (this.get().views.length > 0 ? 'each view’s own' : 'as you see it now');
        const hint = span('detail', () => (this.get()[axis].length > 0 ? '' : fallback()));
        const chips = div('chips', ...names.map((name) => this.#chip(axis, name)));
        return [h('div', { role: 'group', 'aria-label': label }, div('field fact', span('muted', label), hint), chips)];
      }),
    );
  }
}
