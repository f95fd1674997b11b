// An ordinary picture, which can be enlarged and moved about.

/** @import { Picture } from './link.js' */
/** @import { Surface } from './stage.js' */
import { effect, signal } from '../core/reactive.js';
import { clamp } from '../core/vec.js';
import { urlOf } from './link.js';
import { load, stageSize } from './stage.js';

const MOST_ZOOM = 8;
const WHOLE = { zoom: 1, left: 0, top: 0 };

const element = /** @type {HTMLImageElement} */ (document.getElementById('picture'));
const current = signal(/** @type {Picture | null} */ (null));
/** How the image's box, which is the stage's, is scaled and then moved. */
const transform = signal(WHOLE);

export const isEnlarged = () => transform.get().zoom > 1;

/** Where the picture lies when it is seen whole. */
function fitted() {
  const room = stageSize.get();
  const own = current.get() ?? room;
  const scale = Math.min(room.width / own.width, room.height / own.height);
  const [width, height] = [own.width * scale, own.height * scale];
  return { width, height, left: (room.width - width) / 2, top: (room.height - height) / 2 };
}

/**
 * Along one axis: centred while the picture is smaller than the stage, and else with no gap.
 * @param {number} offset
 * @param {number} zoom
 * @param {number} room
 * @param {number} size
 */
function confine(offset, zoom, room, size) {
  const centred = (room * (1 - zoom)) / 2;
  const slack = Math.max(size * zoom - room, 0) / 2;
  return clamp(offset, centred - slack, centred + slack);
}

/** @param {typeof WHOLE} wanted */
function move({ zoom, left, top }) {
  const [room, { width, height }] = [stageSize.get(), fitted()];
  transform.set({
    zoom,
    left: confine(left, zoom, room.width, width),
    top: confine(top, zoom, room.height, height),
  });
}

/** @param {Picture} picture @param {'preview' | 'picture'} size */
async function present(picture, size) {
  const image = await load(urlOf(picture, size)).catch(() => null);
  if (!image || current.get()?.id !== picture.id) return;
  element.src = image.src;
  element.dataset.picture = picture.id;
  sharpen(image.naturalWidth);
}

let sharpened = '';

/** The full file is fetched only when the screen can show more than the preview has. */
function sharpen(widthInHand = element.naturalWidth) {
  const picture = current.get();
  if (!picture || sharpened === picture.id || element.dataset.picture !== picture.id) return;
  const needed = fitted().width * transform.get().zoom * devicePixelRatio;
  if (widthInHand >= Math.min(needed, picture.width)) return;
  sharpened = picture.id;
  present(picture, 'picture');
}

effect(() => {
  const { zoom, left, top } = transform.get();
  element.style.transform = `translate(${left}px, ${top}px) scale(${zoom})`;
  sharpen();
});
addEventListener('resize', () => transform.set(WHOLE));

/** @type {Surface} */
export const flat = {
  element,
  show(picture) {
    if (picture.id === current.get()?.id) return;
    // Options are compared at the detail that the visitor has chosen.
    if (picture.view !== current.get()?.view) transform.set(WHOLE);
    current.set(picture);
    sharpened = '';
    delete element.dataset.picture;
    present(picture, 'preview');
  },
  drag(across, down) {
    const { zoom, left, top } = transform.get();
    move({ zoom, left: left + across, top: top + down });
  },
  zoom(factor, about) {
    const before = transform.get();
    const zoom = clamp(before.zoom * factor, 1, MOST_ZOOM);
    const change = zoom / before.zoom;
    const left = about.left + (before.left - about.left) * change;
    move({ zoom, left, top: about.top + (before.top - about.top) * change });
  },
  spotAt(place) {
    const [box, { zoom, left, top }] = [fitted(), transform.get()];
    const x = ((place.left - left) / zoom - box.left) / box.width;
    const y = ((place.top - top) / zoom - box.top) / box.height;
    return x >= 0 && x <= 1 && y >= 0 && y <= 1 ? { x, y } : null;
  },
  placeOf({ x, y }) {
    const [box, { zoom, left, top }] = [fitted(), transform.get()];
    return { left: left + (box.left + x * box.width) * zoom, top: top + (box.top + y * box.height) * zoom };
  },
};
