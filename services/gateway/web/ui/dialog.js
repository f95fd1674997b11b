/** @import { Child } from './dom.js' */
import { button, field } from './controls.js';
import { div, h, newId } from './dom.js';

/**
 * Shows a modal dialog until it is closed.
 * @param {string} title
 * @param {Child[]} content
 * @param {string[]} actions The labels of its buttons. The last is the one to prefer.
 * @returns {Promise<string | null>} The label that was pressed.
 */
export function askWhich(title, content, actions) {
  const id = newId();
  const dismiss = button(actions.length > 0 ? 'Cancel' : 'Close', () => dialog.close());
  const buttons = actions.map((label) =>
    label === actions.at(-1)
      ? h('button', { class: 'button primary', value: label }, label)
      : button(label, () => dialog.close(label)),
  );
  const body = [h('h2', { id }, title), ...content, div('buttons end', dismiss, ...buttons)];
  /** @type {HTMLDialogElement} */
  const dialog = h('dialog', { 'aria-labelledby': id }, h('form', { method: 'dialog' }, ...body));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener('close', () => {
      dialog.remove();
      resolve(dialog.returnValue || null);
    });
  });
}

/**
 * @param {string} title
 * @param {Child[]} content
 * @param {string} [action] The label of a button that agrees.
 * @returns {Promise<boolean>} Whether that button was pressed.
 */
export async function showDialog(title, content, action) {
  return (await askWhich(title, content, action ? [action] : [])) !== null;
}

/**
 * @param {string} title
 * @param {string} label
 * @param {string[]} names
 * @param {string} action
 * @param {string} [first]
 * @returns {Promise<string | null>} One of the names.
 */
export async function askAmong(title, label, names, action, first = names[0]) {
  const items = names.map((value) => h('option', { value, selected: value === first }, value));
  const select = h('select', { class: 'wide' }, ...items);
  return (await showDialog(title, [field(label, select)], action)) ? select.value : null;
}

/**
 * @param {string} title
 * @param {string} text
 * @param {string} action
 */
export const askFirst = (title, text, action) => showDialog(title, [h('p', {}, text)], action);

/**
 * @param {string} title
 * @param {string} suggestion
 * @returns {Promise<string | null>} Null if the user thought better of it.
 */
export async function askName(title, suggestion) {
  const rule = { required: true, pattern: '.*[^. ].*', title: 'Use more than dots and spaces.' };
  const input = h('input', { type: 'text', class: 'wide', value: suggestion, ...rule });
  const answer = showDialog(title, [field('Name', input)], 'Save');
  input.select();
  return (await answer) ? input.value.trim() : null;
}
