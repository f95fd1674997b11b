// The title and the actions above the picture, and the choices below it.

/** @import { Props } from '../ui/dom.js' */
/** @import { Axis, Picture } from './link.js' */
import { div, h, region, span, svg, when } from '../ui/dom.js';
import { pinning } from './comments.js';
import { choose, link, namesOf, pictureWith, shown, urlOf } from './link.js';
import { canTilt, tilting, toggleTilt } from './tilt.js';
import { stopWalking, walkIn, walking } from './walk.js';

// Strokes on a grid of 20 by 20.
const ICONS = {
  Walk: `M9.6 3.6a1.4 1.4 0 1 0 2.8 0a1.4 1.4 0 1 0-2.8 0M10.4 7l-1 5 3 2.2.6 3.6M9.4 12l-2.6 5.8
    M5.8 10.5l1.4-2.6L10.4 7l1.8 2.8 2.4.8`,
  Tilt: 'M7 3h6v14H7zM4 7.5L2 10l2 2.5M16 7.5l2 2.5-2 2.5',
  Comment: 'M3 4h14v9.5H9L5.5 17v-3.5H3z',
  Download: 'M10 3v9.5M6 9l4 4 4-4M3.5 16.5h13',
};

/**
 * @param {'a' | 'button'} tag
 * @param {keyof typeof ICONS} label
 * @param {Props} props
 */
function action(tag, label, props) {
  const icon = svg('svg', { class: 'icon', viewBox: '0 0 20 20' }, svg('path', { d: ICONS[label] }));
  return h(tag, { class: 'action', 'aria-label': label, title: label, ...props }, icon, span('label', label));
}

/** Every scene's first option has this name, which no designer chose. @param {string} name */
const labelOf = (name) => (name === 'main' ? 'Main' : name);

/** What tells this picture from the others. */
export function caption() {
  const picture = shown();
  /** @type {Axis[]} */
  const varied = ['option', 'setup'];
  const others = varied.filter((axis) => namesOf(axis).length > 1).map((axis) => labelOf(picture?.[axis] ?? ''));
  return [picture?.view, ...others].filter(Boolean).join(' · ');
}

export function header() {
  const isWalking = () => walking.get() !== 'no';
  const finished = () => (shown()?.state === 'ready' && !isWalking() ? shown() : undefined);
  function toggleWalk() {
    const picture = shown();
    pinning.set(false);
    if (isWalking()) stopWalking();
    else if (picture) walkIn(picture);
  }
  /** @param {Picture} picture */
  const pictureActions = (picture) => [
    canTilt && picture.panorama && action('button', 'Tilt', { onclick: toggleTilt, 'aria-pressed': tilting.get }),
    action('button', 'Comment', { onclick: () => pinning.set(!pinning.get()), 'aria-pressed': pinning.get }),
    action('a', 'Download', { href: `${urlOf(picture, 'picture')}?download=1`, download: true }),
  ];
  return h(
    'header',
    {},
    div('titles', h('h1', {}, () => link.get().title), h('p', { class: 'muted' }, caption)),
    region(finished, (picture) => (picture ? pictureActions(picture) : [])),
    when(() => link.get().walk, () => [action('button', 'Walk', { onclick: toggleWalk, 'aria-pressed': isWalking })]),
  );
}

/** @param {Axis} axis @param {string} name */
const chooser = (axis, name) => ({
  title: labelOf(name),
  onclick: () => choose(axis, name),
  'aria-pressed': () => shown()?.[axis] === name,
});

/** @param {Axis} axis @param {string} label */
function choices(axis, label) {
  return region(() => namesOf(axis), (names) => {
    const buttons = names.map((name) => h('button', chooser(axis, name), labelOf(name)));
    return [names.length > 1 && h('div', { class: 'choices', role: 'group', 'aria-label': label }, ...buttons)];
  });
}

/** @param {string} name */
function viewButton(name) {
  /** @param {Picture | undefined} picture */
  const thumbnail = (picture) => [
    span('thumbnail', picture?.state === 'ready' ? h('img', { src: urlOf(picture, 'thumbnail'), alt: '', fetchpriority: 'low' }) : null),
    picture?.panorama ? span('badge', '360°') : null,
  ];
  return h('button', chooser('view', name), region(() => pictureWith('view', name), thumbnail), span('name', name));
}

export function footer() {
  const views = region(() => namesOf('view'), (names) => [
    names.length > 1 && h('nav', { class: 'views', 'aria-label': 'Views' }, ...names.map(viewButton)),
  ]);
  return h('footer', {}, div('switches', choices('option', 'Options'), choices('setup', 'Lighting')), views);
}
