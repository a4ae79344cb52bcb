// The one part that runs in the page's own world. It notes which timers an action or the page's
// load set, such as a search box's debounce, so that a read can wait for what they do.

const TIMERS_QUESTION = 'rote:timers?';
const TIMERS_ANSWER = 'rote:timers';
const TRANSITION_SKIPPED = 'rote:skipped';

function watchTimers() {
  const REACH = 1200;
  const now = performance.now.bind(performance);
  const { apply } = Reflect;
  const Answer = CustomEvent;
  /** @type {Map<unknown, number>} */
  const caused = new Map();
  let causeAt = 0;
  /** @type {'' | 'caused' | 'background'} */
  let inside = '';

  for (const type of ['pointerdown', 'click', 'keydown', 'input', 'change', 'DOMContentLoaded', 'load']) {
    /** @param {Event} event */
    const note = (event) => {
      if (inside !== 'background' && (type !== 'load' || event.target === document)) causeAt = now();
    };
    addEventListener(type, note, true);
  }
  addEventListener(TIMERS_QUESTION, (event) => {
    let last = -1;
    for (const at of caused.values()) {
      const due = Math.max(at - now(), 0);
      if (due <= /** @type {CustomEvent<number>} */ (event).detail) last = Math.max(last, due);
    }
    dispatchEvent(new Answer(TIMERS_ANSWER, { detail: last }));
  });

  /**
   * The short timers that are pending, any of which may be waiting for a transition to end.
   * @type {Map<unknown, {at: number, delay: number, fire: () => void}>}
   */
  const short = new Map();
  addEventListener(TRANSITION_SKIPPED, (event) => {
    const [length = 0, left = 0] = /** @type {CustomEvent<string>} */ (event).detail.split(' ').map(Number);
    for (const [id, { at, delay, fire }] of Array.from(short)) {
      if (!short.has(id) || Math.abs(delay - length) > 20 || Math.abs(at - now() - left) > 80) continue;
      clearTimeout(/** @type {number} */ (id));
      fire();
    }
  });

  /** @type {(kind: typeof inside, callback: Function, args: unknown[]) => void} */
  const run = (kind, callback, args) => {
    inside = kind;
    try {
      apply(callback, window, args);
    } finally {
      inside = '';
    }
  };
  // Go knows a ticker's request by this function's name in the request's stack.
  /** @type {(callback: Function, args: unknown[]) => void} */
  const roteTicker = (callback, args) => run('background', callback, args);

  window.setInterval = new Proxy(setInterval, {
    apply(target, _, [callback, ...rest]) {
      const tick = typeof callback === 'function' ? (/** @type {unknown[]} */ ...args) => roteTicker(callback, args) : callback;
      return apply(target, window, [tick, ...rest]);
    },
  });

  /** @type {WeakMap<Function, number>} */
  const repeats = new WeakMap();
  /** @type {Function | undefined} */
  let running;
  window.setTimeout = new Proxy(setTimeout, {
    apply(target, _, [callback, delay, ...rest]) {
      if (typeof callback !== 'function') return apply(target, window, [callback, delay, ...rest]);
      // A function that keeps setting itself again is a ticker, whatever started it.
      const repeat = inside && running === callback ? (repeats.get(callback) ?? 0) + 1 : 0;
      repeats.set(callback, repeat);
      const loading = document.readyState === 'loading';
      if (loading && !inside) causeAt = now();
      const at = now() + (Number(delay) || 0);
      const prompted = inside === 'caused' || (!inside && now() - causeAt < 50);
      const isCaused = prompted && repeat < 2 && at < causeAt + REACH;
      const ticks = repeat >= 2 || inside === 'background';
      /** @param {unknown[]} args */
      const fire = (...args) => {
        caused.delete(id);
        short.delete(id);
        running = callback;
        if (ticks) roteTicker(callback, args);
        else run(isCaused ? 'caused' : '', callback, args);
      };
      /** @type {unknown} */
      const id = apply(target, window, [fire, delay, ...rest]);
      if (isCaused) caused.set(id, at);
      if (!ticks && delay >= 50 && delay <= 600) short.set(id, { at, delay, fire: () => fire(...rest) });
      return id;
    },
  });
  for (const name of /** @type {const} */ (['clearTimeout', 'clearInterval'])) {
    window[name] = new Proxy(window[name], {
      apply(target, _, args) {
        caused.delete(args[0]);
        short.delete(args[0]);
        return apply(target, window, args);
      },
    });
  }
}
