// The entry point of the in-page script. The files of this folder share one scope, in an
// isolated world that the page's own scripts can neither see nor patch.

/** @type {Record<string, (...args: any[]) => unknown>} */
const exposed = {};

/**
 * Makes functions callable from Go.
 * @param {Record<string, (...args: any[]) => unknown>} functions
 */
function expose(functions) {
  Object.assign(exposed, functions);
}

/**
 * Arguments and results travel as JSON text, which is faster than the protocol's own encoding.
 * @param {string} name
 * @param {string} args
 */
async function invoke(name, args) {
  const run = exposed[name];
  if (!run) throw new Error(`no function ${name}`);
  watch();
  forget();
  return JSON.stringify((await run(...JSON.parse(args))) ?? null);
}

/**
 * Outlines the document for a trace, unless it is large. In passing, it must not start the watch before a step
 * does, nor read a page that may be echoing the first letters of a secret.
 * @param {number} most
 * @param {boolean} inPassing
 */
function peek(most, inPassing) {
  if (inPassing && changes.document !== document) return 'null';
  const field = focused();
  if ((inPassing && field && entrusted.has(field)) || document.getElementsByTagName('*').length > most) return 'null';
  return invoke('snapshot', '[]');
}

/** @type {Map<number, WeakRef<Element>>} */
const elements = new Map();
/** @type {WeakMap<Element, number>} */
const handles = new WeakMap();

/**
 * The number by which Go refers to an element of this document.
 * @param {Element} element
 */
function handleOf(element) {
  let handle = handles.get(element);
  if (!handle) {
    handle = elements.size + 1;
    handles.set(element, handle);
    elements.set(handle, new WeakRef(element));
  }
  return handle;
}

/**
 * The element of a handle, unless it has left the document.
 * @param {number} handle
 */
function elementOf(handle) {
  const element = elements.get(handle)?.deref();
  return element?.isConnected ? element : undefined;
}

/** @typedef {Map<unknown, Map<unknown, any>>} Memory */

/** @type {Memory} */
const remembered = new Map();

/**
 * Lasts from call to call, until the markup changes. Styles and values change without that, so what
 * depends on them is kept here only to describe an element's surroundings, never to find or check one.
 * @type {Memory}
 */
const untilMutated = new Map();

/**
 * Computes a value once, by default for as long as the page cannot have changed.
 * @template K, V
 * @param {(key: K) => V} compute
 * @param {K} key
 * @returns {V}
 */
function once(compute, key, memory = remembered) {
  let values = memory.get(compute);
  if (!values) {
    values = new Map();
    memory.set(compute, values);
  }
  if (!values.has(key)) values.set(key, compute(key));
  return values.get(key);
}

/** Drops what `once` remembers. Whoever lets the page run calls it afterwards. */
function forget() {
  remembered.clear();
}

Object.assign(globalThis, { rote: { invoke, elementOf, peek } });
