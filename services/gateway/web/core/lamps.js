// The lamps that this tab has selected, and changing several at once.

/** @import { Lamp, LampChange } from './types.js' */
import { edit } from './edits.js';
import { signal } from './reactive.js';
import { tool } from './session.js';
import { lighting } from './state.js';

const selection = signal(/** @type {string[]} */ ([]));

/** In the order in which they were chosen. */
export function selectedLamps() {
  const byName = new Map(lighting.get().lamps.map((lamp) => [lamp.name, lamp]));
  return selection.get().flatMap((name) => byName.get(name) ?? []);
}

/** @param {string} name */
export const isSelected = (name) => selection.get().includes(name);

/** A tool that waits for a click was meant for the lamps of before. @param {string[]} names */
export function selectLamps(names) {
  selection.set(names);
  tool.set(null);
}

/** @param {string} name */
export function toggleLamp(name) {
  const others = selection.get().filter((each) => each !== name);
  selectLamps(isSelected(name) ? others : [...others, name]);
}

/**
 * One step of Undo, however many lamps it changes.
 * @param {Lamp[]} lamps
 * @param {(lamp: Lamp) => LampChange | null} changeOf
 * @param {string} [gesture]
 */
export function editLamps(lamps, changeOf, gesture) {
  return edit({ lamps: Object.fromEntries(lamps.map((lamp) => [lamp.name, changeOf(lamp)])) }, gesture);
}

/** @param {Lamp} lamp */
export const canAim = (lamp) => lamp.type !== 'point' || Boolean(lamp.profile);
