// The lamps, drawn over the picture where they can be dragged and aimed.

/** @import { Lamp, Spot, Vec3 } from '../core/types.js' */
import { editLamp, named, newGesture } from '../core/edits.js';
import { canAim, editLamps, isSelected, selectLamps, selectedLamps, toggleLamp } from '../core/lamps.js';
import { Queue } from '../core/queue.js';
import { derived } from '../core/reactive.js';
import { camera, lighting } from '../core/state.js';
import { add, normalize, subtract } from '../core/vec.js';
import { viewAspect } from '../navigation/grip.js';
import { depthOf, heightAt, project, unproject } from '../navigation/lens.js';
import { inPicture, surfaceAt } from '../navigation/probe.js';
import { div, fill, h, region, span, svg, when } from '../ui/dom.js';
import { icon } from '../ui/icons.js';
import { spotOf } from './picture.js';

const MOST_MARKERS = 64;
const AIM_LENGTH = 0.16; // Of the picture's height.
const NUDGE = 0.01;
const DRAG_SLOP = 0.004;
/** @type {Record<string, [number, number] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {Vec3} point */
const spotAt = (point) => project(camera.get(), viewAspect(), point);

/**
 * The point that is as deep as `point`, at another place in the picture.
 * @param {Vec3} point
 * @param {Spot} spot
 */
function slideTo(point, spot) {
  return unproject(camera.get(), viewAspect(), spot, depthOf(camera.get(), point));
}

/**
 * @param {Lamp} lamp
 * @param {Vec3} point
 * @param {string} [gesture]
 */
function aimAt(lamp, point, gesture) {
  return editLamp(lamp.name, { direction: normalize(subtract(point, lamp.position)) }, gesture);
}

/**
 * A button that stays over a point of the scene, and is moved by dragging or the arrow keys.
 * @param {() => Vec3} point
 * @param {(spot: Spot, gesture: string, byKey: boolean) => void} moveTo
 */
function handle(point, moveTo) {
  const spot = derived(() => spotAt(point()));
  /** @type {{from: Spot, grabbed: Spot, gesture: string, moved: boolean} | null} */
  let drag = null;
  let keyGesture = '';
  const element = h('button', {
    hidden: () => !spot(),
    '--x': () => spot()?.x,
    '--y': () => spot()?.y,
    onpointerdown(/** @type {PointerEvent} */ event) {
      event.stopPropagation();
      element.setPointerCapture(event.pointerId);
      const from = spot();
      drag = from && { from, grabbed: spotOf(event), gesture: newGesture(), moved: false };
    },
    onpointermove(/** @type {PointerEvent} */ event) {
      if (!drag) return;
      const { x, y } = spotOf(event);
      const [dx, dy] = [x - drag.grabbed.x, y - drag.grabbed.y];
      drag.moved ||= Math.hypot(dx, dy) > DRAG_SLOP;
      if (drag.moved) moveTo({ x: drag.from.x + dx, y: drag.from.y + dy }, drag.gesture, false);
    },
    onlostpointercapture: () => (drag = null),
    onkeydown(/** @type {KeyboardEvent} */ event) {
      const [from, arrow] = [spot(), ARROWS[event.key]];
      if (!from || !arrow) return;
      event.preventDefault();
      if (!event.repeat) keyGesture = newGesture();
      moveTo({ x: from.x + arrow[0] * NUDGE, y: from.y + arrow[1] * NUDGE }, keyGesture, true);
    },
  });
  return element;
}

/** @param {() => Lamp} lamp */
function aimHandle(lamp) {
  const tip = () => {
    const { position, direction } = lamp();
    const length = AIM_LENGTH * heightAt(camera.get(), depthOf(camera.get(), position));
    return add(position, normalize(direction), length);
  };
  const picks = new Queue();
  const knob = handle(tip, (spot, gesture, byKey) => {
    const [held, beside] = [lamp(), slideTo(tip(), spot)];
    const aim = async () => {
      const surface = byKey ? null : await surfaceAt(spot);
      aimAt(held, surface?.position ?? beside, gesture);
    };
    picks.push(aim, gesture);
  });
  const ends = () => [lamp().position, tip()].map(spotAt).filter((end) => end !== null);
  const points = () => ends().map(({ x, y }) => `${x},${y}`).join(' ');
  const stretched = { class: 'aim-line', viewBox: '0 0 1 1', preserveAspectRatio: 'none' };
  const label = `Aim ${lamp().name}`;
  return [
    svg('svg', stretched, svg('polyline', { points })),
    fill(knob, { class: 'marker aim', 'aria-label': label, title: 'Drag onto what it should light' }),
  ];
}

/** @param {string} name */
function marker(name) {
  const lamp = () => named(lighting.get().lamps, name);
  const selected = () => isSelected(name);
  const body = handle(
    () => lamp().position,
    (spot, gesture) => {
      const shift = subtract(slideTo(lamp().position, spot), lamp().position);
      const moved = selected() ? selectedLamps() : [lamp()];
      if (inPicture(spot)) editLamps(moved, ({ position }) => ({ position: add(position, shift) }), gesture);
    },
  );
  const select = (/** @type {MouseEvent} */ { shiftKey, ctrlKey, metaKey }) => {
    if (shiftKey || ctrlKey || metaKey) toggleLamp(name);
    else if (!selected()) selectLamps([name]);
  };
  const alone = () => selected() && selectedLamps().length === 1;
  const props = {
    class: () => (lamp().on ? 'marker' : 'marker off'),
    'aria-label': `Move ${name}`,
    'aria-pressed': selected,
    'data-alone': alone,
    onpointerdown: select,
    onclick: (/** @type {MouseEvent} */ event) => event.detail === 0 && select(event), // By a key.
  };
  return [
    when(() => alone() && canAim(lamp()), () => aimHandle(lamp)),
    fill(body, props, icon(lamp().type), span('tag', name)),
  ];
}

export function lampMarkers() {
  const names = () =>
    lighting
      .get()
      .lamps.filter((lamp) => lamp.type !== 'directional')
      .filter((lamp, index) => index < MOST_MARKERS || isSelected(lamp.name))
      .map((lamp) => lamp.name);
  return div('markers', region(names, (all) => all.flatMap(marker)));
}
