/** @import { Child } from './dom.js' */
import { button, field } from './controls.js';
import { div, h, newId } from './dom.js';

/**
 * Shows a modal dialog until it is closed.
 * @param {string} title
 * @param {Child[]} content
 * @param {string} [action] The label of a button that agrees.
 * @returns {Promise<boolean>} Whether that button was pressed.
 */
export function showDialog(title, content, action) {
  const id = newId();
  const dismiss = button(action ? 'Cancel' : 'Close', () => dialog.close());
  const agree = action ? h('button', { class: 'button primary', value: 'yes' }, action) : null;
  const body = [h('h2', { id }, title), ...content, div('buttons end', dismiss, agree)];
  const dialog = h('dialog', { 'aria-labelledby': id }, h('form', { method: 'dialog' }, ...body));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener('close', () => {
      dialog.remove();
      resolve(dialog.returnValue === 'yes');
    });
  });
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
