// Workspaces other than this page's: the designer's own, and passing ones.

/** @import { Workspace } from './types.js' */
import { ApiError, apiUrl, exchange, request, routeOf, workspaceUrl } from './api.js';

const NAME_KEY = 'bounce.name';
const OWN_KEY = 'bounce.workspaces';
const LONGEST_STEM = 14; // Characters of up to four bytes, which leaves room for a number.

/** How the user appears to colleagues. It may be empty. */
export const userName = () => localStorage.getItem(NAME_KEY) ?? '';

/** @param {string} name */
export const setUserName = (name) => localStorage.setItem(NAME_KEY, name.trim());

/** @returns {string[]} The workspaces that this browser made. */
export const ownWorkspaces = () => JSON.parse(localStorage.getItem(OWN_KEY) ?? '[]');

/** @returns {Promise<Workspace[]>} */
export const listWorkspaces = async () => (await request('GET', 'workspaces')).workspaces;

/**
 * @param {string} name
 * @param {object} fields
 * @returns {Promise<boolean>} False if somebody has just taken the name.
 */
async function create(name, fields) {
  const headers = { 'If-None-Match': '*' };
  try {
    await exchange('PUT', apiUrl(routeOf('workspaces', name)), fields, { headers });
    return true;
  } catch (error) {
    if (error instanceof ApiError && error.status === 412) return false;
    throw error;
  }
}

/**
 * Shows a scene in a workspace of the user's that nobody is watching, or else in a new one.
 * @param {string} scene_id
 * @returns {Promise<string>} The workspace's name.
 */
async function showInOwn(scene_id) {
  const all = await listWorkspaces();
  const own = all.filter(({ name }) => ownWorkspaces().includes(name));
  const free = own.filter(({ viewers }) => viewers === 0);
  const reused = free.find((each) => each.scene_id === scene_id) ?? free[0];
  if (reused) {
    await request('PUT', routeOf('workspaces', reused.name), { scene_id });
    return reused.name;
  }
  const letters = [...userName().replace(/[/\\]|^\.+/g, '')];
  const stem = letters.slice(0, LONGEST_STEM).join('').trim() || 'Workspace';
  for (let number = 1; ; number++) {
    const name = number === 1 && userName() ? stem : `${stem} ${number}`;
    if (all.some((each) => each.name === name) || !(await create(name, { scene_id }))) continue;
    localStorage.setItem(OWN_KEY, JSON.stringify([...own.map((each) => each.name), name]));
    return name;
  }
}

/** Leaves this page for the scene, and changes nobody else's picture. @param {string} sceneId */
export const goToOwn = async (sceneId) => location.assign(workspaceUrl(await showInOwn(sceneId)));

/**
 * A workspace that is not stored, and goes by itself once nobody uses it.
 * @param {{scene_id: string, option?: string, like?: string}} fields
 */
export async function passingWorkspace(fields) {
  const name = `passing-${Math.random().toString(36).slice(2)}`;
  await create(name, { ...fields, temporary: true });
  return {
    url: workspaceUrl(name),
    /** @type {(method: string, route: string, body?: object) => Promise<unknown>} */
    request: (method, route, body) => exchange(method, workspaceUrl(name) + apiUrl(route), body),
    close: () => request('DELETE', routeOf('workspaces', name)).catch(() => null),
  };
}
