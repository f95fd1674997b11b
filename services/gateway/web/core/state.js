// What the gateway holds, kept fresh by polling its status.

/** @import * as Api from './types.js' */
import { reportFailure } from '../ui/toast.js';
import { ApiError, messageOf, request, setSubject } from './api.js';
import { Queue } from './queue.js';
import { derived, signal } from './reactive.js';
import { Resource } from './resource.js';

const POLL_MS = 250;
const POLL_TIMEOUT_MS = 8000;

export const latestStatus = signal(/** @type {Api.Status | null} */ (null));
/** The id of the scene that every resource has been read for. */
const readScene = signal(/** @type {string | null} */ (null));
/** Whether the workspace has been deleted. */
export const workspaceGone = signal(false);
/** Why the last poll failed, or null. */
export const outage = signal(/** @type {string | null} */ (null));

/** For the parts of the page that exist only once a status has come. */
export function status() {
  const latest = latestStatus.get();
  if (!latest) throw new Error('no status has come yet');
  return latest;
}

/** @param {...(keyof Api.Revisions)} parts */
export function changesWith(...parts) {
  return (/** @type {Api.Status} */ { revisions, option }) => [
    option,
    ...parts.map((part) => revisions[part]),
  ];
}

/** @param {Api.Still} still */
export const isUnfinished = (still) => still.state !== 'done' && still.state !== 'failed';

/** @type {Resource<Api.Camera>} */
export const camera = new Resource('camera', changesWith('camera', 'scene'));
/** @type {Resource<Api.Settings>} */
export const settings = new Resource('settings', changesWith('settings', 'scene'));
/** @type {Resource<Api.Scene>} */
export const scene = new Resource('scene', changesWith('scene'));
/** @type {Resource<Api.Lighting>} */
export const lighting = new Resource('lighting', changesWith('edits', 'scene'));
/** @type {Resource<Api.Edits>} */
export const edits = new Resource('edits', changesWith('edits', 'scene'));
/** @type {Resource<{scenes: Api.LibraryFile[]}>} */
export const library = new Resource('scenes', changesWith('library', 'scene'));
/** @type {Resource<{environments: Api.LibraryFile[]}>} */
export const maps = new Resource('environments', changesWith('library'));
/** @type {Resource<{views: Api.View[]}>} */
export const views = new Resource('views', changesWith('views', 'scene'));
/** @type {Resource<{setups: {name: string, current: boolean, drops: string[], look: Api.Look | null}[]}>} */
export const setups = new Resource('setups', changesWith('setups', 'edits', 'scene'));
/**
 * @type {Resource<{stills: Api.Still[], clean_s_per_megapixel: number | null, bytes: number,
 *   quota_bytes: number}>}
 */
export const stills = new Resource('stills', ({ revisions }) => {
  const progressing = stills.loaded() && stills.get().stills.some(isUnfinished);
  return progressing ? performance.now() : revisions.stills;
});

/** @type {Resource<any>[]} */
const resources = [camera, settings, scene, lighting, edits, library, maps, views, setups, stills];

/**
 * Keeps a resource fresh from now on. Call it while modules load: no panel shows until it is read.
 * @template T
 * @param {Resource<T>} resource
 */
export function follow(resource) {
  resources.push(resource);
  return resource;
}

/** Whether this user may edit, and everything that editing needs has been read for this scene. */
export const editable = derived(() => {
  const latest = latestStatus.get();
  return latest?.access === 'full' && readScene.get() === latest.scene_id;
});

/** @param {Api.Status} latest */
async function readResources(latest) {
  await Promise.all(resources.map((each) => each.follow(latest)));
  const loaded = resources.every((each) => each.loaded());
  if (!loaded || !scene.isCurrent(latest) || !edits.isCurrent(latest)) return;
  if (readScene.get() !== latest.scene_id && !camera.isCurrent(latest)) return;
  setSubject({ scene: scene.get().id, option: scene.get().option });
  readScene.set(scene.get().id);
}

/** @param {unknown} error */
function outageWords(error) {
  if (!(error instanceof ApiError)) return messageOf(error);
  if (error.away) return 'The designer has something else on show. This page comes back by itself.';
  return error.passing ? 'Connection lost. Reconnecting…' : error.message;
}

/** For when the gateway may have restarted, and begun its revisions anew. */
export function distrustAll() {
  for (const resource of resources) resource.distrust();
}

async function poll() {
  try {
    /** @type {Api.Status} */
    const latest = await request('GET', 'status', undefined, AbortSignal.timeout(POLL_TIMEOUT_MS));
    latestStatus.set(latest);
    outage.set(null);
    workspaceGone.set(false);
    if (latest.access === 'full') await readResources(latest);
  } catch (error) {
    distrustAll();
    const refusal = error instanceof ApiError && !error.away ? error.status : 0;
    if (refusal === 401) location.replace('./'); // That is the login page now.
    workspaceGone.set(refusal === 404);
    outage.set(outageWords(error));
  }
}

const polls = new Queue();

/** Catches up with the gateway now. */
export const refresh = () => polls.push(poll, 'poll');

export function startPolling() {
  refresh();
  setInterval(() => document.hidden || polls.busy || refresh(), POLL_MS);
}

/**
 * Sends a request, and shows either its outcome or why it was refused.
 * @param {string} method
 * @param {string} route
 * @param {object} [body]
 */
export async function act(method, route, body) {
  try {
    await request(method, route, body);
    await refresh();
    return true;
  } catch (error) {
    reportFailure(error);
    refresh();
    return false;
  }
}

/** @param {Partial<Api.Camera>} change */
export function changeCamera(change) {
  return camera.write(() => request('PUT', 'camera', change), {
    expected: { ...camera.get(), ...change },
    key: Object.keys(change).join(),
  });
}

/** @param {Partial<Api.Settings>} change */
export function changeSettings(change) {
  return settings.write(() => request('PATCH', 'settings', change), {
    expected: { ...settings.get(), ...change },
    key: Object.keys(change).join(),
  });
}
