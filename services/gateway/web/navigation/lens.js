// Between places in the picture and points in the scene.

/** @import { Camera, Spot, Vec3 } from '../core/types.js' */
import { UP, add, cross, dot, normalize, scale, subtract } from '../core/vec.js';

const STEEPEST_LEVELLED = 0.866; // The sine of 60 degrees.

/** @param {Camera} camera */
export function axesOf(camera) {
  const forward = normalize(subtract(camera.target, camera.position));
  const right = normalize(cross(forward, camera.up));
  return { forward, right, up: cross(right, forward) };
}

/** @param {Camera} camera */
export const isOrthographic = (camera) => camera.projection === 'orthographic';

/** @param {Camera} camera */
export const isPanorama = (camera) => camera.projection === 'panorama';

/**
 * Where the lens points, and how far the frame is shifted from there, in heights of the picture.
 * It follows bn_camera_make.
 * @param {Camera} camera
 */
function lensOf(camera) {
  const axes = axesOf(camera);
  const shifted = { ...axes, shiftX: camera.shift_x, shiftY: camera.shift_y };
  const [x, rise, z] = axes.forward;
  const levelled = camera.level && !isOrthographic(camera) && Math.abs(rise) <= STEEPEST_LEVELLED;
  if (!levelled && !isPanorama(camera)) return shifted;
  const run = Math.hypot(x, z);
  const forward = normalize(run > 1e-5 ? [x, 0, z] : [-rise * axes.up[0], 0, -rise * axes.up[2]]);
  const shiftY = shifted.shiftY + rise / run / heightAt(camera, 1);
  return { ...shifted, forward, right: cross(forward, UP), up: UP, shiftY };
}

/**
 * How far a point lies in front of the camera; or from it, in a panorama.
 * @param {Camera} camera
 * @param {Vec3} point
 */
export function depthOf(camera, point) {
  const offset = subtract(point, camera.position);
  return isPanorama(camera) ? Math.hypot(...offset) : dot(offset, lensOf(camera).forward);
}

/**
 * The height, in metres, of what the picture shows at a depth.
 * @param {Camera} camera
 * @param {number} depth
 */
export function heightAt(camera, depth) {
  if (isOrthographic(camera)) return 2 * camera.ymag;
  if (isPanorama(camera)) return Math.PI * depth;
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
  const { forward, right, up, shiftX, shiftY } = lensOf(camera);
  const offset = subtract(point, camera.position);
  const [ahead, aside, above] = [forward, right, up].map((axis) => dot(offset, axis));
  if (isPanorama(camera)) {
    return { x: 0.5 + Math.atan2(aside, ahead) / (2 * Math.PI), y: 0.5 - Math.asin(above / depth) / Math.PI };
  }
  const height = heightAt(camera, depth);
  return { x: 0.5 + (aside / height - shiftX) / aspect, y: 0.5 - above / height + shiftY };
}

/**
 * @param {Camera} camera
 * @param {number} aspect
 * @param {Spot} spot
 * @param {number} depth
 */
export function unproject(camera, aspect, spot, depth) {
  const { forward, right, up, shiftX, shiftY } = lensOf(camera);
  if (isPanorama(camera)) {
    const [turn, rise] = [(spot.x - 0.5) * 2 * Math.PI, (0.5 - spot.y) * Math.PI];
    const level = add(scale(forward, Math.cos(turn)), right, Math.sin(turn));
    return add(add(camera.position, level, depth * Math.cos(rise)), up, depth * Math.sin(rise));
  }
  const height = heightAt(camera, depth);
  const centre = add(camera.position, forward, depth);
  const aside = (spot.x - 0.5) * aspect + shiftX;
  return add(add(centre, right, aside * height), up, (0.5 - spot.y + shiftY) * height);
}
