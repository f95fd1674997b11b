// Drags, pinches, taps and the wheel, the same for a mouse and for fingers.

/** @typedef {{left: number, top: number}} Place CSS pixels from the stage's top left. */
/**
 * @typedef {object} Gestures
 * @property {(across: number, down: number) => void} drag
 * @property {(factor: number, about: Place) => void} zoom
 * @property {(place: Place, twice: boolean) => void} tap
 * @property {(across: number) => void} release After a drag with one pointer, with its whole way.
 */

const TAP_PX = 8;
const DOUBLE_TAP_MS = 350;
const WHEEL_PX_PER_DOUBLING = 400;
const PX_PER_WHEEL_LINE = 33;

/** @type {(a: Place, b: Place) => number} */
const apart = (a, b) => Math.hypot(a.left - b.left, a.top - b.top);

/**
 * @param {HTMLElement} stage
 * @param {Gestures} on
 */
export function listenForGestures(stage, on) {
  /** @type {Map<number, Place>} */
  const pointers = new Map();
  let start = { left: 0, top: 0 };
  let kind = /** @type {'tap' | 'drag' | 'pinch'} */ ('tap');
  let lastTapMs = -Infinity;

  /** @param {MouseEvent} event */
  function placeOf({ clientX, clientY }) {
    const box = stage.getBoundingClientRect();
    return { left: clientX - box.left, top: clientY - box.top };
  }
  /** @param {Event} event */
  const isOnControl = ({ target }) => target instanceof Element && target.closest('button, .card');

  stage.addEventListener('pointerdown', (event) => {
    if (event.button !== 0 || isOnControl(event)) return;
    stage.setPointerCapture(event.pointerId);
    start = placeOf(event);
    pointers.set(event.pointerId, start);
    kind = pointers.size > 1 ? 'pinch' : 'tap';
  });
  stage.addEventListener('pointermove', (event) => {
    const before = pointers.get(event.pointerId);
    const now = placeOf(event);
    if (!before || (kind === 'tap' && apart(now, start) < TAP_PX)) return;
    if (kind === 'tap') kind = 'drag';
    pointers.set(event.pointerId, now);
    const other = [...pointers.values()].find((each) => each !== now);
    if (other) on.zoom(Math.max(apart(now, other), 1) / Math.max(apart(before, other), 1), other);
    else on.drag(now.left - before.left, now.top - before.top);
  });
  stage.addEventListener('pointerup', (event) => {
    if (!pointers.delete(event.pointerId)) return;
    if (kind === 'drag') on.release(placeOf(event).left - start.left);
    if (kind !== 'tap') return;
    const twice = event.timeStamp - lastTapMs < DOUBLE_TAP_MS;
    lastTapMs = twice ? -Infinity : event.timeStamp;
    on.tap(start, twice);
  });
  stage.addEventListener('pointercancel', (event) => pointers.delete(event.pointerId));
  stage.addEventListener('wheel', (event) => {
    if (isOnControl(event)) return;
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? PX_PER_WHEEL_LINE : 1);
    on.zoom(2 ** (-pixels / WHEEL_PX_PER_DOUBLING), placeOf(event));
  }, { passive: false });
}
