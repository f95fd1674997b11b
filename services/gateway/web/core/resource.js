/** @import { Status } from './types.js' */
import { reportFailure } from '../ui/toast.js';
import { request, subjectQuery } from './api.js';
import { Queue } from './queue.js';
import { signal } from './reactive.js';

const TIMEOUT_MS = 15000;

/**
 * The page's copy of one of the gateway's resources. A change shows at once and is sent in its
 * turn. The copy is read again when its revision moves, but never over a change still on its way.
 * @template T
 */
export class Resource {
  #value = signal(/** @type {T | null} */ (null));
  #writes = new Queue();
  #writesMade = 0;
  #reading = false;
  /** @type {string | null} */
  #heldRevision = null;
  #route;
  #revisionIn;

  /**
   * @param {string} route
   * @param {(status: Status) => unknown} revisionIn
   */
  constructor(route, revisionIn) {
    this.#route = route;
    this.#revisionIn = revisionIn;
  }

  loaded() {
    return this.#value.get() !== null;
  }

  get() {
    const value = this.#value.get();
    if (value === null) throw new Error(`${this.#route} has not been read yet`);
    return value;
  }

  /** Has the next follow() read it again, whatever its revision. */
  distrust() {
    this.#heldRevision = null;
  }

  /** @param {Status} status */
  isCurrent(status) {
    return String(this.#revisionIn(status)) === this.#heldRevision;
  }

  /** @param {Status} status */
  async follow(status) {
    const revision = String(this.#revisionIn(status));
    if (revision === this.#heldRevision || this.#writes.busy || this.#reading) return;
    const writesBefore = this.#writesMade;
    this.#reading = true;
    const timeout = AbortSignal.timeout(TIMEOUT_MS);
    // After a failure, the next status tries again and says what is wrong.
    const value = await request('GET', this.#route, undefined, timeout).catch(() => null);
    this.#reading = false;
    if (value === null || writesBefore !== this.#writesMade) return;
    this.#heldRevision = revision;
    this.#value.set(value);
  }

  /**
   * A refusal is shown to the user, and the copy goes back to what the gateway has. A change that
   * is still waiting when the page turns to another scene is dropped.
   * @param {() => Promise<unknown>} send
   * @param {{expected?: T, key?: string}} [options] The value to show meanwhile, and a key under
   *   which a newer change replaces this one while it waits.
   */
  write(send, { expected, key } = {}) {
    this.#writesMade++;
    this.distrust();
    if (expected) this.#value.set(expected);
    const subject = subjectQuery();
    const sendIfMeant = async () => subject === subjectQuery() && send().catch(reportFailure);
    return this.#writes.push(sendIfMeant, key);
  }
}
