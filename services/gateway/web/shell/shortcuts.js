// The keyboard, and the list that explains it.

import { stepHistory } from '../core/edits.js';
import { openPanel, toggleTool, tool, walking } from '../core/session.js';
import { editable } from '../core/state.js';
import { STAND_HERE, frameAll, togglePlan } from '../navigation/commands.js';
import { holdKey, watchKeyReleases } from '../navigation/keys.js';
import { surfaceAt } from '../navigation/probe.js';
import { toggleMeter } from '../stage/meter.js';
import { canvas } from '../stage/picture.js';
import { useSurface } from '../stage/stage.js';
import { section } from '../ui/controls.js';
import { showDialog } from '../ui/dialog.js';
import { div, h } from '../ui/dom.js';
import { PANELS, togglePanel } from './sidebar.js';

/** @type {Record<string, [keys: string, meaning: string][]>} */
const HELP = {
  'Mouse and touch': [
    ['Drag', 'Orbit, or look around when walking'],
    ['Shift+drag', 'Pan; also the right button, or two fingers'],
    ['Wheel', 'Zoom to the cursor; also pinch'],
    ['Click', 'Show a surface’s material'],
  ],
  'Moving': [
    ['W A S D', 'Walk; Shift hurries'],
    ['Q E', 'Down, up'],
    ['← ↑ ↓ →', 'Orbit or look around'],
    ['+ −', 'Zoom'],
    ['G', 'Switch between orbiting and walking'],
    ['H', 'Stand here'],
    ['F', 'Frame all'],
    ['P', 'Plan, and back'],
  ],
  'Editing': [
    ['Enter', 'Click the middle of the picture'],
    ['L', 'Light meter'],
    ['Ctrl+Z', 'Undo; with Shift, redo'],
    ['1 – 9, 0', 'Open or close one of the first ten panels'],
    ['Esc', 'Cancel a tool, or close the panel'],
    ['?', 'This list'],
  ],
};

export function showShortcuts() {
  const groups = Object.entries(HELP).map(([title, rows]) => {
    const terms = rows.flatMap(([keys, meaning]) => [
      h('dt', {}, h('kbd', {}, keys)),
      h('dd', {}, meaning),
    ]);
    return section(title, h('dl', {}, ...terms));
  });
  showDialog('Shortcuts', [div('shortcuts', ...groups)]);
}

/** @type {Record<string, (() => unknown) | undefined>} */
const COMMANDS = {
  'f': frameAll,
  'g': () => walking.set(!walking.get()),
  'h': () => toggleTool(STAND_HERE),
  'l': toggleMeter,
  'p': togglePlan,
  '?': showShortcuts,
  'escape': () => (tool.get() ? tool.set(null) : openPanel.set(null)),
  ...Object.fromEntries(PANELS.slice(0, 10).map(({ title }, index) => [(index + 1) % 10, () => togglePanel(title)])),
};

const clickMiddle = async () => useSurface(await surfaceAt({ x: 0.5, y: 0.5 }));

/**
 * @param {KeyboardEvent} event
 * @param {boolean} onPicture
 */
function commandFor({ key, ctrlKey, metaKey, shiftKey }, onPicture) {
  const name = key.toLowerCase();
  if (!ctrlKey && !metaKey) return name === 'enter' && onPicture ? clickMiddle : COMMANDS[name];
  if (name !== 'z' && name !== 'y') return undefined;
  return () => stepHistory(name === 'y' || shiftKey ? 'redo' : 'undo');
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  // A menu keeps the focus after a choice, and must not take W or D for the start of another.
  const typing = target.closest('dialog, textarea, input:not([type=range], [type=color])');
  if (!editable() || typing || event.altKey || event.defaultPrevented) return;
  const onPicture = target === canvas || target === document.body;
  const command = commandFor(event, onPicture);
  if (command && !event.repeat) command();
  if (command || (!event.ctrlKey && !event.metaKey && holdKey(event, onPicture))) {
    event.preventDefault();
  }
}

export function listenForShortcuts() {
  addEventListener('keydown', onKey);
  watchKeyReleases();
}
