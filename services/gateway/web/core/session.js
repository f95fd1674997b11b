// What belongs to this tab alone, and is shared with nobody.

/** @import { Surface } from './types.js' */
import { signal } from './reactive.js';

export const NARROW_SCREEN = matchMedia('(max-width: 760px)');

/** The title of the open panel. */
export const openPanel = signal(NARROW_SCREEN.matches ? null : 'Scene');
export const visible = signal(!document.hidden);
document.addEventListener('visibilitychange', () => visible.set(!document.hidden));
export const walking = signal(false);
export const selectedMaterial = signal(/** @type {string | null} */ (null));
export const selectedObject = signal(/** @type {string | null} */ (null));

/**
 * @typedef {object} Tool Something that waits for one click on a surface.
 * @property {string} hint
 * @property {(surface: Surface) => unknown} use
 */
export const tool = signal(/** @type {Tool | null} */ (null));

/** @param {Tool} wanted */
export const isActive = (wanted) => tool.get()?.hint === wanted.hint;

/** @param {Tool} wanted */
export const toggleTool = (wanted) => tool.set(isActive(wanted) ? null : wanted);
