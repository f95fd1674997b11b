// Dimming and tinting groups of lights, which mixes the picture anew without rendering it again.

/** @import { Group } from '../../core/light_types.js' */
import { edit, named } from '../../core/edits.js';
import { counted } from '../../core/format.js';
import { lighting } from '../../core/state.js';
import { button, note, section, switchButton } from '../../ui/controls.js';
import { div, h, region, span } from '../../ui/dom.js';
import { dimmerSlider, groupTitle, setupsSection, tintControls } from '../lighting.js';

const groups = () => lighting.get().groups;

/** @param {string} name */
function members(name) {
  const { lamps, materials } = lighting.get();
  const lights = [...lamps, ...materials.filter(({ emissive }) => emissive)];
  const count = lights.filter(({ group }) => group === name).length;
  return count > 0 ? counted(count, 'light') : '';
}

/** @param {string} name */
function channel(name) {
  const group = () => named(groups(), name);
  /** @type {(fields: Partial<Group> | null, gesture?: string) => unknown} */
  const change = (fields, gesture) => edit({ groups: { [name]: fields } }, gesture);
  const title = groupTitle(name);
  const tint = tintControls(
    () => ({ ...group(), name: `group ${name}` }),
    (kelvin, gesture) => change({ kelvin }, gesture),
    (color, gesture) => change({ color }, gesture),
  );
  const reset = button('Reset', () => change(null), { disabled: () => !group().edited }, 'undo');
  return h(
    'section',
    { class: 'channel', 'aria-label': title },
    div(
      'field',
      h('h3', {}, title),
      span('grow detail muted', () => members(name)),
      switchButton(() => group().on, (on) => change({ on }), { 'aria-label': `Switch ${title}` }),
    ),
    dimmerSlider(group, change),
    h('details', {}, h('summary', {}, 'Tint'), div('tint', ...tint, reset)),
  );
}

export function mixerPanel() {
  const hint =
    'These change the picture at once, with no new render. Put lamps and glowing materials into up ' +
    'to eight groups in the Lamps panel. A tint multiplies their own colours.';
  return [
    region(() => groups().map(({ name }) => name), (names) => names.map(channel)),
    section('Groups', note(hint)),
    setupsSection(),
  ];
}
