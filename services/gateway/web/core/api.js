// Requests to the gateway. Every URL is relative, so the page works under a path prefix.

export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} status The HTTP status, or 0 when nothing answered.
   */
  constructor(message, status) {
    super(message);
    this.status = status;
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
  throw new ApiError(answer?.error ?? `The server answered ${response.status}.`, response.status);
}

/**
 * @param {string} method
 * @param {string} route
 * @param {object} [body] A Blob is sent as it is, anything else as JSON.
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>} The answer's JSON, or null if it has none.
 */
export async function request(method, route, body, signal) {
  /** @type {RequestInit} */
  const options = { method, signal, keepalive: document.hidden }; // A closing tab is hidden first.
  if (body instanceof Blob) {
    Object.assign(options, { body, keepalive: false }); // That allows only small bodies.
  } else if (body) {
    options.body = JSON.stringify(body);
    options.headers = { 'Content-Type': 'application/json' };
  }
  const response = await fetchOk(apiUrl(route), options);
  const text = await response.text().catch(() => {
    throw new ApiError('The connection to Bounce broke.', 0);
  });
  return text ? JSON.parse(text) : null;
}
