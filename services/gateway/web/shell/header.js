import { ROOT, apiUrl } from '../core/api.js';
import { stepHistory } from '../core/edits.js';
import { editable, latestStatus, lighting, status } from '../core/state.js';
import { iconButton } from '../ui/controls.js';
import { div, h, span, when } from '../ui/dom.js';
import { download, fileStem } from '../ui/download.js';
import { logoutButton } from './logout.js';
import { shareButton } from './share.js';
import { showShortcuts } from './shortcuts.js';

const downloadPicture = () => download(apiUrl('image.png'), `${fileStem(status().scene)}.png`);

/**
 * @param {'undo' | 'redo'} direction
 * @param {string} label
 */
function historyButton(direction, label) {
  const disabled = () => !lighting.get()[`can_${direction}`];
  return iconButton(direction, label, () => stepHistory(direction), { disabled });
}

export function header() {
  const watching = () => latestStatus.get()?.access === 'view';
  return h(
    'header',
    {},
    h(
      'a',
      { class: 'home', href: () => (watching() ? null : `${ROOT}start`), title: 'All scenes and workspaces' },
      h('img', { src: 'icon.svg', alt: '', width: 24, height: 24 }),
      h('h1', {}, 'Bounce'),
    ),
    span('scene-name', () => latestStatus.get()?.scene ?? ''),
    when(watching, () => [span('badge', 'View only')]),
    when(editable, () => [
      when(() => status().option !== 'main', () => [span('badge', () => status().option)]),
      h('a', { class: 'badge roomy', href: `${ROOT}start` }, () => `Workspace: ${status().workspace}`),
    ]),
    div('grow'),
    when(editable, () => [
      historyButton('undo', 'Undo'),
      historyButton('redo', 'Redo'),
      h('hr'),
      iconButton('keys', 'Shortcuts', showShortcuts, { class: 'icon-button roomy' }),
      when(() => status().has_token, () => [logoutButton()]),
    ]),
    when(latestStatus.get, () => [iconButton('download', 'Download the picture', downloadPicture)]),
    when(editable, () => [shareButton()]),
  );
}
