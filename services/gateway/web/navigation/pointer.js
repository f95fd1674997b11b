// Mouse, pen and fingers on the picture.

/** @import { Surface } from '../core/types.js' */
import { editable } from '../core/state.js';
import { clamp } from '../core/vec.js';
import { spotOf } from '../stage/picture.js';
import { fill } from '../ui/dom.js';
import { Grip, viewAspect } from './grip.js';

const CLICK_SLOP_PX = 4;
const WHEEL_PAUSE_MS = 400;
const ZOOM_PER_PIXEL = 0.0015;
const PIXELS_PER_LINE = 30;

/**
 * The middle of the pointers that are down, and how far apart they are.
 * @param {Map<number, PointerEvent>} pointers
 */
function handOf(pointers) {
  const [first, second = first] = pointers.values();
  const clientX = (first.clientX + second.clientX) / 2;
  const clientY = (first.clientY + second.clientY) / 2;
  return { clientX, clientY, spread: gapBetween(first, second) };
}

/** @type {(a: MouseEvent, b: MouseEvent) => number} */
const gapBetween = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);

/**
 * @param {HTMLElement} area
 * @param {(surface: Surface | null) => void} onClick
 */
export function steerByDragging(area, onClick) {
  /** @type {Map<number, PointerEvent>} */
  const pointers = new Map();
  /** @type {Grip | null} */
  let grip = null;
  let dragged = false;
  let panning = false;

  /** @param {PointerEvent} event */
  function press(event) {
    area.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
    dragged = pointers.size > 1;
    panning = dragged || event.button !== 0 || event.shiftKey;
    grip = editable() ? new Grip(spotOf(handOf(pointers))) : null;
  }

  /** @param {PointerEvent} event */
  function move(event) {
    const last = pointers.get(event.pointerId);
    if (!last || !editable() || (!dragged && gapBetween(last, event) < CLICK_SLOP_PX)) return;
    dragged = true;
    const before = handOf(pointers);
    pointers.set(event.pointerId, event);
    const after = handOf(pointers);
    const [from, to] = [before, after].map(spotOf);
    const [dx, dy] = [(to.x - from.x) * viewAspect(), to.y - from.y];
    grip ??= new Grip(from);
    if (panning) grip.pan(dx, dy);
    else grip.turn(dx, dy);
    if (before.spread && after.spread) grip.zoom(before.spread / after.spread);
  }

  /** @param {PointerEvent} event */
  function release(event) {
    if (!pointers.delete(event.pointerId)) return;
    if (event.type === 'pointerup' && !dragged && !panning) grip?.surface.then(onClick);
    grip = null;
  }

  fill(area, {
    onpointerdown: press,
    onpointermove: move,
    onpointerup: release,
    onpointercancel: release,
    oncontextmenu: (/** @type {Event} */ event) => editable() && event.preventDefault(),
  });
}

/** @param {HTMLElement} area */
export function zoomByWheel(area) {
  /** @type {{event: WheelEvent, grip: Grip} | null} */
  let last = null;

  /** @param {WheelEvent} event */
  async function onWheel(event) {
    if (!editable()) return;
    event.preventDefault();
    const going = last && event.timeStamp - last.event.timeStamp < WHEEL_PAUSE_MS ? last : null;
    const same = going && gapBetween(going.event, event) < CLICK_SLOP_PX;
    const grip = same ? going.grip : new Grip(spotOf(event));
    last = { event, grip };
    const pixels = event.deltaY * (event.deltaMode ? PIXELS_PER_LINE : 1);
    const boost = event.ctrlKey ? 6 : 1; // A pinch on a touchpad comes in far smaller steps.
    await grip.surface; // A step towards a guessed point could pass through the real one.
    grip.zoom(Math.exp(clamp(pixels * boost * ZOOM_PER_PIXEL, -0.5, 0.5)));
  }

  area.addEventListener('wheel', onWheel, { passive: false });
}
