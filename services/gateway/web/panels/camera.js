import { significant } from '../core/format.js';
import { isActive, toggleTool } from '../core/session.js';
import { camera, changeCamera, scene } from '../core/state.js';
import { STAND_HERE, frameAll, isPlan, togglePlan } from '../navigation/commands.js';
import { sceneSize } from '../navigation/probe.js';
import { jump } from '../navigation/travel.js';
import { button, note, section, toggle } from '../ui/controls.js';
import { div, h, region, when } from '../ui/dom.js';
import { slider, vectorField } from '../ui/inputs.js';
import { lensSection } from './lens.js';
import { viewsSection } from './views.js';

function placeSection() {
  const standing = { 'aria-pressed': () => isActive(STAND_HERE) };
  return section(
    'Place',
    div(
      'buttons tiles',
      button('Stand here', () => toggleTool(STAND_HERE), standing, 'stand'),
      button('Frame all', frameAll, {}, 'frame'),
      button('Plan', togglePlan, { 'aria-pressed': () => isPlan(camera.get()) }, 'plan'),
    ),
    vectorField('Eye', () => camera.get().position, (position) => jump({ position })),
    vectorField('Target', () => camera.get().target, (target) => jump({ target })),
  );
}

/**
 * @param {string} label
 * @param {'near_m' | 'far_m'} name
 */
function clipSlider(label, name) {
  return slider({
    label, unit: 'm', min: sceneSize() / 500, max: sceneSize() * 4, zero: true,
    get: () => camera.get()[name] ?? 0,
    set: (metres) => changeCamera({ [name]: metres || null }),
  });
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
    h(
      'details',
      { open: (camera.get().near_m ?? 0) > sceneSize() / 50 },
      h('summary', {}, 'Clipping (0 is none)'),
      clipSlider('Hide what is nearer than', 'near_m'),
      clipSlider('Hide what is beyond', 'far_m'),
    ),
    note('Only the camera sees through it. The light stays as it is.'),
  );
}

export const cameraPanel = () => [viewsSection(), placeSection(), lensSection(), cutSection()];
