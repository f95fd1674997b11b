// Hiding, showing and moving the objects of the file.

/** @import { Tool } from '../core/session.js' */
/** @import { ObjectEdit, Vec3 } from '../core/types.js' */
import { edit } from '../core/edits.js';
import { joined } from '../core/format.js';
import { signal } from '../core/reactive.js';
import { isActive, selectedObject, toggleTool } from '../core/session.js';
import { edits, lighting } from '../core/state.js';
import { UP, add, rotate, subtract } from '../core/vec.js';
import { button, list, listRow, note, section, switchButton } from '../ui/controls.js';
import { div, region, when } from '../ui/dom.js';
import { vectorField } from '../ui/inputs.js';

const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
const TURN_DEG = 15;

/** Where the selected object was clicked: it is carried by that point, and turns about it. */
export const selectedPoint = signal(/** @type {Vec3 | null} */ (null));

/** @type {(name: string) => ObjectEdit} */
const editOf = (name) => new Map(Object.entries(edits.get().objects ?? {})).get(name) ?? {};

/** @type {(name: string, change: ObjectEdit) => Promise<void>} */
const editObject = (name, change) => edit({ objects: { [name]: change } });

/** @type {(name: string, column: number) => Vec3} Three axes, and then the offset. */
const columnOf = (name, column) =>
  /** @type {Vec3} */ ((editOf(name).matrix ?? IDENTITY).slice(4 * column, 4 * column + 3));

/**
 * Turns an object about the vertical through the origin, and then shifts it.
 * @param {string} name
 * @param {number} radians
 * @param {Vec3} offset
 */
function carry(name, radians, offset) {
  const turned = (/** @type {number} */ column) => rotate(columnOf(name, column), UP, radians);
  const matrix = [...turned(0), 0, ...turned(1), 0, ...turned(2), 0, ...add(turned(3), offset), 1];
  const point = selectedPoint.get();
  if (point) selectedPoint.set(add(rotate(point, UP, radians), offset));
  return editObject(name, { matrix });
}

/**
 * @param {string} name
 * @param {number} degrees Anticlockwise, seen from above.
 */
function turn(name, degrees) {
  const pivot = selectedPoint.get() ?? /** @type {Vec3} */ ([0, 0, 0]);
  const radians = (degrees * Math.PI) / 180;
  return carry(name, radians, subtract(pivot, rotate(pivot, UP, radians)));
}

/** @type {(name: string) => Tool} It slides level, so that furniture stays on its floor. */
const moveTool = (name) => ({
  hint: `Click where ${name} should stand`,
  use({ position }) {
    const [x, , z] = subtract(position, selectedPoint.get() ?? position);
    return carry(name, 0, [x, 0, z]);
  },
});

/** @param {string} name */
function objectEditor(name) {
  const hidden = () => Boolean(editOf(name).hidden);
  const unheld = () => hidden() || !selectedPoint.get();
  const moving = { disabled: unheld, 'aria-pressed': () => isActive(moveTool(name)) };
  function putBack() {
    selectedPoint.set(null);
    editObject(name, { matrix: null });
  }
  const toggleHidden = () => editObject(name, { hidden: hidden() ? null : true });
  return section(
    name,
    div(
      'buttons',
      region(hidden, (isHidden) => [button(isHidden ? 'Show' : 'Hide', toggleHidden, {}, 'eye')]),
      button('Move', () => toggleTool(moveTool(name)), moving, 'move'),
    ),
    div(
      'buttons',
      button('Turn left', () => turn(name, TURN_DEG), { disabled: unheld }, 'undo'),
      button('Turn right', () => turn(name, -TURN_DEG), { disabled: unheld }, 'redo'),
    ),
    vectorField('Offset', () => columnOf(name, 3), (to) => carry(name, 0, subtract(to, columnOf(name, 3)))),
    button('Put it back', putBack, { disabled: () => !editOf(name).matrix }),
  );
}

/** @param {string} name */
function changedRow(name) {
  const shown = () => !editOf(name).hidden;
  function choose() {
    selectedObject.set(name);
    selectedPoint.set(null);
  }
  const detail = () => joined([!shown() && 'hidden', editOf(name).matrix && 'moved']);
  const setShown = (/** @type {boolean} */ on) => editObject(name, { hidden: on ? null : true });
  return listRow(
    { name, detail, choose, current: () => selectedObject.get() === name },
    switchButton(shown, setShown, { 'aria-label': `Show ${name}` }),
  );
}

export function objectSections() {
  const changed = () =>
    Object.entries(edits.get().objects ?? {})
      .filter(([name, each]) => (each.hidden || each.matrix) && !lighting.get().unmatched.objects?.includes(name))
      .map(([name]) => ({ name }));
  const hint = () => section('Objects', note('Click an object in the picture to hide or move it.'));
  return [
    region(selectedObject.get, (name) => [name ? objectEditor(name) : hint()]),
    when(() => changed().length > 0, () => [section('Changed objects', div('scroller', list(changed, changedRow)))]),
  ];
}
