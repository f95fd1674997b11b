// The library, the model on show, and its edits as a whole.

import { apiUrl, routeOf } from '../core/api.js';
import { named } from '../core/edits.js';
import { act, library, scene, status } from '../core/state.js';
import { openFiles, showScene } from '../library/open.js';
import { button, fileButton, note, section } from '../ui/controls.js';
import { askFirst } from '../ui/dialog.js';
import { div, h, when } from '../ui/dom.js';
import { download, fileStem } from '../ui/download.js';
import { fileList } from './files.js';
import { missingSection, modelSection, notesSection } from './model.js';
import { unmatchedSection } from './unmatched.js';

const scenes = () => library.get().scenes;

function librarySection() {
  return section(
    'Library',
    fileList('scenes', scenes, () => status().scene, (name) => showScene(named(scenes(), name))),
    fileButton('Open a scene…', { multiple: true }, openFiles),
    note('Or drop it anywhere: glTF, OBJ, FBX, PLY, STL or DAE, alone, zipped or in its folder.'),
  );
}

function editsSection() {
  const save = () => download(apiUrl('edits'), `${fileStem(status().scene)}.edits.json`);
  async function reset() {
    const text =
      'Lights, materials and objects of this option go back to how the file has them. The unit ' +
      'and the up axis stay. You can undo this.';
    if (await askFirst('Reset all edits?', text, 'Reset')) act('DELETE', 'edits');
  }
  const project = () => apiUrl(`${routeOf('scenes', scene.get().name)}/project`);
  return section(
    'Edits',
    note('They are saved as you work, beside the untouched file.'),
    div(
      'buttons',
      button('Download', save, { 'aria-label': 'Download the edits' }),
      fileButton('Upload…', { accept: '.json' }, openFiles, null),
      button('Reset', reset, { 'aria-label': 'Reset all edits' }),
    ),
    when(() => !scene.get().builtin, () => [
      h('a', { class: 'button', href: project, download: true }, 'Export the project'),
      note('One file with the model, its options, views and maps, to drop on another Bounce.'),
    ]),
  );
}

export const scenePanel = () => [
  librarySection(),
  unmatchedSection(),
  missingSection(),
  notesSection(),
  modelSection(),
  editsSection(),
];
