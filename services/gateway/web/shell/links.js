// The links that clients have been sent, and the comments that came back.

/** @import { Link, Remark } from '../core/types.js' */
import { ROOT, apiUrl, routeOf } from '../core/api.js';
import { counted, joined } from '../core/format.js';
import { signal } from '../core/reactive.js';
import { Resource } from '../core/resource.js';
import { act, changesWith, follow, status } from '../core/state.js';
import { button, iconButton, note } from '../ui/controls.js';
import { askFirst, showDialog } from '../ui/dialog.js';
import { div, h, region, span } from '../ui/dom.js';

const EXTEND_HOURS = 720;

/** @type {Resource<{links: Link[]}>} */
export const links = follow(new Resource('links', changesWith('links')));

const isOfThisScene = (/** @type {Link} */ link) => link.scene_id === status().scene_id;

export const commentCount = () =>
  links.get().links.filter(isOfThisScene).reduce((sum, link) => sum + link.comments.length, 0);

/** @param {string} time */
const day = (time) => new Date(time).toLocaleDateString('en-GB', { day: 'numeric', month: 'short', year: 'numeric' });

/**
 * An address, with a button that copies it.
 * @param {string} url
 * @param {string} label
 */
export function addressField(url, label) {
  const input = h('input', { type: 'text', readonly: true, 'aria-label': label, value: url });
  const copied = signal(false);
  async function copy() {
    input.select();
    try {
      await navigator.clipboard.writeText(url);
      copied.set(true);
    } catch {
      copied.set(document.execCommand('copy')); // A page served over plain HTTP has no clipboard object.
    }
  }
  return div('buttons', input, region(copied.get, (done) => [button(done ? 'Copied' : 'Copy', copy)]));
}

/** @param {Link} link */
function showComments(link) {
  const route = routeOf('links', link.id);
  /** @param {Remark} remark @param {number} index */
  const line = (remark, index) => {
    const words = div('grow', note(joined([remark.author, day(remark.time)])), h('p', {}, remark.text));
    const remove = async () => (await act('DELETE', `${route}/comments/${remark.id}`)) && row.remove();
    const row = div('remark', span('pin', String(index + 1)), words, iconButton('remove', 'Delete the comment', remove));
    return row;
  };
  /** @param {Remark} remark @param {number} index */
  const pin = ({ x, y }, index) => h('span', { class: 'pin', '--x': x, '--y': y }, String(index + 1));
  const captionOf = (/** @type {Remark} */ { view, option, setup }) => joined([view, option !== 'main' && option, setup]);
  const sheets = [...new Set(link.comments.map(captionOf))].flatMap((caption) => {
    const remarks = link.comments.filter((remark) => captionOf(remark) === caption);
    const { picture } = remarks[0];
    const image = h('img', { src: picture && apiUrl(`${route}/pictures/${picture}.preview.jpg`), alt: caption });
    const figure = picture ? div('pinned', image, ...remarks.map(pin)) : note('The link no longer has this picture.');
    return [h('h3', {}, caption), figure, ...remarks.map(line)];
  });
  showDialog(`Comments on “${link.title}”`, [div('comment-sheet', ...sheets)]);
}

/** @param {Link} link */
async function revoke({ id, title }) {
  const text = 'It stops working at once, for everyone who has it, and its comments are deleted.';
  if (await askFirst(`Revoke “${title}”?`, text, 'Revoke')) act('DELETE', routeOf('links', id));
}

/**
 * @param {Link} link
 * @param {(link: Link) => unknown} update
 */
function linkCard(link, update) {
  const url = new URL(ROOT + link.path, location.href).href;
  const count = (/** @type {string} */ state) => link.pictures.filter((each) => each.state === state).length;
  const facts = joined([
    !isOfThisScene(link) && link.scene,
    counted(link.pictures.length, 'picture'),
    count('rendering') > 0 && `${count('rendering')} still rendering`,
    count('failed') > 0 && `${count('failed')} failed`,
    link.walk && 'with a walk',
    link.expired ? 'expired' : `until ${day(link.expires)}`,
  ]);
  const extend = () => act('PATCH', routeOf('links', link.id), { hours: EXTEND_HOURS });
  return h(
    'div',
    { class: 'link-card', role: 'group', 'aria-label': link.title },
    div('field', h('h3', { class: 'grow' }, link.title), iconButton('remove', `Revoke ${link.title}`, () => revoke(link))),
    note(facts),
    !link.expired && addressField(url, `Address of ${link.title}`),
    div(
      'buttons',
      link.expired ? button('Renew for 30 days', extend) : h('a', { class: 'button', href: url, target: '_blank' }, 'Open'),
      isOfThisScene(link) && button('Update…', () => update(link)),
      link.comments.length > 0 && button(counted(link.comments.length, 'comment'), () => showComments(link), { class: 'button primary' }),
    ),
  );
}

/** The newest first, and this scene's before the others'. @param {(link: Link) => unknown} update */
export function linkList(update) {
  const sorted = () => [...links.get().links].reverse().sort((a, b) => Number(isOfThisScene(b)) - Number(isOfThisScene(a)));
  return region(sorted, (all) => all.map((link) => linkCard(link, update)));
}
