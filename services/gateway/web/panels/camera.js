/** @import { Camera } from '../core/types.js' */
import { named } from '../core/edits.js';
import { significant } from '../core/format.js';
import { isActive, toggleTool } from '../core/session.js';
import { camera, changeCamera, scene, views } from '../core/state.js';
import { distance } from '../core/vec.js';
import { STAND_HERE, frameAll } from '../navigation/commands.js';
import { heightAt, isOrthographic } from '../navigation/lens.js';
import { sceneSize } from '../navigation/probe.js';
import { button, list, listRow, note, section, segments, toggle } from '../ui/controls.js';
import { div, region, when } from '../ui/dom.js';
import { slider, vectorField } from '../ui/inputs.js';
import { deleteButton, saveButton } from './files.js';

/** @param {Camera} pose */
function isOnShow({ position, target }) {
  const now = camera.get();
  return distance(now.position, position) + distance(now.target, target) < 1e-5 * sceneSize();
}

/**
 * @param {string} name
 * @param {() => Camera} pose
 */
function viewItem(name, pose) {
  function choose() {
    const { position, target, up, projection, yfov_deg, ymag, section_height = null } = pose();
    changeCamera({ position, target, up, projection, yfov_deg, ymag, section_height });
  }
  return { name, current: () => isOnShow(pose()), choose };
}

function viewsSection() {
  const saved = () => views.get().views;
  const ofFile = region(
    () => scene.get().cameras,
    (all) => all.map((pose) => listRow({ ...viewItem(pose.name, () => pose), detail: 'in the file' })),
  );
  const savedRow = (/** @type {string} */ name) =>
    listRow(viewItem(name, () => named(saved(), name).camera), deleteButton('views', name));
  return section(
    'Views',
    div('scroller', ofFile, list(saved, savedRow)),
    saveButton('views', 'View', saved),
  );
}

function placeSection() {
  const standing = { 'aria-pressed': () => isActive(STAND_HERE) };
  return section(
    'Place',
    div(
      'buttons',
      button('Stand here', () => toggleTool(STAND_HERE), standing, 'stand'),
      button('Frame all', frameAll, {}, 'frame'),
    ),
    vectorField('Eye', () => camera.get().position, (position) => changeCamera({ position })),
    vectorField('Target', () => camera.get().target, (target) => changeCamera({ target })),
  );
}

/** What is at the target keeps its size. @param {string} projection */
function changeProjection(projection) {
  const now = camera.get();
  changeCamera({ projection, ymag: heightAt(now, distance(now.position, now.target)) / 2 });
}

function lensSection() {
  const fieldOfView = () =>
    slider({
      label: 'Field of view', unit: '°', min: 10, max: 120, step: 1,
      get: () => camera.get().yfov_deg,
      set: (yfov_deg) => changeCamera({ yfov_deg }),
    });
  const viewHeight = () =>
    slider({
      label: 'Height in view', unit: 'm', min: sceneSize() / 100, max: sceneSize() * 4,
      get: () => 2 * camera.get().ymag,
      set: (height) => changeCamera({ ymag: height / 2 }),
    });
  return section(
    'Lens',
    segments(
      'Projection',
      [['perspective', 'Perspective'], ['orthographic', 'Parallel']],
      () => camera.get().projection,
      changeProjection,
    ),
    region(
      () => isOrthographic(camera.get()) && sceneSize(),
      (flat) => [flat ? viewHeight() : fieldOfView()],
    ),
  );
}

function cutSection() {
  const height = () => camera.get().section_height ?? null;
  const span = () => [scene.get().bounds.min[1], scene.get().bounds.max[1]];
  const cutAt = (/** @type {number | null} */ section_height) => changeCamera({ section_height });
  function switchCut(/** @type {boolean} */ on) {
    const [low, high] = span();
    cutAt(on ? significant(low + 0.7 * (high - low), 4) : null);
  }
  const heightSlider = (/** @type {number[]} */ [min, max]) => [
    slider({
      label: 'Section height', unit: 'm', min, max, step: (max - min) / 200 || 1,
      get: () => height() ?? max,
      set: cutAt,
    }),
  ];
  return section(
    'Section',
    toggle('Hide the roof', () => height() !== null, switchCut),
    when(() => height() !== null, () => [region(span, heightSlider)]),
    note('Only the camera sees through it. The light stays as it is.'),
  );
}

export const cameraPanel = () => [viewsSection(), placeSection(), lensSection(), cutSection()];
