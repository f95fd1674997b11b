// The view-only link.

import { request } from '../core/api.js';
import { signal } from '../core/reactive.js';
import { status } from '../core/state.js';
import { button, menu, note, warning } from '../ui/controls.js';
import { showDialog } from '../ui/dialog.js';
import { div, h } from '../ui/dom.js';
import { reportFailure } from '../ui/toast.js';

/** @type {import('../ui/controls.js').Options} */
const LIFETIMES = [['1', 'An hour'], ['24', 'A day'], ['168', 'A week'], ['720', '30 days']];
const LOCAL_ONLY =
  'This Bounce has no access token, so it answers on this computer only. ' +
  'Start it with --bind and --token-file to share with others.';

export function share() {
  const hours = signal('24');
  const outcome = signal('Making a link…');
  const link = h('input', { type: 'text', readonly: true, 'aria-label': 'View-only link' });

  async function copy() {
    link.select();
    try {
      await navigator.clipboard.writeText(link.value);
      outcome.set('The link is copied.');
    } catch {
      // A page served over plain HTTP has no clipboard object.
      outcome.set(document.execCommand('copy') ? 'The link is copied.' : 'Press Copy to take it.');
    }
  }

  /** @param {string} lifetime */
  async function makeLink(lifetime) {
    hours.set(lifetime);
    try {
      const { path } = await request('POST', 'share', { hours: Number(lifetime) });
      link.value = new URL(path, location.href).href;
      await copy();
    } catch (error) {
      link.closest('dialog')?.close();
      reportFailure(error);
    }
  }

  showDialog('Share a view-only link', [
    note(`Whoever has it can watch “${status().scene}” while it is on show, and change nothing.`),
    div('buttons', link, button('Copy', copy)),
    menu('Works for', LIFETIMES, hours.get, makeLink),
    !status().has_token && warning(LOCAL_ONLY),
    h('p', { class: 'note good', role: 'status' }, outcome.get),
  ]);
  makeLink(hours.get());
}
