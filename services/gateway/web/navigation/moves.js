// Camera moves, as pure functions from one camera to the next.

/** @import { Bounds, Camera, Vec3 } from '../core/types.js' */
import { UP, add, clamp, cross, distance, mix, normalize, rotate, subtract } from '../core/vec.js';
import { axesOf, depthOf, heightAt, isOrthographic } from './lens.js';

const STEEPEST = (88 * Math.PI) / 180;
const PLAN_MARGIN = 1.08;

/**
 * @param {Camera} camera
 * @param {Vec3} offset
 * @returns {Camera}
 */
export function shift(camera, offset) {
  return { ...camera, position: add(camera.position, offset), target: add(camera.target, offset) };
}

/**
 * Swings the camera about a point, which keeps its place in the picture.
 * @param {Camera} camera
 * @param {Vec3} pivot
 * @param {number} yaw Radians; a positive one turns the view to the right.
 * @param {number} pitch Radians; a positive one tilts it down.
 * @returns {Camera}
 */
export function swing(camera, pivot, yaw, pitch) {
  const { forward, right, up } = axesOf(camera);
  const elevation = Math.asin(clamp(forward[1], -1, 1));
  const limit = Math.max(STEEPEST, Math.abs(elevation));
  const tilt = clamp(elevation - pitch, -limit, limit) - elevation;
  const turn = (/** @type {Vec3} */ vector) => rotate(rotate(vector, right, tilt), UP, -yaw);
  const carry = (/** @type {Vec3} */ point) => add(pivot, turn(subtract(point, pivot)));
  const upright = Math.abs(right[1]) < 1e-4 && turn(up)[1] > 0.01;
  return {
    ...camera,
    position: carry(camera.position),
    target: carry(camera.target),
    up: upright ? UP : turn(up),
  };
}

/**
 * Slides the camera so that `grabbed` moves across the picture.
 * @param {Camera} camera
 * @param {Vec3} grabbed
 * @param {number} dx In picture heights, to the right.
 * @param {number} dy In picture heights, down.
 */
export function pan(camera, grabbed, dx, dy) {
  const { right, up } = axesOf(camera);
  const height = heightAt(camera, depthOf(camera, grabbed));
  return shift(camera, add(add([0, 0, 0], right, -dx * height), up, dy * height));
}

/**
 * Zooms about a point, which keeps its place in the picture.
 * @param {Camera} camera
 * @param {Vec3} point
 * @param {number} factor Below 1 goes closer.
 * @returns {Camera}
 */
export function zoom(camera, point, factor) {
  const offset = subtract(mix(point, camera.position, factor), camera.position);
  if (!isOrthographic(camera)) return shift(camera, offset);
  const sideways = add(offset, axesOf(camera).forward, (factor - 1) * depthOf(camera, point));
  return { ...shift(camera, sideways), ymag: camera.ymag * factor };
}

/**
 * The level direction in which the camera faces, even if it looks straight down.
 * @param {Camera} camera
 */
export const heading = (camera) => normalize(cross(UP, axesOf(camera).right));

/**
 * Backs away along the line of sight until everything is in the picture.
 * @param {Camera} camera
 * @param {number} aspect
 * @param {Bounds} bounds
 * @returns {Camera}
 */
export function frame(camera, aspect, { min, max }) {
  const radius = distance(min, max) / 2 || 1;
  const narrowing = Math.min(aspect, 1);
  const halfAngle = Math.atan(Math.tan((camera.yfov_deg * Math.PI) / 360) * narrowing);
  const target = mix(min, max, 0.5);
  const position = add(target, axesOf(camera).forward, -radius / Math.sin(halfAngle));
  return { ...camera, position, target, ymag: radius / narrowing };
}

/**
 * A parallel camera that looks straight down on everything, with -Z at the top.
 * @param {number} aspect
 * @param {Bounds} bounds
 * @returns {Partial<Camera>}
 */
export function plan(aspect, { min, max }) {
  const [width, height, depth] = subtract(max, min);
  const target = mix(min, max, 0.5);
  const ymag = (PLAN_MARGIN * Math.max(depth, width / aspect)) / 2 || 1;
  const position = add(target, UP, height + ymag);
  return { projection: 'orthographic', position, target, up: [0, 0, -1], ymag };
}
