// Edits whose lamp, material or object the file no longer has.

/** @import { Unmatched } from '../core/types.js' */
import { edit } from '../core/edits.js';
import { toggleTool } from '../core/session.js';
import { edits, lighting } from '../core/state.js';
import { button, iconButton, section, warning } from '../ui/controls.js';
import { askAmong } from '../ui/dialog.js';
import { div, region, span } from '../ui/dom.js';
import { toast } from '../ui/toast.js';

/** @typedef {keyof Unmatched} Kind */

const NOUNS = { lamps: 'Lamp', materials: 'Material', objects: 'Object' };

/**
 * @param {Kind} kind
 * @param {string} from
 * @param {string} to
 */
const moveEdit = (kind, from, to) => edit({ [kind]: { [from]: null, [to]: edits.get()[kind]?.[from] } });

/**
 * @param {Kind} kind
 * @param {string} name
 */
async function reassign(kind, name) {
  if (kind === 'objects') {
    const hint = `Click the object that was called ${name}`;
    toggleTool({ hint, use: ({ object }) => moveEdit(kind, name, object) });
    return;
  }
  const ofFile = lighting.get()[kind].filter((each) => !('added' in each && each.added));
  const names = ofFile.map((each) => each.name);
  if (names.length === 0) {
    toast(`The file has no ${kind} now.`);
    return;
  }
  const chosen = await askAmong(`What is “${name}” called now?`, NOUNS[kind], names, 'Move the edit');
  if (chosen !== null) moveEdit(kind, name, chosen);
}

/**
 * @param {Kind} kind
 * @param {string} name
 */
const row = (kind, name) =>
  div(
    'row fixable',
    span('grow', `${NOUNS[kind]} ${name}`),
    button('Assign…', () => reassign(kind, name), { 'aria-label': `Assign the edit of ${name}` }),
    iconButton('remove', `Remove the edit of ${name}`, () => edit({ [kind]: { [name]: null } })),
  );

export function unmatchedSection() {
  return region(
    () => lighting.get().unmatched,
    (unmatched) => {
      const kinds = /** @type {Kind[]} */ (Object.keys(NOUNS));
      const rows = kinds.flatMap((kind) => unmatched[kind]?.map((name) => row(kind, name)) ?? []);
      const text = 'The file no longer has these, so their edits do nothing.';
      return [rows.length > 0 && section('Edits that lost their names', warning(text), div('scroller', ...rows))];
    },
  );
}
