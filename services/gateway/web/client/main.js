// The client's page: the pictures that a link offers.

import { effect, untracked } from '../core/reactive.js';
import { div, fill, h, region } from '../ui/dom.js';
import { caption, footer, header } from './bars.js';
import { closeCard, pinAt, pinning, pins } from './comments.js';
import { flat, isEnlarged } from './flat.js';
import { listenForGestures } from './gestures.js';
import { choose, follow, link, namesOf, notice, shown, tell } from './link.js';
import { panorama } from './panorama.js';
import { stage } from './stage.js';
import { canvas, dragView, goTo, lookBy, step, stopWalking, walkIn, walking } from './walk.js';

const SWIPE_PX = 60;
const DOUBLE_TAP_ZOOM = 2.5;
const KEY_TURN = 0.08; // Radians.

const isLive = () => walking.get() === 'yes';

function surface() {
  const picture = shown();
  if (picture?.state !== 'ready' || isLive()) return null;
  return picture.panorama ? panorama : flat;
}

/** @param {number} places */
function nextView(places) {
  const views = namesOf('view');
  const name = views[views.indexOf(shown()?.view ?? '') + places];
  if (name) choose('view', name);
}

function hint() {
  if (walking.get() === 'starting') return 'Opening the room…';
  return pinning.get() ? 'Tap the place that you want to comment on' : notice.get();
}

function waiting() {
  const missing = () => {
    const picture = shown();
    return picture && picture.state !== 'ready' && !isLive() ? picture : null;
  };
  return region(missing, (picture) => {
    if (!picture) return [];
    const [what, next] = picture.state === 'failed'
      ? ['This picture could not be made', 'Please ask the person who sent you the link.']
      : ['This picture is still being made', 'It will appear here by itself.'];
    return [div('waiting', h('p', {}, what), h('p', { class: 'muted' }, next))];
  });
}

listenForGestures(stage, {
  drag: (across, down) => (isLive() ? dragView(across, down) : surface()?.drag(across, down)),
  zoom: (factor, about) => (isLive() ? step(Math.sign(factor - 1)) : surface()?.zoom(factor, about)),
  tap(place, twice) {
    if (isLive()) goTo(place);
    else if (pinning.get()) pinAt(surface()?.spotAt(place) ?? null);
    else if (twice && surface() === flat) flat.zoom(isEnlarged() ? 0 : DOUBLE_TAP_ZOOM, place);
    else if (!stage.querySelector('textarea')?.value) closeCard();
  },
  release(across) {
    const swiped = surface() === flat && !isEnlarged() && Math.abs(across) > SWIPE_PX;
    if (swiped) nextView(-Math.sign(across));
  },
});

addEventListener('keydown', ({ key, code, target, altKey, ctrlKey, metaKey }) => {
  if (key === 'Escape') {
    pinning.set(false);
    closeCard();
    stopWalking();
  }
  if (altKey || ctrlKey || metaKey || (target instanceof Element && target.closest('form'))) return;
  const right = Number(['ArrowRight', 'KeyD'].includes(code)) - Number(['ArrowLeft', 'KeyA'].includes(code));
  const ahead = Number(['ArrowUp', 'KeyW'].includes(code)) - Number(['ArrowDown', 'KeyS'].includes(code));
  if (isLive() && right) lookBy(right * KEY_TURN, 0);
  else if (isLive() && ahead) step(ahead);
  else if (right && code.startsWith('Arrow')) nextView(right);
});

const classes = () => (pinning.get() ? 'pinning' : isLive() || surface() === panorama || isEnlarged() ? 'movable' : '');
const status = h('p', { class: 'hint', role: 'status', hidden: () => !hint() }, hint);
fill(stage, { class: classes }, panorama.element, canvas, waiting(), ...pins(surface), status);
stage.before(header());
stage.after(footer());

effect(() => {
  const [picture, chosen] = [shown(), surface()];
  canvas.hidden = !isLive();
  if (!picture) return; // The picture that came with the page stays meanwhile.
  for (const each of [flat, panorama]) each.element.hidden = each !== chosen;
  chosen?.element.setAttribute('aria-label', caption());
  untracked(() => chosen?.show(picture));
});
effect(() => {
  const picture = shown();
  untracked(() => {
    if (picture && walking.get() !== 'no') walkIn(picture);
    else if (picture?.state === 'ready' && picture.panorama) tell('Drag to look around');
    else tell('');
  });
});
effect(() => {
  document.title = link.get().title || document.title;
});
follow();
