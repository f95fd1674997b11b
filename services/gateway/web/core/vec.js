/** @import { Vec3 } from './types.js' */

/** @type {Vec3} */
export const UP = [0, 1, 0];
/** @type {Vec3} */
export const DOWN = [0, -1, 0];

/** @type {(a: Vec3, b: Vec3, times?: number) => Vec3} */
export const add = (a, b, times = 1) => [
  a[0] + b[0] * times,
  a[1] + b[1] * times,
  a[2] + b[2] * times,
];

/** @type {(a: Vec3, b: Vec3) => Vec3} */
export const subtract = (a, b) => add(a, b, -1);

/** @type {(a: Vec3, times: number) => Vec3} */
export const scale = (a, times) => add([0, 0, 0], a, times);

/** @type {(a: Vec3, b: Vec3) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vec3, b: Vec3) => Vec3} */
export const cross = (a, b) => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];

/** @type {(a: Vec3, b: Vec3) => number} */
export const distance = (a, b) => Math.hypot(...subtract(a, b));

/** @type {(a: Vec3) => Vec3} */
export const normalize = (a) => scale(a, 1 / (Math.hypot(...a) || 1));

/** @type {(from: Vec3, to: Vec3, fraction: number) => Vec3} */
export const mix = (from, to, fraction) => add(from, subtract(to, from), fraction);

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/**
 * Rodrigues' rotation.
 * @param {Vec3} vector
 * @param {Vec3} axis Of unit length.
 * @param {number} radians
 */
export function rotate(vector, axis, radians) {
  const along = scale(axis, dot(axis, vector));
  const across = add(along, subtract(vector, along), Math.cos(radians));
  return add(across, cross(axis, vector), Math.sin(radians));
}
