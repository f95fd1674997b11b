// The false-colour passes' legend, and the illuminance under the cursor.

/** @import { Spot } from '../core/types.js' */
import { compact, grouped, significant } from '../core/format.js';
import { Queue } from '../core/queue.js';
import { derived, effect, signal } from '../core/reactive.js';
import { changeSettings, latestStatus, settings, status } from '../core/state.js';
import { surfaceAt } from '../navigation/probe.js';
import { div, h, region, span } from '../ui/dom.js';

const TICKS = [0, 0.25, 0.5, 0.75, 1];

/** Where the user points in the picture. */
export const cursor = signal(/** @type {Spot | null} */ (null));

export const metering = () => settings.loaded() && settings.get().pass === 'illuminance';
export const toggleMeter = () => changeSettings({ pass: metering() ? 'beauty' : 'illuminance' });

export function legend() {
  // A view-only page may not read the settings, so it cannot tell which of the two it is.
  const title = () => {
    if (!settings.loaded()) return 'False colour';
    return metering() ? 'Illuminance, lux' : 'Samples gathered';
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

export function luxReadout() {
  const lux = signal(/** @type {number | null} */ (null));
  const picks = new Queue();
  const pictureVersion = derived(() => [status().epoch, status().spp]);
  effect(() => {
    const spot = cursor.get();
    pictureVersion(); // The reading sharpens under a resting cursor.
    if (spot) picks.push(async () => lux.set((await surfaceAt(spot))?.lux ?? null), 'lux');
  });
  const props = {
    id: 'lux',
    class: 'floating',
    hidden: () => !cursor.get() || lux.get() === null,
    '--x': () => cursor.get()?.x,
    '--y': () => cursor.get()?.y,
  };
  return h('output', props, () => `${grouped(lux.get() ?? 0)} lux`);
}
