// Duplicating lamps, once or into a row or a grid.

/** @import { Lamp, LampChange, Vec3 } from '../../core/types.js' */
import { edit, freeName } from '../../core/edits.js';
import { selectLamps } from '../../core/lamps.js';
import { signal } from '../../core/reactive.js';
import { camera, edits, lighting } from '../../core/state.js';
import { UP, add, cross, dot, normalize, rotate, scale } from '../../core/vec.js';
import { axesOf } from '../../navigation/lens.js';
import { stride } from '../../navigation/probe.js';
import { note } from '../../ui/controls.js';
import { showDialog } from '../../ui/dialog.js';
import { numberField } from '../../ui/inputs.js';
import { reportFailure } from '../../ui/toast.js';

const DUPLICATE_GAP_M = 0.5;
const MOST_COPIES = 1024;

/**
 * The edit that adds such a lamp. A copy of the file's is not under the gain of the file's lamps.
 * @param {Lamp} lamp
 * @returns {LampChange}
 */
function recipeOf(lamp) {
  const own = edits.get().lamps?.[lamp.name];
  if (lamp.added) return { ...own };
  const { type, direction, color, cone_deg, width, height, radius } = lamp;
  const size = type === 'point' || type === 'spot' ? { radius, cone_deg } : { width, height };
  return { type, direction, color, ...size, ...own, lumens: lamp.lumens * lighting.get().gains.lamps };
}

/**
 * @param {Lamp[]} lamps
 * @param {Vec3[]} offsets
 * @returns {Promise<string[]>} The names of the copies.
 */
async function copy(lamps, offsets) {
  const taken = lighting.get().lamps.map(({ name }) => ({ name }));
  const copies = offsets.flatMap((offset) =>
    lamps.map((lamp) => {
      const name = freeName(lamp.name.replace(/ \d+$/, ''), taken);
      taken.push({ name });
      return /** @type {const} */ ([name, { ...recipeOf(lamp), position: add(lamp.position, offset) }]);
    }),
  );
  await edit({ lamps: Object.fromEntries(copies) });
  return copies.map(([name]) => name);
}

/**
 * To the right and away as the picture shows it, along the model's axes; or along a lamp's wall.
 * @param {Lamp} lamp
 * @returns {[Vec3, Vec3]}
 */
function layoutAxes(lamp) {
  const { right } = axesOf(camera.get());
  const onWall = Math.abs(lamp.direction[1]) < 0.05;
  /** @type {Vec3} */
  const modelAxis = Math.abs(right[0]) > Math.abs(right[2]) ? [1, 0, 0] : [0, 0, 1];
  const axis = onWall ? normalize(cross(UP, lamp.direction)) : modelAxis;
  const along = scale(axis, dot(axis, right) < 0 ? -1 : 1);
  return [along, onWall ? UP : cross(UP, along)];
}

/** @param {Lamp[]} lamps */
export async function duplicate(lamps) {
  selectLamps(await copy(lamps, [scale(layoutAxes(lamps[0])[0], DUPLICATE_GAP_M * stride())]));
}

/** @param {Lamp[]} lamps */
export async function layOut(lamps) {
  const form = signal({ columns: 3, rows: 1, across: 1, between: 1, turn: 0 });
  /** @type {(label: string, key: keyof ReturnType<typeof form.get>, unit?: string) => Node} */
  const entry = (label, key, unit) =>
    numberField({
      label, unit,
      get: () => form.get()[key],
      set: (value) => form.set({ ...form.get(), [key]: value }),
    });
  const content = [
    entry('Lamps in a row', 'columns'),
    entry('Spacing', 'across', 'm'),
    entry('Rows', 'rows'),
    entry('Spacing of the rows', 'between', 'm'),
    entry('Turn', 'turn', '°'),
    note('A row runs to the right, and further rows lie behind or above it.'),
    note('A negative spacing goes the other way.'),
  ];
  if (!(await showDialog('Lay out a row or grid', content, 'Lay out'))) return;
  const { columns, rows, across, between, turn } = form.get();
  const whole = [columns, rows].every((count) => Number.isInteger(count) && count > 0);
  if (!whole || columns * rows * lamps.length > MOST_COPIES) {
    reportFailure(`Give whole numbers of lamps and rows, for up to ${MOST_COPIES} lamps at a time.`);
    return;
  }
  const axes = layoutAxes(lamps[0]);
  const [along, away] = axes.map((axis) => rotate(axis, cross(...axes), (-turn * Math.PI) / 180));
  const offsets = Array.from({ length: columns * rows }, (_, index) =>
    add(scale(along, (index % columns) * across), away, Math.floor(index / columns) * between),
  );
  selectLamps([...lamps.map(({ name }) => name), ...(await copy(lamps, offsets.slice(1)))]);
}
