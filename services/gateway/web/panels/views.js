// Saved views, and the cameras of the file.

/** @import { Camera, View } from '../core/types.js' */
import { apiUrl, routeOf } from '../core/api.js';
import { joined } from '../core/format.js';
import { Queue } from '../core/queue.js';
import { act, camera, scene, status, views } from '../core/state.js';
import { distance } from '../core/vec.js';
import { sceneSize } from '../navigation/probe.js';
import { jump } from '../navigation/travel.js';
import { listRow, section } from '../ui/controls.js';
import { div, h, region, span } from '../ui/dom.js';
import { deleteButton, saveButton } from './files.js';

/** A thumbnail may have to be rendered, and a browser has few connections, so they take turns. */
const thumbnails = new Queue();
const onceInSight = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (isIntersecting || !target.isConnected) onceInSight.unobserve(target);
    if (!isIntersecting || !(target instanceof HTMLImageElement)) continue;
    thumbnails.push(async () => {
      if (!target.isConnected) return;
      target.src = target.dataset.source ?? '';
      await target.decode().catch(() => target.removeAttribute('src'));
    });
  }
});

/** @param {Camera} pose */
function isOnShow({ position, target, projection }) {
  const now = camera.get();
  const apart = distance(now.position, position) + distance(now.target, target);
  return now.projection === projection && apart < 1e-5 * sceneSize();
}

/** @param {View} view */
function viewTile({ name, camera: pose, option, setup }) {
  const route = routeOf('views', name);
  const source = apiUrl(`${route}/thumbnail.jpg?v=${status().revisions.views}`);
  const image = h('img', { alt: '', 'data-source': source });
  onceInSight.observe(image);
  const props = { title: name, onclick: () => act('POST', `${route}/apply`), 'aria-current': () => isOnShow(pose) };
  const detail = joined([option !== 'main' && option, setup, pose.projection === 'panorama' && '360°']);
  return div(
    'tile',
    h('button', props, span('frame', image), span('name', name), detail ? span('name detail', detail) : null),
    deleteButton('views', name),
  );
}

/** @param {Camera & {name: string}} own */
function fileCameraRow(own) {
  return listRow({ name: own.name, detail: 'in the file', current: () => isOnShow(own), choose: () => jump(own) });
}

export function viewsSection() {
  const saved = () => views.get().views;
  return section(
    'Views',
    div('tile-grid', region(saved, (all) => all.map(viewTile))),
    div('scroller', region(() => scene.get().cameras, (all) => all.map(fileCameraRow))),
    saveButton('views', 'View', saved),
  );
}
