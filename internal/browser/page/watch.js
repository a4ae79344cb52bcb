// Watching the document change, so that waits end on events and not on sleeps.

const changes = {
  /** @type {Document | undefined} */
  document: undefined,
  /** When the structure last changed. */
  structureAt: 0,
  /** When the last action was sent to this document, or 0. */
  actedAt: 0,
  /** @type {WeakMap<Node, number>} */
  addedAt: new WeakMap(),
  /** @type {WeakMap<Node, number>} */
  restyledAt: new WeakMap(),
  /**
   * How often each node's children have changed since the last action. A ticker's count runs up.
   * @type {WeakMap<Node, number>}
   */
  beats: new WeakMap(),
  /** @type {Set<ShadowRoot>} */
  roots: new Set(),
  /**
   * Subtrees not yet searched for shadow roots.
   * @type {Node[]}
   */
  unsearched: [],
  /** @type {Set<() => void>} */
  waiters: new Set(),
};

const WATCHED = { subtree: true, childList: true, attributes: true, characterData: true };

const observer = new MutationObserver((records) => {
  const now = performance.now();
  /** @type {Set<Node>} */
  const parents = new Set();
  for (const record of records) {
    if (record.attributeName === 'style') changes.restyledAt.set(record.target, now);
    else if (record.attributeName !== 'class') untilMutated.clear();
    if (record.type !== 'childList') continue;
    parents.add(record.target);
    for (const node of record.addedNodes) {
      if (!(node instanceof Element)) continue;
      changes.addedAt.set(node, now);
      changes.unsearched.push(node);
    }
  }
  for (const parent of parents) {
    const beats = (changes.beats.get(parent) ?? 0) + 1;
    changes.beats.set(parent, beats);
    // A list that keeps growing is still loading. Anything else that keeps changing is a ticker.
    const grows = records.some((record) => record.target === parent && record.addedNodes.length > record.removedNodes.length);
    if (beats <= 3 || grows) changes.structureAt = now;
  }
  if (changes.unsearched.length > 5000) changes.unsearched = [document];
  for (const wake of changes.waiters) wake();
});

/** Starts watching, on the first call: watching a page while it is parsed would slow its load. */
function watch() {
  if (changes.document === document) return;
  const [timing] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType('navigation'));
  const structureAt = timing?.loadEventEnd || performance.now();
  Object.assign(changes, { document, structureAt, actedAt: 0, unsearched: [document] });
  untilMutated.clear();
  observer.observe(document, WATCHED);
}

/** The open shadow roots of the document. */
function shadowRoots() {
  return once(searchShadowRoots, undefined);
}

function searchShadowRoots() {
  for (let tree = changes.unsearched.pop(); tree; tree = changes.unsearched.pop()) {
    if (!tree.isConnected) continue;
    const walker = document.createTreeWalker(tree, NodeFilter.SHOW_ELEMENT);
    for (let node = /** @type {Node | null} */ (tree); node; node = walker.nextNode()) {
      const root = /** @type {Element} */ (node).shadowRoot;
      if (!root) continue;
      if (!changes.roots.has(root)) untilMutated.clear();
      changes.roots.add(root);
      changes.unsearched.push(root);
      observer.observe(root, WATCHED);
    }
  }
  for (const root of changes.roots) if (!root.isConnected) changes.roots.delete(root);
  return Array.from(changes.roots);
}

/** Has the next search look at the whole document, since attaching a shadow root is no mutation. */
function searchAgain() {
  changes.unsearched = [document];
  forget();
}

/**
 * Whether an element came after the last action, and so cannot be left over from before it.
 * @param {Element} element
 */
function isFresh(element) {
  return !changes.actedAt || Boolean(closest(element, (at) => (changes.addedAt.get(at) ?? 0) >= changes.actedAt));
}

/**
 * Lets the page run until `start` calls back, or for at most some milliseconds.
 * @param {number} limit
 * @param {(done: () => void) => void} [start]
 * @returns {Promise<void>}
 */
function yieldTo(limit, start) {
  return new Promise((resume) => {
    const done = () => {
      clearTimeout(timer);
      changes.waiters.delete(done);
      forget();
      resume();
    };
    const timer = setTimeout(done, limit);
    start?.(done);
  });
}

/** Lets the tasks that the page has queued run. */
function nextTask() {
  return yieldTo(0);
}

/** Waits for the next frame. A frame that is out of sight gets none, hence the limit. */
function nextFrame() {
  return yieldTo(60, (done) => requestAnimationFrame(done));
}

/**
 * Takes short transitions to their end, such as the fade of a dialog that is in the way, and reports
 * whether there were any. A page may time one with a timer of the same length, which then fires too.
 */
function skipTransitions() {
  const running = [document, ...shadowRoots()].flatMap((tree) => tree.getAnimations()).filter((animation) => animation.playState === 'running');
  let skipped = false;
  for (const animation of running) {
    const length = Number(animation.effect?.getComputedTiming().endTime);
    if (!(length <= 600) || animation.playbackRate <= 0) continue;
    const left = length - Number(animation.currentTime);
    animation.finish();
    dispatchEvent(new CustomEvent(TRANSITION_SKIPPED, { detail: `${length} ${left}` }));
    skipped = true;
  }
  return skipped;
}

/**
 * Waits for a mutation. Styles, focus and values change without one, hence the limit.
 * @param {number} limit
 */
function nextChange(limit) {
  return skipTransitions() ? nextTask() : yieldTo(limit, (done) => changes.waiters.add(done));
}

/**
 * Milliseconds until the last of the page's timers that an action set, of those due within a horizon; or -1.
 * @param {number} horizon
 */
function timersDue(horizon) {
  let due = -1;
  /** @param {Event} event */
  const take = (event) => {
    due = /** @type {CustomEvent<number>} */ (event).detail;
  };
  addEventListener(TIMERS_ANSWER, take);
  dispatchEvent(new CustomEvent(TIMERS_QUESTION, { detail: horizon }));
  removeEventListener(TIMERS_ANSWER, take);
  return due;
}

/**
 * Waits for those timers, and reports whether there were any.
 * @param {number} horizon
 */
async function timersDone(horizon) {
  const end = performance.now() + horizon;
  let waited = false;
  for (let due = timersDue(horizon); due >= 0 && performance.now() < end; due = timersDue(end - performance.now())) {
    await yieldTo(Math.min(due, 50));
    waited = true;
  }
  return waited;
}

/**
 * Waits until the structure has been still for a moment, and reports whether it had to wait.
 * @param {number} moment
 * @param {number} limit
 */
async function stillness(moment, limit) {
  const end = performance.now() + limit;
  let waited = await timersDone(limit);
  for (;;) {
    const left = Math.min(Math.max(changes.structureAt, changes.actedAt) + moment, end) - performance.now();
    if (left <= 0) return waited;
    await yieldTo(left);
    waited = true;
  }
}

expose({ nextTask, nextFrame, nextChange, stillness, timersDone });
