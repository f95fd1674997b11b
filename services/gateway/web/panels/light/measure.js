// Grids of points, their illuminance against a target, and the reports.

/** @import { Plane, PlaneResult, Spread } from '../../core/light_types.js' */
import { apiUrl, routeOf } from '../../core/api.js';
import { edit, named } from '../../core/edits.js';
import { compact, counted, grouped, significant } from '../../core/format.js';
import * as measuring from '../../core/measurement.js';
import { openPanel } from '../../core/session.js';
import { edits, lighting, status } from '../../core/state.js';
import {
  button, fact, listRow, note, progressBar, section, segments, toggle, warning,
} from '../../ui/controls.js';
import { askName } from '../../ui/dialog.js';
import { div, h, region, span, when } from '../../ui/dom.js';
import { download, fileStem } from '../../ui/download.js';
import { dateField, numberField, slider, vectorField } from '../../ui/inputs.js';
import { searchableList } from '../../ui/search.js';
import { reportFailure } from '../../ui/toast.js';
import { toolButton } from './editor.js';
import { GRID_TOOL } from './grids.js';

const { QUANTITIES, changeOrder, isCurrent, measurement, order, quantity, resultOf, selectedPlane } = measuring;

const planes = () => lighting.get().planes;
const chosen = () => planes().find(({ name }) => name === selectedPlane.get()) ?? planes().at(0);

/** @param {string} name */
function planeRow(name) {
  const detail = () => {
    const mean = resultOf(name)?.mean_lux;
    return mean === undefined ? '' : `${grouped(mean)} lux`;
  };
  return listRow({ name, detail, current: () => chosen()?.name === name, choose: () => selectedPlane.set(name) });
}

/**
 * @param {string} label
 * @param {string} value
 * @param {boolean | null} met
 */
function figure(label, value, met) {
  const verdict = met !== null && span(met ? 'badge met' : 'badge missed', met ? 'meets target' : 'below target');
  return div('field fact', span('grow muted', label), verdict, span('', value));
}

/**
 * @param {string} label
 * @param {Spread | undefined} spread
 * @param {string} unit
 */
function spreadFact(label, spread, unit) {
  if (!spread) return null;
  const [mean, min, max] = [spread.mean, spread.min, spread.max].map((value) => significant(value, 2));
  return fact(label, `${mean}${unit} (${min} to ${max})`);
}

/** @param {PlaneResult} result */
function figures(result) {
  const { mean_lux, mean_error_lux, uniformity, target_lux, target_uniformity, dark_points } = result;
  const dark = `No light reaches ${counted(dark_points, 'point')}, as inside furniture.`;
  const mean = `${grouped(mean_lux)} ± ${significant(mean_error_lux, 1)} lux`;
  return [
    figure('Mean', mean, target_lux ? mean_lux >= target_lux : null),
    fact('Minimum', `${grouped(result.min_lux)} lux`),
    fact('Maximum', `${grouped(result.max_lux)} lux`),
    figure('Uniformity', uniformity.toFixed(2), target_uniformity ? uniformity >= target_uniformity : null),
    spreadFact('Daylight factor', result.daylight_factor, '%'),
    spreadFact('Direct sun', result.sun_hours, ' h'),
    dark_points > 0 && mean_lux > 0 && warning(`${dark} Move, raise or shrink the grid.`),
  ];
}

function legend() {
  const top = measuring.scaleTop;
  const ticks = () => [0, 0.25, 0.5, 0.75, 1].map((tick) => compact(tick * top()));
  const target = () => (quantity.get() === 'lux' ? (chosen()?.target_lux ?? 0) / top() : 0);
  const mark = h('span', { class: 'target', title: 'The target', hidden: () => !target(), '--at': target });
  return div(
    'scale',
    span('muted', () => QUANTITIES[quantity.get()].legend),
    div('ramp', mark),
    region(ticks, (labels) => [div('ticks', ...labels.map((label) => span('', label)))]),
  );
}

/** @param {string} name */
async function rename(name) {
  const wanted = await askName('Rename the grid', name);
  if (wanted === null || wanted === name) return;
  if (planes().some((plane) => plane.name === wanted)) {
    reportFailure(`A grid is called “${wanted}” already.`);
    return;
  }
  await edit({ planes: { [name]: null, [wanted]: { ...edits.get().planes?.[name] } } });
  selectedPlane.set(wanted);
}

/** @param {string} name */
function planeEditor(name) {
  const plane = () => named(planes(), name);
  /** @type {(fields: Partial<Plane> | null, gesture?: string) => unknown} */
  const change = (fields, gesture) => edit({ planes: { [name]: fields } }, gesture);
  /** @param {'width' | 'depth' | 'spacing' | 'rotation_deg' | 'target_lux' | 'target_uniformity'} key */
  const bound = (key) => ({
    get: () => plane()[key] ?? 0,
    /** @type {(value: number, gesture?: string) => unknown} */
    set: (value, gesture) => change({ [key]: value }, gesture),
  });
  return section(
    name,
    region(() => resultOf(name), (result) => (result ? [...figures(result), legend()] : [])),
    numberField({ label: 'Target', unit: 'lux', ...bound('target_lux') }),
    numberField({ label: 'Target uniformity', ...bound('target_uniformity') }),
    h(
      'details',
      {},
      h('summary', {}, () => `Size and place: ${plane().columns} × ${plane().rows} points`),
      div(
        'tint',
        vectorField('Centre', () => plane().center, (center) => change({ center })),
        slider({ label: 'Width', unit: 'm', min: 0.1, max: 30, ...bound('width') }),
        slider({ label: 'Depth', unit: 'm', min: 0.1, max: 30, ...bound('depth') }),
        slider({ label: 'Turn', unit: '°', min: -180, max: 180, step: 1, ...bound('rotation_deg') }),
        numberField({ label: 'Spacing', unit: 'm', ...bound('spacing') }),
      ),
    ),
    div('buttons', button('Rename…', () => rename(name)), button('Remove', () => change(null), {}, 'remove')),
  );
}

function daylightSection() {
  const place = () => lighting.get().environment.place;
  const wantSun = (/** @type {boolean} */ on) => changeOrder({ sun_date: on ? place()?.date : undefined });
  const shown = () => Object.entries(QUANTITIES).filter(([, { wanted }]) => wanted(order.get()));
  const options = () => shown().map(([key, { label }]) => /** @type {[string, string]} */ ([key, label]));
  const show = (/** @type {string} */ key) => quantity.set(/** @type {keyof QUANTITIES} */ (key));
  return section(
    'Daylight',
    toggle('Daylight factor', () => order.get().daylight_factor, (on) => changeOrder({ daylight_factor: on })),
    region(() => Boolean(place()), (placed) => [
      placed
        ? toggle('Hours of direct sun', () => Boolean(order.get().sun_date), wantSun)
        : note('For hours of direct sun, set a place and time in the Daylight panel.'),
    ]),
    when(() => place() && order.get().sun_date, () => [
      dateField('On', () => order.get().sun_date ?? '', (sun_date) => changeOrder({ sun_date })),
    ]),
    region(options, (all) => [all.length > 1 && segments('Show on the grids', all, quantity.get, show)]),
  );
}

function reportSection() {
  const unready = { disabled: () => measurement.get()?.state !== 'done' || !isCurrent() };
  const save = (/** @type {string} */ format) => {
    const route = `${routeOf('measurements', measurement.get()?.id ?? '')}/report.${format}`;
    download(apiUrl(route), `${fileStem(status().scene ?? 'scene')} lighting.${format}`);
  };
  return section(
    'Report',
    button('Download the report', () => save('html'), { class: 'button primary', ...unready }, 'download'),
    div('buttons', ...['CSV', 'JSON'].map((name) => button(name, () => save(name.toLowerCase()), unready))),
    note('One page to print, with this view, the grids and a schedule of fittings.'),
  );
}

function progress() {
  const busy = () => !measuring.problem.get() && (!isCurrent() || measurement.get()?.state === 'measuring');
  const fraction = () => (isCurrent() ? (measurement.get()?.progress ?? 0) : 0);
  return [
    when(busy, () => [div('measuring', span('muted', 'Measuring…'), progressBar('Measuring', fraction))]),
    region(measuring.problem.get, (problem) => [problem !== null && warning(problem)]),
  ];
}

export function measurePanel() {
  const hint = 'Lay a grid on a floor, desk or wall, to check its light in lux against a target.';
  const uncalibrated = () => [
    warning('The light from outside has no real unit, so nothing can be given in lux.'),
    button('Open the Daylight panel', () => openPanel.set('Daylight'), {}, 'sun'),
  ];
  return [
    section(
      'Grids',
      when(() => planes().length === 0, () => [note(hint)]),
      searchableList('Search the grids', planes, planeRow),
      toolButton('Add a grid', GRID_TOOL, 'grid'),
      region(() => [lighting.get().calibrated, planes().length > 0], ([calibrated, any]) => {
        if (!calibrated) return uncalibrated();
        return any ? progress() : [];
      }),
    ),
    region(() => chosen()?.name, (name) => [name !== undefined && planeEditor(name)]),
    when(() => planes().length, () => [daylightSection(), reportSection()]),
  ];
}
