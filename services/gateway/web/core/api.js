// Requests to the gateway. Every URL is relative, so the page works under a path prefix.

/** From this page to the top of the installation. */
export const ROOT = '../'.repeat(/\/w\/[^/]+\/[^/]*$/.test(location.pathname) ? 2 : 0);

/** These change what belongs to one scene, and so must not land on another. */
const SCENE_ROUTES = /^(camera|edits|views|setups|options)\b|^(stills|links|share)$/;

/** @type {{scene: string, option: string} | null} */
let subject = null;
/** @type {Map<string, string>} The ETag of each document as last seen, by its route. */
const tags = new Map();

/** The scene and option that the page shows, as a query. Changes are sent with it. */
export const subjectQuery = () => (subject ? String(new URLSearchParams(subject)) : '');

/** @param {{scene: string, option: string}} shown */
export function setSubject(shown) {
  subject = shown;
}

/** @param {string} name */
export const workspaceUrl = (name) => `${ROOT}w/${encodeURIComponent(name)}/`;

export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} status The HTTP status, or 0 when nothing answered.
   * @param {boolean} [away] A view-only link's scene is not on show just now.
   */
  constructor(message, status, away = false) {
    super(message);
    this.status = status;
    this.away = away;
  }

  /** Whether the fault lies with the connection or a proxy, so that trying again may help. */
  get passing() {
    return [0, 502, 503, 504].includes(this.status);
  }
}

/** @param {string} route */
export const apiUrl = (route) => `api/v1/${route}`;

/**
 * The route of a named thing, such as a scene or a view.
 * @param {string} collection
 * @param {string | number} name
 */
export const routeOf = (collection, name) => `${collection}/${encodeURIComponent(name)}`;

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {number} ms */
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Throws an ApiError, with the gateway's own words where it gave any, unless the answer is good.
 * @param {string} url
 * @param {RequestInit} options
 */
export async function fetchOk(url, options) {
  const response = await fetch(url, { cache: 'no-store', ...options }).catch(() => {
    throw new ApiError('Bounce cannot be reached. Check the connection.', 0);
  });
  if (response.ok) return response;
  const answer = await response.json().catch(() => null);
  const message = answer?.error ?? `The server answered ${response.status}.`;
  throw new ApiError(message, response.status, answer?.away);
}

/**
 * @param {string} method
 * @param {string} url
 * @param {object} [body] A Blob is sent as it is, anything else as JSON.
 * @param {{signal?: AbortSignal, headers?: Record<string, string>}} [options]
 * @returns {Promise<{answer: any, tag: string | null}>} The JSON, or null, and the ETag.
 */
export async function exchange(method, url, body, { signal, headers = {} } = {}) {
  const isJson = body !== undefined && !(body instanceof Blob);
  const response = await fetchOk(url, {
    method,
    signal,
    body: isJson ? JSON.stringify(body) : body,
    headers: isJson ? { ...headers, 'Content-Type': 'application/json' } : headers,
    keepalive: isJson && document.hidden, // A tab is hidden before it closes.
  });
  const text = await response.text().catch(() => {
    throw new ApiError('The connection to Bounce broke.', 0);
  });
  return { answer: text ? JSON.parse(text) : null, tag: response.headers.get('ETag') };
}

/**
 * The document that a route reads or changes. Applying a set-up or a view changes the edits.
 * @param {string} route
 */
const documentOf = (route) => (route.endsWith('/apply') ? 'edits' : route.split(/[/?]/)[0]);

/**
 * A request to this page's workspace. A change says which scene and which revision of its document
 * it means, and fails with 412 if either has gone.
 * @param {string} method
 * @param {string} route
 * @param {object} [body]
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function request(method, route, body, signal) {
  const name = documentOf(route);
  const bound = method !== 'GET' && subject && SCENE_ROUTES.test(route);
  const query = bound ? `${route.includes('?') ? '&' : '?'}${subjectQuery()}` : '';
  const known = bound && tags.get(name);
  const headers = known ? { 'If-Match': known } : undefined;
  const { answer, tag } = await exchange(method, apiUrl(route) + query, body, { signal, headers });
  if (tag && (bound || route === name)) tags.set(name, tag);
  return answer;
}
