// Named alternatives of one scene: each has its own finishes, objects and light.

import { routeOf } from '../core/api.js';
import { freeName } from '../core/edits.js';
import { Resource } from '../core/resource.js';
import { act, changesWith, follow, status } from '../core/state.js';
import { comparedOption } from '../stage/compare.js';
import { button, iconButton, list, listRow, note, section } from '../ui/controls.js';
import { askName } from '../ui/dialog.js';
import { when } from '../ui/dom.js';
import { toast } from '../ui/toast.js';
import { deleteButton } from './files.js';
import { objectSections } from './objects.js';

/** @type {Resource<{options: {name: string}[]}>} */
export const options = follow(new Resource('options', changesWith('options', 'scene')));

const all = () => options.get().options;

/** @param {string} option */
function show(option) {
  if (comparedOption.get() === option) comparedOption.set(status().option);
  return act('PUT', 'scene', { id: status().scene_id, option });
}

async function addOption() {
  const name = await askName('New option', freeName('Option', all()));
  if (name === null) return;
  if (all().some((each) => each.name === name)) toast(`There is already an option called ${name}.`);
  else if (await act('PUT', routeOf('options', name))) show(name);
}

/** @param {string} name */
function optionRow(name) {
  const current = () => status().option === name;
  const compared = () => comparedOption.get() === name;
  const compare = () => comparedOption.set(compared() ? null : name);
  return listRow(
    { name, current, choose: () => show(name) },
    iconButton('compare', `Compare with ${name}`, compare, { disabled: current, 'aria-pressed': compared }),
    deleteButton('options', name, () => name === 'main' || compared()),
  );
}

export function optionsPanel() {
  const hint = 'A new option starts as a copy of this one. Change its finishes, then compare the two.';
  return [
    section(
      'Options',
      list(all, optionRow),
      button('New option…', addOption, {}, 'plus'),
      when(() => all().length < 2, () => [note(hint)]),
    ),
    ...objectSections(),
  ];
}
