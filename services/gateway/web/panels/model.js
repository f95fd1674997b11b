// What is known of the model on show, and how its file is read.

/** @import { Model } from '../core/types.js' */
/** @import { Options } from '../ui/controls.js' */
import { edit } from '../core/edits.js';
import { compact, counted, significant } from '../core/format.js';
import { signal } from '../core/reactive.js';
import { edits, scene, status } from '../core/state.js';
import { addMissing } from '../library/open.js';
import { fact, fileButton, menu, section, segments, toggle, warning } from '../ui/controls.js';
import { div, h, region, span, when } from '../ui/dom.js';
import { reportFailure } from '../ui/toast.js';

/** @type {Options} */
const UNITS = [
  ['m', 'Metres'],
  ['cm', 'Centimetres'],
  ['mm', 'Millimetres'],
  ['in', 'Inches'],
  ['ft', 'Feet'],
];
/** @type {Options} */
const AXES = ['y', 'z', 'x', '-y', '-z', '-x'].map((axis) => [axis, axis.toUpperCase()]);

/** The imports that this page has asked for and still waits on. */
const waitingImports = signal(0);

/** @param {Promise<unknown>} answer */
async function whileImporting(answer) {
  waitingImports.set(waitingImports.get() + 1);
  await answer.catch(reportFailure);
  waitingImports.set(waitingImports.get() - 1);
}

export const isImporting = () => waitingImports.get() > 0 || status().importing;

/** @param {Model} model */
const changeModel = (model) => whileImporting(edit({ model }));

/** @param {string[]} names @returns {Options} */
const asOptions = (names) => names.map((name) => [name, name]);

function guessedUnit() {
  const unit = () => scene.get().unit;
  const words = () => UNITS.find(([key]) => key === unit())?.[1].toLowerCase();
  return when(() => scene.get().unit_origin === 'guessed', () => [
    warning(() => `The file names no unit. By its size, it is taken to be in ${words()}.`),
    segments('Unit of the file', asOptions(UNITS.map(([key]) => key)), unit, (unit) => changeModel({ unit })),
  ]);
}

function choices() {
  const chooseModel = (/** @type {string} */ file) => changeModel({ file });
  const chooseVariant = (/** @type {string} */ variant) => changeModel({ variant: variant || null });
  return [
    region(() => scene.get().models, (models) => [
      models.length > 1 && menu('Model', asOptions(models), () => scene.get().model ?? '', chooseModel),
    ]),
    region(() => scene.get().variants, (variants) => [
      variants.length > 0 &&
        menu('Variant', [['', 'Default'], ...asOptions(variants)], () => scene.get().variant ?? '', chooseVariant),
    ]),
  ];
}

export function modelSection() {
  const facts = region(scene.get.bind(scene), ({ size_m: size, triangles, materials, textures }) => [
    fact('Size', `${size.map((side) => significant(side)).join(' × ')} m`),
    fact('Triangles', compact(triangles)),
    fact('Surfaces', `${counted(materials, 'material')}, ${counted(textures, 'texture')}`),
  ]);
  /** @type {(label: string, name: 'two_sided' | 'thin_glass') => HTMLElement} */
  const modelSwitch = (label, name) =>
    toggle(label, () => Boolean(edits.get().model?.[name]), (on) => changeModel({ [name]: on }));
  return section(
    'Model',
    facts,
    guessedUnit(),
    ...choices(),
    menu('Unit', UNITS, () => scene.get().unit, (unit) => changeModel({ unit })),
    menu('Up axis', AXES, () => scene.get().up, (up) => changeModel({ up })),
    modelSwitch('Two-sided surfaces', 'two_sided'),
    modelSwitch('Thin glass', 'thin_glass'),
  );
}

export function notesSection() {
  const bullets = (/** @type {string[]} */ texts) =>
    h('ul', { class: 'note' }, ...texts.map((text) => h('li', {}, text)));
  return region(
    () => scene.get().notes,
    (notes) => [notes.length > 0 && section('Notes on the file', bullets(notes))],
  );
}

export function missingSection() {
  const row = (/** @type {string} */ name) => {
    const add = (/** @type {File[]} */ [file]) => file && whileImporting(addMissing(name, file));
    return div('row fixable', span('grow', name), fileButton('Add…', { 'aria-label': `Add ${name}` }, add, null));
  };
  return region(
    () => scene.get().missing,
    (names) => [names.length > 0 && section('Missing files', div('scroller', ...names.map(row)))],
  );
}
