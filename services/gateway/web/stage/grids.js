// The measuring grids, drawn over the picture in false colour and with their numbers.

/** @import { Plane } from '../core/light_types.js' */
/** @import { Spot } from '../core/types.js' */
import { compact, significant } from '../core/format.js';
import { quantity, resultOf, scaleTop } from '../core/measurement.js';
import { effect, signal } from '../core/reactive.js';
import { camera, lighting } from '../core/state.js';
import { add, clamp, dot, subtract } from '../core/vec.js';
import { viewAspect } from '../navigation/grip.js';
import { project } from '../navigation/lens.js';
import { h } from '../ui/dom.js';

/** The stops of .ramp in styles/stage.css. */
const RAMP = [
  [13, 8, 48], [62, 28, 134], [142, 38, 140], [212, 68, 94], [246, 132, 38], [250, 202, 60], [255, 252, 214],
];
const AROUND_A_CELL = [[0, 0], [0, 1], [1, 1], [1, 0]];
const LABEL_PX = { width: 34, height: 15 };

/** @param {number} fraction */
function rampColor(fraction) {
  const place = clamp(fraction, 0, 0.9999) * (RAMP.length - 1);
  const [from, to] = RAMP.slice(Math.floor(place));
  return `rgb(${from.map((channel, index) => channel + (to[index] - channel) * (place % 1)).join(' ')} / 0.75)`;
}

/**
 * The corners of the cells, row by row, in the canvas's pixels. Null is behind the camera.
 * @param {Plane} plane
 * @param {{width: number, height: number}} size
 */
function cornersOf({ center, along_width, along_depth, width, depth, columns, rows }, size) {
  const [view, aspect] = [camera.get(), viewAspect()];
  return Array.from({ length: rows + 1 }, (_, row) =>
    Array.from({ length: columns + 1 }, (__, column) => {
      const across = add(center, along_width, (column / columns - 0.5) * width);
      const spot = project(view, aspect, add(across, along_depth, (row / rows - 0.5) * depth));
      return spot && { x: spot.x * size.width, y: spot.y * size.height };
    }),
  );
}

/**
 * Numbers that would overlap are left out.
 * @param {CanvasRenderingContext2D} pen
 * @param {(Spot & {value: number})[]} labels
 */
function drawLabels(pen, labels) {
  /** @type {Spot[]} */
  const drawn = [];
  const overlap = (/** @type {Spot} */ a, /** @type {Spot} */ b) =>
    Math.abs(a.x - b.x) < LABEL_PX.width && Math.abs(a.y - b.y) < LABEL_PX.height;
  for (const label of labels) {
    if (drawn.some((other) => overlap(label, other))) continue;
    drawn.push(label);
    pen.fillStyle = label.value > 0.6 * scaleTop() ? '#1d1503' : '#fff';
    pen.fillText(compact(significant(label.value, label.value < 10 ? 2 : 3)), label.x, label.y);
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Plane} plane
 * @param {{width: number, height: number}} size
 */
function drawPlane(pen, plane, size) {
  const corners = cornersOf(plane, size);
  const points = resultOf(plane.name)?.points ?? [];
  const labels = [];
  for (let index = 0; index < plane.columns * plane.rows; index++) {
    const [row, column] = [Math.floor(index / plane.columns), index % plane.columns];
    const cell = AROUND_A_CELL.flatMap(([down, right]) => corners[row + down][column + right] ?? []);
    if (cell.length < 4) continue;
    const value = points[index]?.[quantity.get()];
    pen.beginPath();
    cell.forEach(({ x, y }) => pen.lineTo(x, y));
    pen.closePath();
    pen.fillStyle = value === undefined ? '#19191b66' : rampColor(value / scaleTop());
    pen.fill();
    pen.stroke();
    const [x, y] = [(cell[0].x + cell[2].x) / 2, (cell[0].y + cell[2].y) / 2];
    if (value !== undefined && x > 0 && x < size.width && y > 0 && y < size.height) labels.push({ x, y, value });
  }
  drawLabels(pen, labels);
}

export function gridOverlay() {
  const canvas = h('canvas', { id: 'grids', 'aria-hidden': true });
  const size = signal({ width: 0, height: 0 });
  new ResizeObserver(() => size.set({ width: canvas.clientWidth, height: canvas.clientHeight })).observe(canvas);
  effect(() => {
    canvas.width = size.get().width * devicePixelRatio;
    canvas.height = size.get().height * devicePixelRatio;
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { font: '600 11px system-ui', textAlign: 'center', textBaseline: 'middle' });
    Object.assign(pen, { strokeStyle: '#fff4', lineWidth: 0.5 });
    const away = (/** @type {Plane} */ { center }) => subtract(center, camera.get().position);
    const farthestFirst = [...lighting.get().planes].sort((a, b) => dot(away(b), away(b)) - dot(away(a), away(a)));
    for (const plane of farthestFirst) drawPlane(pen, plane, size.get());
  });
  return canvas;
}
