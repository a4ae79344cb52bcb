// The last check on an input event, made as it arrives. The page can change between finding an
// element and the event, so every frame swallows real input unless it was told to expect it.

/**
 * @typedef {object} Expected
 * @property {(target: Element) => boolean} accepts
 * @property {'waiting' | 'delivered' | 'missed'} state
 */

const guard = {
  /** @type {Expected | undefined} */
  expected: undefined,
  /** The rest of a swallowed click or key press is swallowed too. */
  swallowing: false,
  /** A person has control, and all input is theirs. */
  open: false,
  /** @type {WeakRef<Element> | undefined} */
  lastClicked: undefined,
};

const OPENING_EVENTS = ['pointerdown', 'keydown', 'beforeinput'];
const FOLLOWING_EVENTS = ['mousedown', 'pointerup', 'mouseup', 'click', 'auxclick', 'dblclick', 'contextmenu', 'keypress', 'keyup'];

/** @param {Event} event */
function guardEvent(event) {
  if (!event.isTrusted || guard.open) return;
  const { expected } = guard;
  if (OPENING_EVENTS.includes(event.type)) {
    const target = event.composedPath().find((node) => node instanceof Element);
    if (expected?.state === 'waiting') expected.state = target && expected.accepts(target) ? 'delivered' : 'missed';
    guard.swallowing = expected?.state !== 'delivered';
  }
  if (!guard.swallowing) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

function installGuard() {
  for (const type of [...OPENING_EVENTS, ...FOLLOWING_EVENTS]) addEventListener(type, guardEvent, true);
}

/**
 * Lets the next input through if it lands as `accepts` wants.
 * @param {(target: Element) => boolean} accepts
 */
function expectInput(accepts) {
  // document.open() removes every listener.
  installGuard();
  guard.expected = { accepts, state: 'waiting' };
  guard.swallowing = false;
  noteAction();
}

function noteAction() {
  changes.actedAt = performance.now();
  changes.beats = new WeakMap();
  guard.lastClicked = undefined;
}

/**
 * Readies the guard for a click on an element, or on what stands in for it.
 * @param {number} handle
 * @param {number} hitHandle the element that the hit test found, whose risk was judged
 */
function expectPointer(handle, hitHandle) {
  const [element, hit] = [elementOf(handle), elementOf(hitHandle)];
  if (!element || !hit) return false;
  const control = closest(hit, CONTROLS);
  expectInput((target) => (target === hit || encloses(element, target)) && closest(target, CONTROLS) === control);
  guard.lastClicked = new WeakRef(element);
  return true;
}

/**
 * Focuses an element and readies the guard for keys.
 * @param {number} handle
 */
function expectKeys(handle) {
  const element = elementOf(handle);
  if (!element) return false;
  if (!encloses(element, focused()) && (element instanceof HTMLElement || element instanceof SVGElement)) element.focus();
  const whole = element === document.body;
  if (!whole && !encloses(element, focused())) return false;
  expectInput((target) => whole || encloses(element, target));
  return true;
}

/** What has become of the input that the guard expects. */
function inputState() {
  return guard.expected?.state ?? 'delivered';
}

/** Closes the guard once the page has handled the input, and says what became of it. */
async function afterInput() {
  const state = inputState();
  guard.expected = undefined;
  guard.swallowing = false;
  await nextTask();
  return state;
}

installGuard();
expose({ expectPointer, expectKeys, inputState, afterInput, noteAction });
