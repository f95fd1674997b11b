/** Runs jobs one at a time, in order. A job replaces the last waiting one if they share a key. */
export class Queue {
  /** @type {{key: string | undefined, run: () => Promise<unknown>}[]} */
  #waiting = [];
  /** @type {Promise<void> | null} */
  #draining = null;

  get busy() {
    return this.#draining !== null;
  }

  /**
   * @param {() => Promise<unknown>} run Must not reject.
   * @param {string} [key]
   * @returns {Promise<void>} Resolves once the queue is empty.
   */
  push(run, key) {
    if (key !== undefined && this.#waiting.at(-1)?.key === key) this.#waiting.pop();
    this.#waiting.push({ key, run });
    this.#draining ??= this.#drain();
    return this.#draining;
  }

  async #drain() {
    for (let job = this.#waiting.shift(); job; job = this.#waiting.shift()) await job.run();
    this.#draining = null;
  }
}
