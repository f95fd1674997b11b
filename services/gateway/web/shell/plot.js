// Paths a second over the last minute.

import { signal } from '../core/reactive.js';
import { latestStatus, outage } from '../core/state.js';
import { svg } from '../ui/dom.js';

const STEP_MS = 500;
const STEPS = 120;

const rates = signal(/** @type {number[]} */ (Array(STEPS).fill(0)));

export const peakRate = () => Math.max(...rates.get());

export function recordRates() {
  setInterval(() => {
    const rate = outage.get() ? 0 : (latestStatus.get()?.paths_per_second ?? 0);
    if (!document.hidden) rates.set([...rates.get().slice(1), rate]);
  }, STEP_MS);
}

export function ratePlot() {
  const line = () => {
    const peak = peakRate() || 1;
    return rates.get().map((rate, step) => `${step},${(1 - rate / peak).toFixed(3)}`).join(' ');
  };
  const props = {
    class: 'plot',
    viewBox: `0 -0.1 ${STEPS - 1} 1.15`,
    preserveAspectRatio: 'none',
    role: 'img',
    'aria-label': 'Paths a second over the last minute',
  };
  const area = svg('polygon', { points: () => `0,1 ${line()} ${STEPS - 1},1` });
  return svg('svg', props, area, svg('polyline', { points: line }));
}
