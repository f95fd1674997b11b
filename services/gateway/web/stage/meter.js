// The false-colour passes' legend, and the illuminance under the cursor.

/** @import { Spot, Surface } from '../core/types.js' */
import { compact, grouped, significant } from '../core/format.js';
import { Queue } from '../core/queue.js';
import { derived, effect, signal } from '../core/reactive.js';
import { changeSettings, latestStatus, lighting, settings, status } from '../core/state.js';
import { surfaceAt } from '../navigation/probe.js';
import { div, h, region, span } from '../ui/dom.js';

const TICKS = [0, 0.25, 0.5, 0.75, 1];

/** Where the user points in the picture. */
export const cursor = signal(/** @type {Spot | null} */ (null));

export const metering = () => settings.loaded() && settings.get().pass === 'illuminance';
export const toggleMeter = () => changeSettings({ pass: metering() ? 'beauty' : 'illuminance' });

const isCalibrated = () => lighting.loaded() && lighting.get().calibrated;

export function legend() {
  // A view-only page may not read the settings, so it cannot tell which of the two it is.
  const title = () => {
    if (!settings.loaded()) return 'False colour';
    if (!metering()) return 'Samples gathered';
    return isCalibrated() ? 'Illuminance, lux' : 'Relative light: the daylight has no real unit';
  };
  return region(
    () => latestStatus.get()?.legend,
    (ends) => {
      if (!ends) return [];
      const valueAt = (/** @type {number} */ tick) => ends.min * (ends.max / ends.min) ** tick;
      const ticks = TICKS.map((tick) => span('', compact(significant(valueAt(tick), 2))));
      return [div('legend floating', span('', title), div('ramp'), div('ticks', ...ticks))];
    },
  );
}

/** @param {Surface | null} surface */
function reading(surface) {
  if (!isCalibrated()) return 'Not in lux';
  if (typeof surface?.lux !== 'number') return '';
  const error = significant(surface.lux_error ?? 0, 1);
  return `${grouped(surface.lux)}${error > surface.lux / 1000 ? ` ± ${grouped(error)}` : ''} lux`;
}

/** On a phone the legend covers much of the picture. @param {HTMLElement} output */
function keepAboveLegend(output) {
  output.style.setProperty('--lift', '0');
  const [own, cover] = [output, document.querySelector('.legend')].map((each) => each?.getBoundingClientRect());
  if (!own || !cover || own.right < cover.left || own.left > cover.right) return;
  output.style.setProperty('--lift', String(Math.max(own.bottom + 4 - cover.top, 0)));
}

export function luxReadout() {
  const text = signal('');
  const picks = new Queue();
  const lightVersion = derived(() => [status().epoch, status().revisions.edits]);
  effect(() => {
    const spot = cursor.get();
    lightVersion();
    if (spot) picks.push(async () => text.set(reading(await surfaceAt(spot, true))), 'lux');
  });
  const props = {
    id: 'lux',
    class: 'floating',
    hidden: () => !cursor.get() || !text.get(),
    '--x': () => cursor.get()?.x,
    '--y': () => cursor.get()?.y,
  };
  const output = h('output', props, text.get);
  effect(() => cursor.get() && text.get() && keepAboveLegend(output));
  return output;
}
