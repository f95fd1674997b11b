import { compact, counted, joined, percent, timeLeft } from '../core/format.js';
import { editable, outage, status } from '../core/state.js';
import { progressBar } from '../ui/controls.js';
import { div, h, span, when } from '../ui/dom.js';
import { ratePlot } from './plot.js';
import { togglePanel } from './sidebar.js';

const STATE_WORDS = {
  starting: 'Starting',
  loading: 'Loading',
  waiting: 'Waiting',
  rendering: 'Rendering',
  converged: 'Finished',
  failed: 'Stopped',
};

function stateWords() {
  if (outage.get()) return 'Reconnecting';
  const { state, seconds_left: left } = status();
  return joined([STATE_WORDS[state], state === 'rendering' && timeLeft(left)]);
}

function workerWords() {
  const { workers, workers_requested: requested, workers_parked: parked } = status();
  if (parked) return 'Workers parked';
  const all = counted(Math.max(requested, workers), 'worker');
  return workers < requested ? `${workers} of ${all}` : all;
}

function workersButton() {
  const props = {
    class: () => (status().workers_problem ? 'warning' : null),
    title: () => status().workers_problem,
    onclick: () => togglePanel('Workers'),
  };
  return h('button', props, workerWords);
}

export function statusBar() {
  const noise = () => status().noise;
  const others = () => status().viewers - 1;
  return h(
    'footer',
    { 'data-state': () => (outage.get() ? 'failed' : status().state) },
    progressBar('Progress of the picture', () => status().progress),
    span('state', stateWords),
    span('', () => `${status().spp} / ${status().target_spp} samples`),
    when(noise, () => [span('roomy', () => `${percent(noise() ?? 0)} noise`)]),
    div('grow'),
    when(() => others() > 0, () => [span('roomy', () => counted(others(), 'other viewer'))]),
    span('roomy', () => `${status().width} × ${status().height}`),
    span('rate roomy', ratePlot(), () => `${compact(status().paths_per_second)} paths/s`),
    span('fps', () => `${Math.round(status().frames_per_second)} fps`),
    when(editable, () => [workersButton()]),
    when(() => !editable(), () => [span('', workerWords)]),
  );
}
