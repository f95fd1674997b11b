// The picture, and everything that floats over it.

/** @import { Surface } from '../core/types.js' */
import { ROOT } from '../core/api.js';
import * as session from '../core/session.js';
import { camera, editable, latestStatus, outage, workspaceGone } from '../core/state.js';
import { uploadCard } from '../library/upload.js';
import { STAND_HERE, frameAll, isPlan, togglePlan } from '../navigation/commands.js';
import { steerByDragging, zoomByWheel } from '../navigation/pointer.js';
import { isImporting } from '../panels/model.js';
import { selectedPoint } from '../panels/objects.js';
import { button, iconButton } from '../ui/controls.js';
import { div, h, region, span, when } from '../ui/dom.js';
import { dismissToast, toast, toastArea } from '../ui/toast.js';
import { comparison } from './compare.js';
import { fitOnRequest, fitting } from './fit.js';
import { gridOverlay } from './grids.js';
import { lampMarkers } from './markers.js';
import { cursor, legend, luxReadout, metering, toggleMeter } from './meter.js';
import { canvas, frameAspect, frameIsBlack, spotOf, streamRefusal } from './picture.js';

const { openPanel, tool, walking } = session;

/**
 * A click on the picture serves the tool that waits for one, or else shows the material.
 * @param {Surface | null} surface
 */
export function useSurface(surface) {
  const waiting = tool.get();
  if (!surface) {
    if (waiting) toast('There is no surface there.');
  } else if (waiting) {
    tool.set(null);
    waiting.use(surface);
  } else if (openPanel.get() === 'Options') {
    session.selectedObject.set(surface.object);
    selectedPoint.set(surface.position);
  } else if (!metering()) {
    session.selectedObject.set(surface.object);
    session.selectedMaterial.set(surface.material);
    const open = () => {
      dismissToast();
      openPanel.set('Materials');
    };
    if (openPanel.get() !== 'Materials') toast(surface.material, button('Edit material', open));
  }
}

/** @returns {{text: string, busy: boolean} | null} Why the picture is missing or out of date. */
function hindrance() {
  const status = latestStatus.get();
  if (workspaceGone.get()) return { text: 'There is no such workspace.', busy: false };
  const cut = outage.get() ?? streamRefusal.get();
  if (cut) return { text: cut, busy: true };
  if (!status) return { text: 'Connecting…', busy: true };
  if (isImporting()) return { text: `Importing ${status.scene}…`, busy: true };
  if (status.problem) return { text: status.problem, busy: status.state !== 'failed' };
  if (status.state === 'starting') return { text: 'Starting the renderer…', busy: true };
  if (status.state === 'loading') return { text: `Loading ${status.scene}…`, busy: true };
  if (status.state === 'waiting') return { text: 'Waiting for a worker…', busy: true };
  return frameAspect.get() ? null : { text: 'Rendering the first picture…', busy: true };
}

function notices() {
  const notice = region(hindrance, (shown) => {
    if (!shown) return [];
    const className = shown.busy ? 'notice floating' : 'notice floating failure';
    const way = when(workspaceGone.get, () => [h('a', { class: 'button', href: `${ROOT}start` }, 'All scenes')]);
    return [div(className, shown.busy && span('spinner'), span('', shown.text), way)];
  });
  const hint = when(tool.get, () => [
    div(
      'notice floating hint',
      span('', () => tool.get()?.hint ?? ''),
      iconButton('close', 'Cancel', () => tool.set(null)),
    ),
  ]);
  const dark = when(() => editable() && frameIsBlack.get() && !hindrance(), () => [
    div('notice floating', span('', 'No light reaches what the camera sees.'), button('Look in from above', frameAll)),
  ]);
  return h('div', { id: 'notices', role: 'status' }, notice, dark, hint, uploadCard());
}

function toolbar() {
  const pressed = (/** @type {() => boolean} */ get) => ({ 'aria-pressed': get });
  const stand = () => session.toggleTool(STAND_HERE);
  const walk = () => {
    walking.set(true);
    toast('Walk with W, A, S and D, or pinch. Drag to look around.');
  };
  return h(
    'div',
    { class: 'toolbar floating', role: 'group', 'aria-label': 'Navigation' },
    iconButton('orbit', 'Orbit', () => walking.set(false), pressed(() => !walking.get())),
    iconButton('walk', 'Walk', walk, pressed(walking.get)),
    h('hr'),
    iconButton('stand', 'Stand here', stand, pressed(() => session.isActive(STAND_HERE))),
    iconButton('frame', 'Frame all', frameAll),
    iconButton('plan', 'Plan', togglePlan, pressed(() => isPlan(camera.get()))),
    h('hr'),
    iconButton('meter', 'Light meter', toggleMeter, pressed(metering)),
    iconButton('fit', 'Fit the window', () => fitting.set(!fitting.get()), pressed(fitting.get)),
  );
}

function cursorShape() {
  if (!editable()) return 'default';
  return tool.get() || metering() ? 'crosshair' : 'grab';
}

export function stage() {
  const frame = h(
    'div',
    { class: 'frame', '--aspect': () => frameAspect.get() ?? 16 / 9 },
    canvas,
    comparison(),
    when(() => editable() && openPanel.get() === 'Lamps', () => [lampMarkers()]),
    when(() => editable() && openPanel.get() === 'Measure', () => [gridOverlay()]),
    when(metering, () => [luxReadout()]),
  );
  const point = (/** @type {PointerEvent} */ event) => cursor.set(spotOf(event));
  const area = h(
    'div',
    {
      class: 'viewport',
      '--cursor': cursorShape,
      'data-filling': fitting.get,
      'data-stale': () => Boolean(outage.get()),
      onpointerdown: point,
      onpointermove: point,
      // A finger leaves as soon as it is lifted, which is when its reading can be seen.
      onpointerleave: (event) => event.pointerType === 'touch' || cursor.set(null),
    },
    frame,
  );
  steerByDragging(area, useSurface);
  zoomByWheel(area);
  fitOnRequest(area);
  const foot = div('stage-foot', toastArea, legend(), when(editable, () => [toolbar()]));
  return h('main', { id: 'stage' }, area, notices(), foot);
}
