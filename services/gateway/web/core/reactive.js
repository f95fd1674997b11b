// Values that tell their readers when they change, so that a control only says what it shows.

/**
 * @typedef {object} Effect
 * @property {number} age
 * @property {() => void} run
 * @property {Set<Set<Effect>>} sources The reader lists that it is on.
 * @property {Effect[]} children Effects made while it ran, which end when it runs again.
 */

/**
 * @template T
 * @typedef {{get: () => T, set: (value: T) => void}} Signal
 */

/** @type {Effect | null} */
let parent = null;
let tracking = false;
let effectsMade = 0;
/** @type {Set<Effect>} */
const stale = new Set();

/** @param {Effect} target */
function release(target) {
  stale.delete(target);
  for (const readers of target.sources) readers.delete(target);
  target.sources.clear();
  target.children.splice(0).forEach(release);
}

/**
 * @template T
 * @param {Effect | null} owner
 * @param {boolean} track
 * @param {() => T} run
 */
function within(owner, track, run) {
  const outer = { parent, tracking };
  parent = owner;
  tracking = track;
  try {
    return run();
  } finally {
    ({ parent, tracking } = outer);
  }
}

/** @param {Effect} target */
function execute(target) {
  release(target);
  within(target, true, target.run);
}

// Oldest first: a part of the page goes away before the controls in it can read what is gone.
function flush() {
  while (stale.size > 0) {
    try {
      execute([...stale].reduce((a, b) => (a.age < b.age ? a : b)));
    } catch (error) {
      reportError(error);
    }
  }
}

/**
 * Holds a value. Setting one with the same JSON tells nobody.
 * @template T
 * @param {T} value
 * @returns {Signal<T>}
 */
export function signal(value) {
  /** @type {Set<Effect>} */
  const readers = new Set();
  return {
    get() {
      if (parent && tracking) {
        readers.add(parent);
        parent.sources.add(readers);
      }
      return value;
    },
    set(next) {
      const changed = JSON.stringify(next) !== JSON.stringify(value);
      value = next;
      if (!changed) return;
      if (stale.size === 0) queueMicrotask(flush);
      for (const reader of readers) stale.add(reader);
    },
  };
}

/**
 * Runs now, and again whenever a signal that it read has changed.
 * @param {() => void} run
 */
export function effect(run) {
  /** @type {Effect} */
  const made = { age: effectsMade++, run, sources: new Set(), children: [] };
  parent?.children.push(made);
  execute(made);
}

/**
 * Reads signals without following them.
 * @template T
 * @param {() => T} read
 */
export function untracked(read) {
  return within(parent, false, read);
}

/**
 * A computed value whose readers hear only of real changes.
 * @template T
 * @param {() => T} compute
 */
export function derived(compute) {
  const result = signal(untracked(compute));
  effect(() => result.set(compute()));
  return result.get;
}
