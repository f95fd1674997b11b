// Looking around a panorama by turning the phone.

import { signal } from '../core/reactive.js';
import { tell } from './link.js';
import { raiseTo, turnBy } from './panorama.js';

export const canTilt = 'DeviceOrientationEvent' in window && matchMedia('(pointer: coarse)').matches;
export const tilting = signal(false);

/** @type {number | null} */
let lastBearing = null;

/** Follows the way that the back of the phone faces, however the screen is turned. */
addEventListener('deviceorientation', ({ alpha, beta, gamma }) => {
  if (!tilting.get() || alpha === null || beta === null || gamma === null) return;
  const [a, b, g] = [alpha, beta, gamma].map((degrees) => (degrees * Math.PI) / 180);
  const east = -Math.cos(a) * Math.sin(g) - Math.sin(a) * Math.sin(b) * Math.cos(g);
  const north = -Math.sin(a) * Math.sin(g) + Math.cos(a) * Math.sin(b) * Math.cos(g);
  const bearing = Math.atan2(east, north);
  turnBy(bearing - (lastBearing ?? bearing), 0);
  raiseTo(Math.asin(-Math.cos(b) * Math.cos(g)));
  lastBearing = bearing;
});

export async function toggleTilt() {
  lastBearing = null;
  if (tilting.get()) return tilting.set(false);
  // Safari asks the visitor first.
  const sensor = /** @type {{requestPermission?: () => Promise<string>}} */ (DeviceOrientationEvent);
  const answer = await sensor.requestPermission?.().catch(() => 'denied');
  if (answer === 'denied') tell('This phone does not allow it. Drag to look around instead.');
  else tilting.set(true);
}
