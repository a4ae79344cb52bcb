// Watching a person work. The record files are loaded only while recording, and speak to Go through
// a function that exists in this world alone. Any event that a page can cause by itself is ignored.

/** @typedef {{id: string, ways: object, finds: {own: Level, scope?: Level, nth?: number}[]}} Named */

const recorder = {
  /** Tells this document's elements from those of the one before. */
  prefix: crypto.getRandomValues(new Uint32Array(2)).join('-'),
  /** @type {{element: Element, named: Named, x: number, y: number, box?: DOMRect, reported: boolean} | undefined} */
  pressed: undefined,
  /** @type {{element: Element, named: Named, value: string} | undefined} */
  focus: undefined,
  /** @type {Element | undefined} The field that the person is typing in. A page's execCommand sends no beforeinput. */
  typing: undefined,
  /** @type {Element | undefined} The box that the person is ticking. A page's click() sends a trusted change too. */
  ticking: undefined,
  /** @type {WeakSet<Element>} A field stays a password when its page reveals it. */
  passwords: new WeakSet(),
};

/** How many pixels a pointer may move during a click. */
const SLIP = 12;
const TICKED = 'input:is([type=checkbox i], [type=radio i])';
const ACTIVATED = 'a[href], button, summary, input:is([type=submit i], [type=button i], [type=reset i], [type=image i])';

/** @param {Record<string, unknown>} message */
function tell(message) {
  Reflect.get(globalThis, 'roteRecord')(JSON.stringify(message));
}

/**
 * The ways to name an element, and which of them find it. Go ranks them later, when the page may have gone.
 * @param {Element} element
 * @returns {Named}
 */
function nameNow(element) {
  watch();
  forget();
  const handle = handleOf(element);
  const ways = waysToName(handle) ?? { own: [], scopes: [] };
  const scopes = ways.scopes.flatMap(({ locator, texts }) => texts?.slice(0, 4).map((hasText) => ({ ...locator, hasText })) ?? [locator]);
  /** @type {(own: Level, scope?: Level) => Named['finds']} */
  const attempt = (own, scope) => {
    const found = firstThatFinds([scope ? [scope, own] : [own]], handle);
    return found ? [{ own, scope, nth: found.nth }] : [];
  };
  const finds = ways.own.flatMap((own) => {
    const alone = attempt(own);
    return alone[0]?.nth === undefined ? alone : [...alone, ...scopes.flatMap((scope) => attempt(own, scope))];
  });
  return { id: `${recorder.prefix}/${handle}`, ways, finds };
}

/** @param {Element} field */
function typedIn(field) {
  return isTextField(field) ? field.value : field instanceof HTMLElement && field.isContentEditable ? field.innerText.replace(/\n$/, '') : '';
}

/**
 * Names an element once for as long as the keys go to it, and before they change it.
 * @param {Element} element
 */
function focusOn(element) {
  if (element.matches('[type=password i], [autocomplete$=password i]')) recorder.passwords.add(element);
  if (recorder.focus?.element !== element) recorder.focus = { element, named: nameNow(element), value: typedIn(element) };
  return recorder.focus;
}

/** @param {Element} field */
function tellFill(field) {
  const focus = focusOn(field);
  focus.value = typedIn(field);
  tell({ action: 'fill', named: focus.named, value: focus.value, password: recorder.passwords.has(field) });
}

/** @param {KeyboardEvent | MouseEvent} event */
function heldKeys({ altKey, ctrlKey, metaKey, shiftKey }) {
  return [altKey && 'Alt', (ctrlKey || metaKey) && 'ControlOrMeta', shiftKey && 'Shift'].filter(Boolean);
}

/**
 * What a person means by pointing at something: the control around it, and not the icon inside.
 * @param {Element} hit
 */
function meantBy(hit) {
  const control = closest(hit, `${CONTROLS}, label, [contenteditable]:not([contenteditable=false])`) ?? hit.closest('svg') ?? hit;
  return (control instanceof HTMLLabelElement && control.control) || control;
}

/**
 * A click is told as the button goes down, since a page may act on that and never see the rest.
 * @param {PointerEvent} event
 * @param {Element} hit
 */
function onPress(event, hit) {
  const element = meantBy(hit);
  const onScrollbar = hit.clientWidth > 0 && scrolls(hit) && (event.offsetX > hit.clientWidth || event.offsetY > hit.clientHeight);
  recorder.pressed = recorder.focus = recorder.ticking = undefined;
  if (onScrollbar || hit === document.documentElement || event.button > 2 || isDisabled(element)) return;
  const { named } = focusOn(element);
  const reported = event.button !== 2 && !element.matches(`${TICKED}, select, input:is([type=file i], [type=range i], [type=color i])`);
  recorder.pressed = { element, named, x: event.clientX, y: event.clientY, box: element.getBoundingClientRect(), reported };
  if (element.matches(TICKED)) recorder.ticking = element;
  if (!reported) return;
  if (element.matches('[role=checkbox], [role=switch]') && checkedState(element) !== undefined) tell({ action: checkedState(element) ? 'uncheck' : 'check', named });
  else tell({ action: 'click', named, button: event.button ? 'middle' : '', modifiers: heldKeys(event) });
}

/** @param {MouseEvent} event */
function onRelease(event) {
  const { pressed } = recorder;
  if (!pressed?.reported || Math.hypot(event.clientX - pressed.x, event.clientY - pressed.y) < SLIP) return;
  const under = document.elementsFromPoint(event.clientX, event.clientY);
  const other = under.find((one) => !encloses(pressed.element, one));
  const selecting = event.type !== 'drop' && getSelection()?.isCollapsed === false;
  // A hand that slips still clicks. What is dragged either moves with the pointer or is left behind.
  const { x, y } = pressed.element.getBoundingClientRect();
  const stayed = under.some((one) => encloses(pressed.element, one)) && Math.hypot(x - (pressed.box?.x ?? x), y - (pressed.box?.y ?? y)) < SLIP;
  pressed.reported = false;
  if (event.type !== 'drop' && (stayed || isEditable(pressed.element))) return;
  tell({ kind: 'unclick', named: pressed.named });
  if (other && !selecting) tell({ action: 'drag', named: pressed.named, toNamed: nameNow(other) });
}

/**
 * @param {KeyboardEvent} event
 * @param {Element} target
 */
function onKey(event, target) {
  const { key } = event;
  if (event.isComposing || /^(Shift|Control|Alt|AltGraph|Meta|CapsLock|Dead|Process|Unidentified)$/.test(key)) return;
  const { named } = focusOn(target);
  const held = heldKeys(event);
  const command = (event.ctrlKey || event.metaKey) && !event.getModifierState('AltGraph');
  const press = () => tell({ action: 'press', named: target === document.body ? undefined : named, value: [...held, key === ' ' ? 'Space' : key].join('+') });
  recorder.pressed = undefined;
  if (target.matches(TICKED) && (key === ' ' || key.startsWith('Arrow'))) {
    recorder.ticking = target;
  } else if (isEditable(target) && (/^(Backspace|Delete)$/.test(key) || (command ? /^[acvxyz]$/i.test(key) : [...key].length === 1))) {
    recorder.typing = target;
  } else if (!held.length && target.matches(ACTIVATED) && (key === 'Enter' || (key === ' ' && !target.matches('a')))) {
    recorder.pressed = { element: target, named, x: 0, y: 0, reported: false };
    tell({ action: 'click', named });
  } else if (target.matches('select, input[type=file i]')) {
    // What is chosen there is told as it changes.
  } else if (key === 'Escape' || (key === 'Enter' && (target instanceof HTMLInputElement || !isEditable(target)))) {
    press();
  } else if (/^Arrow(Up|Down)$/.test(key) && target.matches('[role=combobox], [aria-autocomplete]')) {
    press();
  } else {
    // Any other key only moves the caret, the focus or the view, unless the page takes it for itself.
    setTimeout(() => event.defaultPrevented && press());
  }
}

/**
 * @param {Event} _
 * @param {Element} target
 */
function onInput(_, target) {
  const { pressed, ticking } = recorder;
  if (target instanceof HTMLSelectElement) {
    const labels = Array.from(target.selectedOptions, (option) => collapse(option.label) || option.value);
    tell({ action: 'select', named: focusOn(target).named, ...(labels.length === 1 ? { value: labels[0] } : { values: labels }) });
  } else if (target instanceof HTMLInputElement && target.matches(TICKED)) {
    const sameGroup = target.type === 'radio' && ticking?.getAttribute('name') === target.name;
    if (ticking === target || sameGroup) tell({ action: target.checked ? 'check' : 'uncheck', named: focusOn(target).named });
    recorder.ticking = undefined;
  } else if (target instanceof HTMLInputElement && target.files?.length) {
    // The button that opened the chooser stands for a hidden input.
    const named = pressed && !isVisible(target) && pressed.element !== target ? pressed.named : nameNow(target);
    tell({ action: 'upload', named, values: Array.from(target.files, (file) => file.name) });
  } else if (recorder.typing === target || (target instanceof HTMLInputElement && PICKED.test(target.type))) {
    tellFill(target);
  }
}

/**
 * A mask or an editor may take the key and write the value itself, with no input event.
 * @param {Event} _
 * @param {Element} target
 */
function onKeyUp(_, target) {
  if (recorder.typing === target && recorder.focus?.element === target && typedIn(target) !== recorder.focus.value) tellFill(target);
  recorder.typing = undefined;
}

/** @type {Record<string, (event: any, target: Element) => void>} */
const RECORDED_EVENTS = {
  pointerdown: onPress,
  pointerup: onRelease,
  drop: onRelease,
  dblclick: () => recorder.pressed?.reported && tell({ kind: 'double', named: recorder.pressed.named }),
  contextmenu: (event) => {
    const named = recorder.pressed?.named;
    setTimeout(() => named && event.defaultPrevented && tell({ action: 'click', named, button: 'right' }));
  },
  keydown: (event, target) => {
    recorder.typing = undefined;
    onKey(event, target);
  },
  keyup: onKeyUp,
  beforeinput: (_, target) => {
    focusOn(target);
    recorder.typing = target;
  },
  input: onInput,
  // Go names the frames around this document ahead of a click, which may take them away.
  pointerover: (event) => window !== top && !event.relatedTarget && tell({ kind: 'enter' }),
};

/** @param {Event} event */
function recordEvent(event) {
  const target = event.composedPath().find((node) => node instanceof Element);
  if (!event.isTrusted || !target) return;
  forget();
  if (!takenByBar(event, target)) RECORDED_EVENTS[event.type]?.(event, target);
}

/**
 * The events of a file input that is in no document do not reach the window.
 * @param {Element} input
 */
function watchChooser(input) {
  if (!input.isConnected) input.addEventListener('input', recordEvent);
}

/** Go calls this once all the files have loaded. */
function startRecording() {
  const guarded = [...OPENING_EVENTS, ...FOLLOWING_EVENTS];
  for (const type of guarded) removeEventListener(type, guardEvent, true);
  for (const type of new Set([...guarded, ...Object.keys(RECORDED_EVENTS)])) addEventListener(type, recordEvent, true);
  Object.assign(Reflect.get(globalThis, 'rote'), { nameNow, setAsserting, watchChooser });
  if (window !== top) return;
  navigation.addEventListener('navigate', (event) => {
    if (event.isTrusted && event.navigationType === 'traverse' && !event.userInitiated) tell({ kind: 'pageMoved' });
  });
  addEventListener('DOMContentLoaded', showBar);
  if (document.readyState !== 'loading') showBar();
}
