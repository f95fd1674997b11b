// Between places in the picture and points in the scene.

/** @import { Camera, Spot, Vec3 } from '../core/types.js' */
import { add, cross, dot, normalize, subtract } from '../core/vec.js';

/** @param {Camera} camera */
export function axesOf(camera) {
  const forward = normalize(subtract(camera.target, camera.position));
  const right = normalize(cross(forward, camera.up));
  return { forward, right, up: cross(right, forward) };
}

/** @param {Camera} camera */
export const isOrthographic = (camera) => camera.projection === 'orthographic';

/**
 * How far a point lies in front of the camera.
 * @param {Camera} camera
 * @param {Vec3} point
 */
export function depthOf(camera, point) {
  return dot(subtract(point, camera.position), axesOf(camera).forward);
}

/**
 * The height, in metres, of what the picture shows at a depth.
 * @param {Camera} camera
 * @param {number} depth
 */
export function heightAt(camera, depth) {
  if (isOrthographic(camera)) return 2 * camera.ymag;
  return 2 * depth * Math.tan((camera.yfov_deg * Math.PI) / 360);
}

/**
 * @param {Camera} camera
 * @param {number} aspect
 * @param {Vec3} point
 * @returns {Spot | null} Null for a point behind the camera.
 */
export function project(camera, aspect, point) {
  const depth = depthOf(camera, point);
  if (depth <= 0) return null;
  const { right, up } = axesOf(camera);
  const offset = subtract(point, camera.position);
  const height = heightAt(camera, depth);
  return { x: 0.5 + dot(offset, right) / (height * aspect), y: 0.5 - dot(offset, up) / height };
}

/**
 * @param {Camera} camera
 * @param {number} aspect
 * @param {Spot} spot
 * @param {number} depth
 */
export function unproject(camera, aspect, spot, depth) {
  const { forward, right, up } = axesOf(camera);
  const height = heightAt(camera, depth);
  const centre = add(camera.position, forward, depth);
  return add(add(centre, right, (spot.x - 0.5) * height * aspect), up, (0.5 - spot.y) * height);
}
