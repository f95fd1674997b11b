// Changes to the lights and materials, which the gateway keeps as a document with a history.

/** @import { EditsPatch, LampChange, Lighting, Material } from './types.js' */
import { ApiError, request, subjectQuery } from './api.js';
import { lighting, refresh } from './state.js';

/** A token that joins the changes of one drag into one undo step. */
export const newGesture = () => Math.random().toString(36).slice(2);

/** Only the gateway knows what a removed value goes back to. @param {object | null} [change] */
const withoutRemovals = (change) =>
  Object.fromEntries(Object.entries(change ?? {}).filter(([, value]) => value !== null));

/**
 * @template {{name: string}} T
 * @param {T[]} items
 * @param {Record<string, object | null>} [changes]
 */
function patchByName(items, changes = {}) {
  const byName = new Map(Object.entries(changes));
  return items.map((item) => ({ ...item, ...withoutRemovals(byName.get(item.name)) }));
}

/**
 * @param {Lighting['painted']} painted
 * @param {EditsPatch['objects']} [changes]
 */
function patchPainted(painted, changes = {}) {
  return painted.map((item) => ({ ...item, ...changes[item.object]?.materials?.[item.name] }));
}

/**
 * What the gateway will say once it has the patch, apart from additions and removals.
 * @param {EditsPatch} patch
 * @returns {Lighting}
 */
function expectedAfter(patch) {
  const now = lighting.get();
  return {
    ...now,
    lamps: patchByName(now.lamps, patch.lamps),
    materials: patchByName(now.materials, patch.materials),
    painted: patchPainted(now.painted, patch.objects),
    environment: { ...now.environment, ...patch.environment },
    groups: patchByName(now.groups, patch.groups),
    planes: patchByName(now.planes, patch.planes),
    gains: { ...now.gains, ...withoutRemovals(patch.gains) },
  };
}

/**
 * A patch names only what it changes, so it is sent again on top of a colleague's change. It still
 * fails if the scene or the option is no longer the one that was meant.
 * @param {string} route
 * @param {EditsPatch} patch
 */
async function sendPatch(route, patch) {
  const subject = subjectQuery();
  try {
    return await request('PATCH', route, patch);
  } catch (error) {
    if (!(error instanceof ApiError) || error.status !== 412) throw error;
    await request('GET', 'edits');
    if (subjectQuery() !== subject) throw error;
    return request('PATCH', route, patch);
  }
}

/**
 * @param {EditsPatch} patch
 * @param {string} [gesture] Patches with one token must set the same fields.
 */
export async function edit(patch, gesture) {
  const route = gesture ? `edits?gesture=${gesture}` : 'edits';
  const expected = expectedAfter(patch);
  await lighting.write(() => sendPatch(route, patch), { expected, key: gesture });
  if (!gesture) await refresh();
}

/**
 * @param {string} name
 * @param {LampChange | null} change
 * @param {string} [gesture]
 */
export const editLamp = (name, change, gesture) => edit({ lamps: { [name]: change } }, gesture);

/**
 * @param {string} name
 * @param {Partial<Material> | null} change
 * @param {string} [gesture]
 */
export function editMaterial(name, change, gesture) {
  return edit({ materials: { [name]: change } }, gesture);
}

/** @param {'undo' | 'redo'} direction */
export async function stepHistory(direction) {
  await refresh();
  if (!lighting.get()[`can_${direction}`]) return;
  await lighting.write(() => request('POST', `edits/${direction}`));
  await refresh();
}

/**
 * The item of that name, for a part of the page that exists only while the item does.
 * @template {{name: string}} T
 * @param {T[]} items
 * @param {string} name
 */
export function named(items, name) {
  const item = items.find((each) => each.name === name);
  if (!item) throw new Error(`nothing is called ${name}`);
  return item;
}

/**
 * The first of "Stem 1", "Stem 2" and so on that is free.
 * @param {string} stem
 * @param {{name: string}[]} items
 */
export function freeName(stem, items) {
  const taken = new Set(items.map((item) => item.name));
  let number = 1;
  while (taken.has(`${stem} ${number}`)) number++;
  return `${stem} ${number}`;
}
