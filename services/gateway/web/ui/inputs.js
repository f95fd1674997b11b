// Controls for numbers and colours. Each follows its value, except while this user is changing it.

/** @import { Vec3 } from '../core/types.js' */
/** @import { Props } from './dom.js' */
import { newGesture, stepHistory } from '../core/edits.js';
import { fromHex, significant, toHex } from '../core/format.js';
import { effect, signal } from '../core/reactive.js';
import { clamp } from '../core/vec.js';
import { button, field } from './controls.js';
import { div, fill, h, span } from './dom.js';
import { parseNumber } from './numbers.js';
import { reportFailure } from './toast.js';

const LOG_STEPS = 200;

/**
 * @typedef {object} NumberSpec
 * @property {string} label
 * @property {() => number} get
 * @property {(value: number, gesture?: string) => unknown} set
 * @property {string} [unit] A value in "%" is a fraction to `get`, `set`, `min` and `max`.
 * @property {(value: number) => string} [format]
 * @property {(text: string) => number} [parse] Throws if it cannot.
 */

/**
 * @typedef {object} Range Typed values may lie outside it; the gateway has the last word.
 * @property {number} min
 * @property {number} max
 * @property {number} [step] Without one, the scale is logarithmic.
 * @property {boolean} [whole] For a logarithmic scale of whole numbers.
 * @property {boolean} [zero] Whether a logarithmic scale's left end means 0.
 * @property {boolean} [onRelease] Whether to wait for the drag's end.
 * @property {string} [track] A CSS class for the track.
 * @property {{active: () => boolean, set: (on: boolean) => unknown}} [automatic]
 */

/**
 * Ctrl+Z undoes the last edit, unless there is unsent typing for the browser to undo.
 * @param {KeyboardEvent} event
 */
function undoEdit(event) {
  const key = event.key.toLowerCase();
  if (!(event.ctrlKey || event.metaKey) || (key !== 'z' && key !== 'y')) return false;
  if (/** @type {Element} */ (event.target).closest('dialog')) return false;
  event.preventDefault();
  if (!event.repeat) stepHistory(key === 'y' || event.shiftKey ? 'redo' : 'undo');
  return true;
}

/**
 * Has an input show `read`, and call `commit` with what the user entered.
 * @param {HTMLInputElement} input
 * @param {() => string} read
 * @param {(text: string) => unknown} commit
 */
export function bindText(input, read, commit) {
  const typing = signal(false);
  effect(() => {
    const text = read();
    if (!typing.get() && input.value !== text) input.value = text;
  });
  return fill(input, {
    oninput: () => typing.set(true),
    onblur: () => typing.set(false),
    onkeydown(/** @type {KeyboardEvent} */ event) {
      if (event.key === 'Escape') typing.set(false);
      else if (!typing.get() || input.value === read()) undoEdit(event) && typing.set(false);
    },
    onchange() {
      try {
        commit(input.value);
      } catch (error) {
        reportFailure(error);
      }
      typing.set(false);
    },
  });
}

/**
 * A browser reports a change for each digit, and starts the part that is being typed anew whenever
 * the value is set. So the field is left alone until the user leaves it.
 * @param {string} label
 * @param {() => string} get
 * @param {(date: string, gesture: string) => unknown} set
 */
export function dateField(label, get, set) {
  const limits = { min: '1900-01-01', max: '2200-12-31' };
  const input = h('input', { type: 'date', required: true, ...limits });
  const gesture = signal('');
  effect(() => {
    if (!gesture.get() && input.value !== get()) input.value = get();
  });
  fill(input, {
    oninput() {
      gesture.set(gesture.get() || newGesture());
      if (input.validity.valid) set(input.value, gesture.get());
    },
    onblur() {
      if (!input.validity.valid) reportFailure(`${label} must be a day from 1900 to 2200.`);
      gesture.set('');
    },
    onkeydown: (/** @type {KeyboardEvent} */ event) => undoEdit(event) && gesture.set(''),
  });
  return field(label, input);
}

/** @param {NumberSpec} spec */
function textOf({ get, unit, format }) {
  if (format) return format(get());
  const value = unit === '%' ? get() * 100 : get();
  return String(Math.abs(value) >= 1000 ? Math.round(value) : significant(value, 4));
}

/**
 * @param {NumberSpec} spec
 * @param {Props} [props]
 */
function numberInput(spec, props = {}) {
  const { label, unit, parse, set } = spec;
  const input = h('input', { type: 'text', autocomplete: 'off', spellcheck: 'false', ...props });
  return bindText(input, () => textOf(spec), (text) =>
    set(parse ? parse(text) : parseNumber(label, text, unit) / (unit === '%' ? 100 : 1)),
  );
}

/** @param {NumberSpec} spec */
export function numberField(spec) {
  const input = numberInput(spec);
  return field(spec.label, input, div('number', input, span('unit', spec.unit ?? null)));
}

/**
 * How values map to the positions of a range input.
 * @param {Range} range
 * @returns {{limits: Record<'min' | 'max' | 'step', number>,
 *   positionOf: (value: number) => number, valueAt: (position: number) => number}}
 */
function scaleOf({ min, max, step, whole, zero }) {
  if (step) return { limits: { min, max, step }, positionOf: Number, valueAt: Number };
  return {
    limits: { min: 0, max: LOG_STEPS, step: 1 },
    positionOf: (value) => (LOG_STEPS * Math.log(Math.max(value / min, 1))) / Math.log(max / min),
    valueAt(position) {
      const value = significant(min * (max / min) ** (position / LOG_STEPS));
      if (zero && position === 0) return 0;
      return whole ? Math.round(value) : value;
    },
  };
}

/**
 * Calls `move` for each step of a drag on an input, with one gesture token for the whole drag.
 * Holding a key down is one drag too.
 * @param {HTMLInputElement} input
 * @param {() => void} follow Shows the shared value. It is not called during a drag.
 * @param {(gesture: string) => unknown} move
 * @param {() => unknown} [release]
 */
function bindDrag(input, follow, move, release) {
  const gesture = signal('');
  effect(() => gesture.get() || follow());
  let keyHeld = false;
  function end() {
    if (gesture.get()) release?.();
    keyHeld = false;
    gesture.set('');
  }
  return fill(input, {
    oninput() {
      gesture.set(gesture.get() || newGesture());
      move(gesture.get());
    },
    onchange: () => keyHeld || end(),
    onkeydown: (/** @type {KeyboardEvent} */ { key }) => (keyHeld = /^(Arrow|Page)/.test(key)),
    onkeyup: end,
    onblur: end,
    // A drag that ends where it began fires no change.
    onpointerup: () => setTimeout(end),
  });
}

/** @param {NumberSpec & Range} spec */
export function slider(spec) {
  const { limits, positionOf, valueAt } = scaleOf(spec);
  const position = signal(0);
  const dragged = signal(/** @type {number | null} */ (null));
  const shown = { ...spec, get: () => dragged.get() ?? spec.get() };
  /** @type {HTMLInputElement} */
  const range = h('input', {
    type: 'range',
    class: spec.track,
    ...limits,
    'aria-label': spec.label,
    'aria-valuetext': () => `${textOf(shown)} ${spec.unit ?? ''}`.trim(),
    '--filled': () => clamp((position.get() - limits.min) / (limits.max - limits.min), 0, 1),
  });
  const follow = () => {
    dragged.set(null);
    // Neighbouring positions may round to one value; a key must be able to step across them.
    if (valueAt(range.valueAsNumber) !== spec.get()) range.valueAsNumber = positionOf(spec.get());
    position.set(range.valueAsNumber);
  };
  const move = (/** @type {string} */ gesture) => {
    const value = valueAt(range.valueAsNumber);
    position.set(range.valueAsNumber);
    dragged.set(value);
    if (!spec.onRelease) spec.set(value, gesture);
  };
  bindDrag(range, follow, move, () => spec.onRelease && spec.set(valueAt(range.valueAsNumber)));

  const head = numberField(shown);
  const { automatic } = spec;
  if (automatic) {
    const props = { class: 'chip', 'aria-label': `Automatic ${spec.label.toLowerCase()}` };
    const flip = () => automatic.set(!automatic.active());
    head.lastChild?.before(button('Auto', flip, { ...props, 'aria-pressed': automatic.active }));
  }
  return div('slider', head, range);
}

/**
 * @param {string} label
 * @param {() => Vec3} get
 * @param {(value: Vec3) => unknown} set
 * @param {string} [unit]
 */
export function vectorField(label, get, set, unit = 'm') {
  const inputs = ['X', 'Y', 'Z'].map((axis, index) => {
    const setAxis = (/** @type {number} */ value) => {
      const vector = /** @type {Vec3} */ ([...get()]);
      vector[index] = value;
      set(vector);
    };
    const format = (/** @type {number} */ value) => String(Number(value.toFixed(3)));
    const spec = { label: `${label} ${axis}`, get: () => get()[index], set: setAxis, format, unit };
    return div('number', numberInput(spec, { 'aria-label': spec.label, title: spec.label }));
  });
  return div('field', span('grow muted', label), div('vector', ...inputs));
}

/**
 * @param {string} label
 * @param {() => Vec3} get
 * @param {(color: Vec3, gesture: string) => unknown} set
 */
export function colorField(label, get, set) {
  const input = h('input', { type: 'color' });
  const follow = () => (input.value = toHex(get()));
  return field(label, bindDrag(input, follow, (gesture) => set(fromHex(input.value), gesture)));
}
