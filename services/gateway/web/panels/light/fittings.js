// Makers' photometric files: the library of them, and what each says.

/** @import { FileReport } from '../../core/light_types.js' */
/** @import { LibraryFile } from '../../core/types.js' */
import { grouped, joined } from '../../core/format.js';
import { signal } from '../../core/reactive.js';
import { Resource } from '../../core/resource.js';
import { isActive, toggleTool } from '../../core/session.js';
import { changesWith, follow, refresh } from '../../core/state.js';
import { upload } from '../../library/upload.js';
import { button, fileButton, note, section, warning } from '../../ui/controls.js';
import { div, region, span, svg } from '../../ui/dom.js';
import { fileStem } from '../../ui/download.js';
import { reportFailure } from '../../ui/toast.js';
import { fileList } from '../files.js';
import { fittingTool } from './placing.js';

const LONGEST_TITLE = 28;

/** @type {Resource<{profiles: LibraryFile[]}>} */
const profiles = follow(new Resource('profiles', changesWith('library')));
const chosen = signal(/** @type {string | null} */ (null));

export const profileNames = () => profiles.get().profiles.map(({ name }) => name);

/** @param {string | null} name */
const reportOf = (name) => profiles.get().profiles.find((each) => each.name === name)?.report;

/** Straight down is at the bottom, as on a datasheet. @param {FileReport} report */
function polarPlot({ polar, peak_cd }) {
  const curve = (/** @type {number[]} */ candelas) =>
    candelas
      .map((candela, index) => {
        const [angle, radius] = [(index * polar.step_deg * Math.PI) / 180, candela / peak_cd];
        return `${(radius * Math.sin(angle)).toFixed(3)},${(radius * Math.cos(angle)).toFixed(3)}`;
      })
      .join(' ');
  const spokes = [0, 30, 60, 90, 120, 150].map((angle) =>
    svg('line', { x1: -1, x2: 1, transform: `rotate(${angle})` }),
  );
  const props = { class: 'polar', viewBox: '-1.03 -1.03 2.06 2.06', role: 'img', 'aria-label': 'Polar plot' };
  return svg(
    'svg',
    props,
    ...[0.25, 0.5, 0.75, 1].map((r) => svg('circle', { r })),
    ...spokes,
    svg('polygon', { class: 'c90', points: curve(polar.c90) }),
    svg('polygon', { class: 'c0', points: curve(polar.c0) }),
  );
}

/** @param {FileReport} report */
function datasheet(report) {
  const { manufacturer, luminaire, catalog, lumens, watts, peak_cd } = report;
  const facts = div(
    'facts',
    span('name', joined([luminaire, catalog])),
    span('muted', manufacturer ?? 'The maker is not stated'),
    span('', joined([`${grouped(lumens)} lm`, watts && `${grouped(watts)} W`])),
    span('muted', `Peak ${grouped(peak_cd)} cd`),
    span('keys', span('c0', 'C0–180'), span('c90', 'C90–270')),
  );
  return [div('datasheet', polarPlot(report), facts), ...report.notes.map(warning)];
}

/** @param {() => string | null} name */
export const datasheetOf = (name) => region(() => reportOf(name()), (report) => (report ? datasheet(report) : []));

/** @param {File[]} files */
async function addFiles(files) {
  /** @type {string[]} */
  const failures = [];
  for (const file of files) {
    const added = await upload('profile', file.name, file).catch((error) => {
      failures.push(error.message.includes(file.name) ? error.message : `${file.name}: ${error.message}`);
    });
    if (added) chosen.set(added.name);
  }
  await refresh();
  if (failures.length > 0) reportFailure(failures.join('\n'));
}

/** @param {string} name */
function placeButton(name) {
  const { luminaire, kelvin } = reportOf(name) ?? {};
  const title = luminaire && luminaire.length <= LONGEST_TITLE ? luminaire : fileStem(name);
  const tool = fittingTool(name, title, kelvin);
  return button('Place this fitting', () => toggleTool(tool), { 'aria-pressed': () => isActive(tool) }, 'plus');
}

export function fittingsSection() {
  const present = () => profileNames().find((name) => name === chosen.get()) ?? null;
  const choose = (/** @type {string} */ name) => chosen.set(name === present() ? null : name);
  const hint = 'A maker’s file gives a lamp its true beam, output and watts.';
  return section(
    'Fittings',
    region(() => profileNames().length === 0, (none) => [none && note(hint)]),
    fileList('profiles', () => profiles.get().profiles, present, choose),
    region(present, (name) => (name ? [datasheetOf(() => name), placeButton(name)] : [])),
    fileButton('Add .ies or .ldt files…', { accept: '.ies,.ldt', multiple: true }, addFiles),
  );
}
