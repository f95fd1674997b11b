/** @import { Camera, Spot, Vec3 } from '../core/types.js' */
/** @import { Room } from './probe.js' */
import { walking } from '../core/session.js';
import { camera, changeCamera, scene, status } from '../core/state.js';
import { clamp, distance, mix } from '../core/vec.js';
import { depthOf, heightAt, isOrthographic, unproject } from './lens.js';
import { pan, swing, zoom } from './moves.js';
import { clearFraction, roomAround, sceneSize, surfaceAt } from './probe.js';
import { BODY_GAP_M, LENS_GAP_M, travel } from './travel.js';

// Radians for a drag of the picture's height.
const TURN_OUTDOORS = 3;
const TURN_INDOORS = 1.2;
/** A wall may push an orbiting camera this close to its pivot; after that it stops it. */
const CLOSEST_FRACTION = 0.4;

export const viewAspect = () => status().width / status().height;

/** @param {Camera} pose */
function moveCamera({ position, target, up, ymag }) {
  return changeCamera({ position, target, up, ymag });
}

/**
 * One gesture's hold on a point of the scene. It answers at once, about a guessed point, and takes
 * the real one when the renderer has said where that is.
 */
export class Grip {
  #scene = scene.get().id;
  #start = camera.get();
  /** Where the camera would be if there were no walls. */
  #free = this.#start;
  /** @type {Room | null} */
  #room = null;
  #feltForWalls = false;
  /** Whether a pan or a zoom has moved the camera since `#free` was set. */
  #travelled = false;
  #turnRate = TURN_INDOORS;
  /** @type {Vec3} */
  #pivot;

  /** @param {Spot} spot */
  constructor(spot) {
    const { min, max } = scene.get().bounds;
    const toMiddle = depthOf(this.#start, mix(min, max, 0.5));
    const depth = Math.max(toMiddle, 0.1 * sceneSize());
    this.#pivot = unproject(this.#start, viewAspect(), spot, depth);
    /** The surface under the gesture's start. */
    this.surface = surfaceAt(spot).then((surface) => {
      if (surface) this.#pivot = surface.position;
      return surface;
    });
  }

  /**
   * Orbits or, when walking, looks around.
   * @param {number} dx In picture heights.
   * @param {number} dy
   */
  turn(dx, dy) {
    if (scene.get().id !== this.#scene) return;
    if (walking.get()) {
      const now = camera.get(); // The keys may be moving it meanwhile.
      const rate = (1.5 * now.yfov_deg * Math.PI) / 180;
      moveCamera(swing(now, now.position, dx * rate, dy * rate));
      return;
    }
    if (this.#travelled) this.#free = camera.get();
    this.#travelled = false;
    if (!this.#feltForWalls) this.#feelForWalls();
    // One at a time, so that the camera slides along a wall that stops one of them.
    this.#orbit(dx * this.#turnRate, 0);
    this.#orbit(0, dy * this.#turnRate);
    const fraction = clearFraction(this.#room, this.#pivot, this.#free.position);
    moveCamera(zoom(this.#free, this.#pivot, Math.max(fraction, CLOSEST_FRACTION)));
  }

  /**
   * @param {number} dx In picture heights.
   * @param {number} dy
   */
  pan(dx, dy) {
    this.#travelled = true;
    travel((pose) => pan(pose, this.#pivot, dx, dy), LENS_GAP_M);
  }

  /** @param {number} factor Below 1 goes closer. */
  zoom(factor) {
    const size = sceneSize();
    const move = (/** @type {Camera} */ pose) => {
      const gap = isOrthographic(pose) ? heightAt(pose, 0) : distance(pose.position, this.#pivot);
      const wanted = clamp(gap * factor, Math.min(gap, 1e-4 * size), Math.max(gap, 100 * size));
      return zoom(pose, this.#pivot, wanted / gap);
    };
    this.#travelled = true;
    travel(move, factor > 1 ? BODY_GAP_M : LENS_GAP_M);
  }

  /** @param {Camera} pose */
  #fits(pose) {
    return clearFraction(this.#room, this.#pivot, pose.position) >= CLOSEST_FRACTION;
  }

  /**
   * @param {number} yaw
   * @param {number} pitch
   */
  #orbit(yaw, pitch) {
    const next = swing(this.#free, this.#pivot, yaw, pitch);
    if (this.#fits(next)) this.#free = next;
  }

  async #feelForWalls() {
    this.#feltForWalls = true;
    this.#room = isOrthographic(this.#start) ? null : await roomAround(this.#start.position);
    if (!this.#room) this.#turnRate = TURN_OUTDOORS;
    if (clearFraction(this.#room, this.#pivot, camera.get().position) === 1) return;
    // The drag was quicker than the answer, and has already gone through a wall.
    if (!this.#fits(this.#free)) this.#free = this.#start;
    this.turn(0, 0);
  }
}
