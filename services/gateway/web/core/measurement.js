// Keeps the grids measured while the Measure panel is open.

/** @import { Measurement } from './light_types.js' */
import { ApiError, messageOf, pause, request, routeOf } from './api.js';
import { derived, effect, signal } from './reactive.js';
import { openPanel } from './session.js';
import { editable, edits, lighting, status } from './state.js';

/** Edits must rest this long first, so that a drag starts one measurement. */
const REST_MS = 400;
const POLL_MS = 250;

/** @typedef {{daylight_factor: boolean, sun_date?: string}} Order */

/** @typedef {{label: string, legend: string, wanted: (order: Order) => unknown}} Quantity */
/** @type {Record<'lux' | 'daylight_factor' | 'sun_hours', Quantity>} By their keys in a point. */
export const QUANTITIES = {
  lux: { label: 'Lux', legend: 'Illuminance, lux', wanted: () => true },
  daylight_factor: { label: 'Factor', legend: 'Daylight factor, %', wanted: (order) => order.daylight_factor },
  sun_hours: { label: 'Sun', legend: 'Direct sun, hours', wanted: (order) => order.sun_date },
};

export const selectedPlane = signal(/** @type {string | null} */ (null));
export const quantity = signal(/** @type {keyof QUANTITIES} */ ('lux'));
export const order = signal(/** @type {Order} */ ({ daylight_factor: false }));
export const measurement = signal(/** @type {Measurement | null} */ (null));
export const problem = signal(/** @type {string | null} */ (null));
const measured = signal('');

/** Shows what has just been asked for. @param {Partial<Order>} change */
export function changeOrder(change) {
  order.set({ ...order.get(), ...change });
  if (change.sun_date) quantity.set('sun_hours');
  else quantity.set(change.daylight_factor ? 'daylight_factor' : 'lux');
}

function body() {
  const { daylight_factor, sun_date } = order.get();
  return { daylight_factor, sun_date: lighting.get().environment.place ? sun_date : undefined };
}

/** All that decides the results; empty if none are wanted. */
const subject = derived(() => {
  if (!editable() || openPanel.get() !== 'Measure') return '';
  const { calibrated, planes } = lighting.get();
  if (!calibrated || planes.length === 0) return '';
  return JSON.stringify([status().scene_id, status().revisions.scene, edits.get(), body()]);
});

export const isCurrent = () => subject() !== '' && measured.get() === subject();

/** Only while it holds for the scene as it is. @param {string} name */
export function resultOf(name) {
  const planes = measurement.get()?.planes ?? {};
  return isCurrent() && Object.hasOwn(planes, name) ? planes[name] : undefined;
}

/** A round number that no shown value, and no target, is above. */
export const scaleTop = derived(() => {
  const results = isCurrent() ? Object.values(measurement.get()?.planes ?? {}) : [];
  const key = quantity.get();
  const peaks = results.map((each) =>
    key === 'lux' ? Math.max(each.max_lux, each.target_lux ?? 0) : (each[key]?.max ?? 0),
  );
  const peak = Math.max(...peaks, 1e-6);
  const unit = 10 ** Math.floor(Math.log10(peak));
  return unit * ([1, 1.2, 1.6, 2, 3, 4, 6, 8].find((step) => step * unit >= peak) ?? 10);
});

/** @param {string} wanted */
async function measure(wanted) {
  await pause(REST_MS);
  if (subject() !== wanted || (measured.get() === wanted && measurement.get()?.state === 'done')) return;
  problem.set(null);
  /** @type {Measurement} */
  let latest = await request('POST', 'measurements', body());
  const route = routeOf('measurements', latest.id);
  while (subject() === wanted) {
    measurement.set(latest);
    measured.set(wanted);
    problem.set(latest.state === 'failed' ? latest.problem : null);
    if (latest.state !== 'measuring') return;
    await pause(POLL_MS);
    latest = await request('GET', route);
  }
  await request('DELETE', route).catch(() => null);
}

effect(() => {
  const wanted = subject();
  if (!wanted) return;
  const attempt = () =>
    measure(wanted).catch((error) => {
      if (subject() === wanted) problem.set(messageOf(error));
      // A restarted gateway has forgotten it.
      if (error instanceof ApiError && (error.passing || error.status === 404)) attempt();
    });
  attempt();
});
