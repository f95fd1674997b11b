// The library, what is known of the model on show, and its edits as a whole.

/** @import { Model } from '../core/types.js' */
/** @import { Options } from '../ui/controls.js' */
import { apiUrl } from '../core/api.js';
import { compact, counted, significant } from '../core/format.js';
import { act, edits, library, lighting, scene, status } from '../core/state.js';
import { openFiles, showScene } from '../library/open.js';
import { button, fact, fileButton, menu, note, section, toggle, warning } from '../ui/controls.js';
import { askFirst } from '../ui/dialog.js';
import { div, h, region, when } from '../ui/dom.js';
import { download, fileStem } from '../ui/download.js';
import { fileList } from './files.js';

/** @type {Options} */
const UNITS = [
  ['m', 'Metres'],
  ['cm', 'Centimetres'],
  ['mm', 'Millimetres'],
  ['in', 'Inches'],
  ['ft', 'Feet'],
];

function librarySection() {
  return section(
    'Library',
    fileList('scenes', () => library.get().scenes, () => status().scene, showScene),
    fileButton('Open a scene…', { multiple: true }, openFiles),
    note('Or drop it anywhere: glTF, OBJ, FBX, PLY, STL or DAE, alone, zipped or in its folder.'),
  );
}

/** @param {Model} model */
const changeModel = (model) => act('PATCH', 'edits', { model });

function modelSection() {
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
    menu('Unit', UNITS, () => scene.get().unit, (unit) => changeModel({ unit })),
    menu('Up axis', [['y', 'Y'], ['z', 'Z']], () => scene.get().up, (up) => changeModel({ up })),
    modelSwitch('Two-sided surfaces', 'two_sided'),
    modelSwitch('Thin glass', 'thin_glass'),
  );
}

/** @param {string[]} texts */
const bullets = (texts) => h('ul', { class: 'note' }, ...texts.map((text) => h('li', {}, text)));

function notesSection() {
  return region(
    () => scene.get().notes,
    (notes) => [notes.length > 0 && section('Notes on the file', bullets(notes))],
  );
}

function unmatchedEdits() {
  return region(
    () => lighting.get().unmatched,
    ({ lamps, materials }) => {
      const names = [...lamps.map((name) => `Lamp ${name}`), ...materials.map((name) => `Material ${name}`)];
      if (names.length === 0) return [];
      return [warning('The file no longer has these, so their edits do nothing:'), bullets(names)];
    },
  );
}

function editsSection() {
  const save = () => download(apiUrl('edits'), `${fileStem(status().scene)}.edits.json`);
  async function reset() {
    const text = 'Lights and materials go back to how the file has them. You can undo this.';
    if (await askFirst('Reset all edits?', text, 'Reset')) act('DELETE', 'edits');
  }
  return section(
    'Edits',
    note('They are saved as you work, beside the untouched file.'),
    unmatchedEdits(),
    div(
      'buttons',
      button('Download', save, { 'aria-label': 'Download the edits' }),
      fileButton('Upload…', { accept: '.json' }, openFiles, null),
      button('Reset', reset, { 'aria-label': 'Reset all edits' }),
    ),
  );
}

async function logOut() {
  if (await act('POST', 'logout')) location.replace('./');
}

export function scenePanel() {
  return [
    librarySection(),
    notesSection(),
    modelSection(),
    editsSection(),
    when(() => status().has_token, () => [section('Access', button('Log out', logOut))]),
  ];
}
