// The tabs, and the one panel that is open.

/** @import { Child } from '../ui/dom.js' */
/** @import { IconName } from '../ui/icons.js' */
import { openPanel, tool } from '../core/session.js';
import { cameraPanel } from '../panels/camera.js';
import { daylightPanel } from '../panels/light/daylight.js';
import { lampsPanel } from '../panels/light/lamps.js';
import { measurePanel } from '../panels/light/measure.js';
import { mixerPanel } from '../panels/light/mixer.js';
import { materialsPanel } from '../panels/materials.js';
import { optionsPanel } from '../panels/options.js';
import { picturePanel } from '../panels/picture.js';
import { scenePanel } from '../panels/scene.js';
import { stillsPanel } from '../panels/stills.js';
import { workersPanel } from '../panels/workers.js';
import { button, iconButton } from '../ui/controls.js';
import { div, h, region } from '../ui/dom.js';

/** @type {{title: string, icon: IconName, build: () => Child[]}[]} */
export const PANELS = [
  { title: 'Scene', icon: 'scene', build: scenePanel },
  { title: 'Camera', icon: 'camera', build: cameraPanel },
  { title: 'Daylight', icon: 'sun', build: daylightPanel },
  { title: 'Lamps', icon: 'point', build: lampsPanel },
  { title: 'Mixer', icon: 'mixer', build: mixerPanel },
  { title: 'Measure', icon: 'grid', build: measurePanel },
  { title: 'Materials', icon: 'material', build: materialsPanel },
  { title: 'Options', icon: 'layers', build: optionsPanel },
  { title: 'Picture', icon: 'sliders', build: picturePanel },
  { title: 'Stills', icon: 'still', build: stillsPanel },
  { title: 'Workers', icon: 'workers', build: workersPanel },
];

/** @param {string} title */
export function togglePanel(title) {
  tool.set(null);
  openPanel.set(openPanel.get() === title ? null : title);
}

/** @param {string | null} title */
function panel(title) {
  const build = PANELS.find((each) => each.title === title)?.build;
  if (!title || !build) return [];
  const close = iconButton('close', 'Close the panel', () => togglePanel(title));
  const head = div('panel-head', h('h2', {}, title), close);
  return [h('aside', { 'aria-label': title }, head, div('panel-body', ...build()))];
}

export function sidebar() {
  const tabs = PANELS.map(({ title, icon }) => {
    const props = { class: 'tab', 'aria-expanded': () => openPanel.get() === title };
    return button(title, () => togglePanel(title), props, icon);
  });
  return [h('nav', { 'aria-label': 'Panels' }, ...tabs), region(openPanel.get, panel)];
}
