import { effect } from './core/reactive.js';
import { editable, latestStatus, startPolling } from './core/state.js';
import { dropTarget } from './library/drop.js';
import { openEntries } from './library/open.js';
import { header } from './shell/header.js';
import { recordRates } from './shell/plot.js';
import { listenForShortcuts } from './shell/shortcuts.js';
import { sidebar } from './shell/sidebar.js';
import { statusBar } from './shell/statusbar.js';
import { startStream } from './stage/picture.js';
import { stage } from './stage/stage.js';
import { when } from './ui/dom.js';

document.body.append(
  header(),
  stage(),
  when(editable, sidebar),
  when(latestStatus.get, () => [statusBar()]),
  dropTarget(editable, openEntries),
);
effect(() => {
  const name = latestStatus.get()?.scene;
  document.title = name ? `${name} · Bounce` : 'Bounce';
});
listenForShortcuts();
recordRates();
startPolling();
startStream();
