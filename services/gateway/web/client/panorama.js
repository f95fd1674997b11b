// A latitude-longitude picture, seen from within. It is drawn without WebGL, which office
// computers and remote desktops often lack: coarsely while it turns, and sharp at rest.

/** @import { Picture } from './link.js' */
/** @import { Surface } from './stage.js' */
import { effect, signal } from '../core/reactive.js';
import { clamp } from '../core/vec.js';
import { h } from '../ui/dom.js';
import { urlOf } from './link.js';
import { load, stageSize } from './stage.js';

const TURNING_PIXELS = 300e3;
const RESTING_PIXELS = 2.5e6;
const REST_MS = 150;
const WIDEST_SOURCE = 5600; // Phones refuse a canvas of more than 16 million pixels.
/** `reach` is the tangent of half the angle that the stage's diagonal covers. */
const AHEAD = { turn: 0, rise: 0, reach: 1.15 };
const [NARROWEST, WIDEST] = [0.3, 1.8];

const element = h('canvas', { id: 'panorama', role: 'img', hidden: true });
const gaze = signal(AHEAD);
/** @type {Picture | null} */
let current = null;
/** @type {ImageData | null} */
let source = null;
let frameRequest = 0;
let restTimer = 0;

/** The distance from the eye to the stage, in CSS pixels. */
function focalLength() {
  const { width, height } = stageSize.get();
  return Math.hypot(width, height) / 2 / gaze.get().reach;
}

/**
 * Mixes two packed pixels, two channels at a time.
 * @param {number} a
 * @param {number} b
 * @param {number} share Of `b`, from 0 to 256.
 */
function mix(a, b, share) {
  const redBlue = (((a & 0xff00ff) * (256 - share) + (b & 0xff00ff) * share) >>> 8) & 0xff00ff;
  const green = (((a & 0xff00) * (256 - share) + (b & 0xff00) * share) >>> 8) & 0xff00;
  return redBlue | green | 0xff000000;
}

/** @param {ImageData} from @param {ImageData} to */
function reproject(from, to) {
  const [pixels, out] = [new Uint32Array(from.data.buffer), new Uint32Array(to.data.buffer)];
  const { turn, rise } = gaze.get();
  const { width, height } = from;
  const focal = (focalLength() * to.width) / stageSize.get().width;
  for (let row = 0, at = 0; row < to.height; row++) {
    const above = to.height / 2 - row - 0.5;
    const up = above * Math.cos(rise) + focal * Math.sin(rise);
    const ahead = focal * Math.cos(rise) - above * Math.sin(rise);
    for (let column = 0; column < to.width; column++) {
      const aside = column + 0.5 - to.width / 2;
      const x = ((turn + Math.atan2(aside, ahead)) / (2 * Math.PI) + 2.5) * width - 0.5;
      const elevation = Math.atan(up / Math.sqrt(aside * aside + ahead * ahead));
      const y = Math.max((0.5 - elevation / Math.PI) * height - 0.5, 0);
      const left = (x | 0) % width;
      const right = (left + 1) % width;
      const top = (y | 0) * width;
      const bottom = Math.min((y | 0) + 1, height - 1) * width;
      const across = (x * 256) & 255;
      const upper = mix(pixels[top + left], pixels[top + right], across);
      out[at++] = mix(upper, mix(pixels[bottom + left], pixels[bottom + right], across), (y * 256) & 255);
    }
  }
}

/** @param {number} mostPixels */
function draw(mostPixels) {
  const room = stageSize.get();
  if (!source || element.hidden || room.width * room.height === 0) return;
  const scale = Math.min(Math.sqrt(mostPixels / (room.width * room.height)), devicePixelRatio);
  const frame = new ImageData(Math.ceil(room.width * scale), Math.ceil(room.height * scale));
  reproject(source, frame);
  Object.assign(element, { width: frame.width, height: frame.height });
  element.getContext('2d')?.putImageData(frame, 0, 0);
}

function redraw() {
  cancelAnimationFrame(frameRequest);
  clearTimeout(restTimer);
  frameRequest = requestAnimationFrame(() => {
    draw(TURNING_PIXELS);
    restTimer = setTimeout(() => draw(RESTING_PIXELS), REST_MS);
  });
}

effect(() => {
  gaze.get();
  stageSize.get();
  redraw();
});

/** @param {Picture} picture @param {'preview' | 'picture'} size */
async function present(picture, size) {
  const image = await load(urlOf(picture, size)).catch(() => null);
  if (!image || current?.id !== picture.id) return;
  const width = Math.min(image.naturalWidth, WIDEST_SOURCE);
  const height = Math.ceil((image.naturalHeight * width) / image.naturalWidth);
  const context = h('canvas', { width, height }).getContext('2d', { willReadFrequently: true });
  context?.drawImage(image, 0, 0, width, height);
  source = context?.getImageData(0, 0, width, height) ?? null;
  draw(RESTING_PIXELS);
  element.dataset.picture = picture.id;
  if (size === 'preview' && image.naturalWidth < picture.width) present(picture, 'picture');
}

/**
 * @param {number} right In radians.
 * @param {number} up
 */
export function turnBy(right, up) {
  const { turn, rise, reach } = gaze.get();
  gaze.set({ turn: (turn + right) % (2 * Math.PI), rise: clamp(rise + up, -Math.PI / 2, Math.PI / 2), reach });
}

/** @param {number} rise */
export const raiseTo = (rise) => gaze.set({ ...gaze.get(), rise });

/** @type {Surface} */
export const panorama = {
  element,
  show(picture) {
    if (picture.id === current?.id) return redraw();
    if (picture.view !== current?.view) gaze.set(AHEAD);
    current = picture;
    present(picture, 'preview');
  },
  drag: (across, down) => turnBy(-across / focalLength(), down / focalLength()),
  zoom: (factor) => gaze.set({ ...gaze.get(), reach: clamp(gaze.get().reach / factor, NARROWEST, WIDEST) }),
  spotAt({ left, top }) {
    const [{ width, height }, { turn, rise }, focal] = [stageSize.get(), gaze.get(), focalLength()];
    const [aside, above] = [left - width / 2, height / 2 - top];
    const up = above * Math.cos(rise) + focal * Math.sin(rise);
    const ahead = focal * Math.cos(rise) - above * Math.sin(rise);
    const x = ((turn + Math.atan2(aside, ahead)) / (2 * Math.PI) + 2.5) % 1;
    return { x, y: 0.5 - Math.atan2(up, Math.hypot(aside, ahead)) / Math.PI };
  },
  placeOf({ x, y }) {
    const [{ width, height }, { turn, rise }, focal] = [stageSize.get(), gaze.get(), focalLength()];
    const [bearing, elevation] = [(x - 0.5) * 2 * Math.PI - turn, (0.5 - y) * Math.PI];
    const [up, ahead] = [Math.sin(elevation), Math.cos(elevation) * Math.cos(bearing)];
    const depth = ahead * Math.cos(rise) + up * Math.sin(rise);
    if (depth <= 0) return null;
    const above = up * Math.cos(rise) - ahead * Math.sin(rise);
    const aside = Math.cos(elevation) * Math.sin(bearing);
    return { left: width / 2 + (focal * aside) / depth, top: height / 2 - (focal * above) / depth };
  },
};
