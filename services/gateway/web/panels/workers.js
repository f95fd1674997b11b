// The resource request, and what came of it.

import { request } from '../core/api.js';
import { capitalized, compact, counted } from '../core/format.js';
import { Queue } from '../core/queue.js';
import { signal } from '../core/reactive.js';
import { refresh, status } from '../core/state.js';
import { peakRate, ratePlot } from '../shell/plot.js';
import { fact, note, section, warning } from '../ui/controls.js';
import { div, h, region, span, when } from '../ui/dom.js';
import { slider } from '../ui/inputs.js';
import { reportFailure } from '../ui/toast.js';

const requests = new Queue();
/** A count that has been asked for and is not yet in the status. */
const pending = signal(/** @type {number | null} */ (null));

/** @param {number} requested */
async function askFor(requested) {
  pending.set(requested);
  const send = () => request('PUT', 'workers', { requested }).then(refresh, reportFailure);
  await requests.push(send, 'workers');
  pending.set(null);
}

function deliveryWords() {
  const { workers, workers_requested: requested, workers_parked: parked } = status();
  if (parked) return 'The workers are parked, and come back when there is something to render.';
  if (workers < requested) return `Waiting for ${counted(requested - workers, 'more worker')}…`;
  if (!status().workers_adjustable) return 'The number of workers is set outside this page.';
  return 'More workers give a sharper picture sooner.';
}

function requestSection() {
  const requested = () => pending.get() ?? status().workers_requested;
  const control = (/** @type {number | false} */ max) => [
    max === false
      ? fact('Requested', () => String(requested()))
      : slider({ label: 'Requested', min: 0, max, step: 1, onRelease: true, get: requested, set: askFor }),
  ];
  return section(
    'Resources',
    region(() => status().workers_adjustable && status().workers_max, control),
    fact('Connected', () => String(status().workers)),
    region(() => status().workers_problem, (problem) => [
      problem ? warning(capitalized(problem)) : note(deliveryWords),
    ]),
  );
}

/** @param {number} index */
function processRow(index) {
  const process = () => status().processes[index];
  const fastest = () => Math.max(1, ...status().processes.map((each) => each.paths_per_second));
  return h(
    'div',
    { class: 'process', '--filled': () => process().paths_per_second / fastest() },
    span('name', () => process().name ?? process().role),
    span('detail', () => counted(process().threads, 'thread')),
    span('rate', () => `${compact(process().paths_per_second)}/s`),
    when(() => process().problem, () => [warning(() => process().problem ?? '')]),
  );
}

export function workersPanel() {
  const rows = (/** @type {number} */ length) => Array.from({ length }, (_, index) => processRow(index));
  return [
    requestSection(),
    section(
      'Paths a second',
      div(
        'field',
        span('figure grow', () => compact(status().paths_per_second)),
        span('muted', () => `peak ${compact(peakRate())} in the last minute`),
      ),
      ratePlot(),
    ),
    section('Processes', region(() => status().processes.length, rows)),
  ];
}
