// Sharing: a link to finished pictures for a client, or one for watching live.

/** @import { Link } from '../core/types.js' */
/** @import { Options } from '../ui/controls.js' */
import { request, routeOf } from '../core/api.js';
import { counted } from '../core/format.js';
import { signal } from '../core/reactive.js';
import { act, editable, setups, status, views } from '../core/state.js';
import { options } from '../panels/options.js';
import { Selection } from '../panels/selection.js';
import { button, field, menu, note, segments, toggle, warning } from '../ui/controls.js';
import { showDialog } from '../ui/dialog.js';
import { div, h, region, span, when } from '../ui/dom.js';
import { fileStem } from '../ui/download.js';
import { reportFailure } from '../ui/toast.js';
import { addressField, commentCount, linkList, links } from './links.js';

/** @type {Options} */
const LIFETIMES = [['1', 'An hour'], ['24', 'A day'], ['168', 'A week'], ['720', '30 days'], ['8760', 'A year']];
/** @type {Options} */
const SIZES = [['', 'As rendered, or HD'], ['1920', 'At least HD'], ['3840', 'At least 4K']];
const HD = 1920;
const LOCAL_ONLY =
  'This Bounce has no access token, so it answers on this computer only. ' +
  'Start it with --bind and --token-file to share with others.';

const namesOf = (/** @type {{name: string}[]} */ items) => items.map((item) => item.name);

function everything() {
  const several = (/** @type {{name: string}[]} */ items) => (items.length > 1 ? namesOf(items) : []);
  // Two named options are the choice; the one that they were copied from is not part of it.
  const named = several(options.get().options.filter(({ name }) => name !== 'main'));
  const offered = named.length > 0 ? named : several(options.get().options);
  return { views: namesOf(views.get().views), options: offered, setups: several(setups.get().setups) };
}

/**
 * @param {Link | null} link The one to update, if any.
 * @param {() => void} close
 */
function linkForm(link, close) {
  const selection = new Selection(link ?? everything());
  const [hours, walk, size] = [signal('720'), signal(link?.walk ?? false), signal('')];
  const title = h('input', { type: 'text', class: 'wide', maxlength: 100, value: link?.title ?? fileStem(status().scene) });
  const busy = signal(false);
  async function send() {
    const sizes = { clean: true, ...(size.get() ? { least_size: Number(size.get()) } : { size: HD }) };
    const terms = { title: title.value, hours: Number(hours.get()), walk: walk.get(), ...sizes, ...selection.get() };
    busy.set(true);
    const done = await (link ? act('PATCH', routeOf('links', link.id), terms) : act('POST', 'links', terms));
    busy.set(false);
    if (done) close();
  }
  title.addEventListener('keydown', (event) => event.key === 'Enter' && event.preventDefault());
  const outcome = link ? 'The address stays the same, and shows your work as it is now.' : 'It shows your work as it is now, whatever you change later.';
  return [
    field('Title', title),
    ...selection.controls(),
    menu('Pictures', SIZES, size.get, size.set),
    menu('Works for', LIFETIMES, hours.get, hours.set),
    toggle('Visitors may walk the room', walk.get, walk.set),
    note(() => `${counted(selection.count(), 'picture')}: those that are not in the gallery yet will be rendered. ${outcome}`),
    div(
      'buttons',
      links.get().links.length > 0 && button('Back', close),
      button(link ? 'Update the link' : 'Make the link', send, { class: 'button primary', disabled: busy.get }),
    ),
  ];
}

function clientPage() {
  const form = signal(links.get().links.length > 0 ? null : { link: /** @type {Link | null} */ (null) });
  const list = () => [button('New link…', () => form.set({ link: null }), {}, 'plus'), linkList((link) => form.set({ link }))];
  return [region(form.get, (open) => (open ? linkForm(open.link, () => form.set(null)) : list()))];
}

function livePage() {
  const [hours, url] = [signal('24'), signal('')];
  /** @param {string} lifetime */
  async function makeLink(lifetime) {
    hours.set(lifetime);
    const made = await request('POST', 'share', { hours: Number(lifetime) }).catch(reportFailure);
    url.set(made ? new URL(made.path, location.href).href : '');
  }
  makeLink(hours.get());
  return [
    note(`Whoever has it sees your picture as you work on “${status().scene}”, and can change nothing.`),
    region(url.get, (address) => [address && addressField(address, 'View-only link')]),
    menu('Works for', LIFETIMES, hours.get, makeLink),
  ];
}

async function share() {
  const page = signal(/** @type {string | null} */ ('client'));
  /** @type {Options} */
  const pages = [['client', 'Send to a client'], ['live', 'Watch live']];
  await showDialog('Share', [
    segments('Kind of link', pages, () => page.get() ?? '', page.set),
    !status().has_token && warning(LOCAL_ONLY),
    region(() => editable() && page.get(), (shown) => (shown ? (shown === 'live' ? livePage() : clientPage()) : [])),
  ]);
  page.set(null);
}

export function shareButton() {
  const made = button('Share', share, { class: 'button primary' }, 'link');
  made.append(when(commentCount, () => [span('count', () => String(commentCount()))]));
  return made;
}
