// Text fields and file inputs: which element holds the value, and what a person would click.

const TYPED = /^(text|search|email|url|tel|password|number)$/;
/** Inputs that Chrome draws as pickers, which take no typed text. */
const PICKED = /^(date|time|datetime-local|month|week|color|range)$/;
/** An input that may hold one part of a longer number. */
const PART = '[maxlength="2"], [maxlength="3"], [maxlength="4"], [maxlength="5"]';
const TEXT_FIELDS = 'input, textarea, [contenteditable]:not([contenteditable=false])';

/**
 * @param {Element | null | undefined} element
 * @returns {element is HTMLInputElement | HTMLTextAreaElement}
 */
function isTextField(element) {
  return element instanceof HTMLTextAreaElement || (element instanceof HTMLInputElement && (TYPED.test(element.type) || PICKED.test(element.type)));
}

/** @param {Element | null | undefined} element */
function isEditable(element) {
  if (isTextField(element)) return !element.readOnly && !element.disabled;
  return element instanceof HTMLElement && element.isContentEditable && !(element instanceof HTMLInputElement);
}

/**
 * The control that a match stands for: its label's, the match itself, or the only one inside it.
 * @param {Element} element
 * @param {string} selector
 * @param {(element: Element) => boolean} fits
 */
function controlFor(element, selector, fits) {
  if (fits(element)) return element;
  const label = closest(element, 'label');
  if (label instanceof HTMLLabelElement && label.control && fits(label.control)) return label.control;
  const [inner, another] = queryAll(element, selector).filter(fits);
  return inner && !another ? inner : element;
}

/** @param {Element} element */
function fillControl(element) {
  const editor = element instanceof HTMLElement && element.isContentEditable && closest(element, '[contenteditable]');
  return editor || controlFor(element, TEXT_FIELDS, (one) => (isTextField(one) || isEditable(one)) && isVisible(one));
}

/** @param {Element} element */
function keyControl(element) {
  return element.matches(`${CONTROLS}, [tabindex], body`) ? element : (closest(element, CONTROLS) ?? fillControl(element));
}

/**
 * The box that a widget draws around its control: the furthest near ancestor with no other control in it.
 * @param {Element} control
 */
function widgetOf(control) {
  let widget = control;
  for (let up = 0, at = parentOf(control); at && up < 4 && !at.matches('body, form, fieldset, main, tr'); up++, at = parentOf(at)) {
    const others = queryAll(at, 'input:not([type=hidden]), select, textarea, [role=combobox]').filter(
      (other) => !encloses(control, other) && !encloses(other, control) && isVisible(other) && !isHiddenFromRoles(other),
    );
    if (others.length > (isVisible(control) && !isHiddenFromRoles(control) ? 0 : 1)) break;
    widget = at;
  }
  return widget;
}

/**
 * Whether what lies over a field is its own floating label or placeholder.
 * @param {Element} field
 * @param {Element} hit
 */
function decorates(field, hit) {
  const [own, other] = [field.getBoundingClientRect(), hit.getBoundingClientRect()];
  const control = closest(hit, CONTROLS);
  return other.height < Math.max(own.height * 3, 80) && encloses(widgetOf(field), hit) && (!control || encloses(control, field));
}

/**
 * @param {Element} field
 * @param {boolean} keys
 */
function aimAtField(field, keys) {
  if (field === document.body) return Promise.resolve(undefined);
  return aimAt(field, { keys, accepts: (hit) => receivesClick(field, hit) || decorates(field, hit) });
}

/**
 * The control that is about to be worked, and where the focus was.
 * @type {{handle: number, likeness: string, focus: Element | null} | undefined}
 */
let worked;

/** @param {Element} control */
function likenessOf(control) {
  return JSON.stringify([control.localName, control.getAttribute('type'), control.getAttribute('name'), once(nameOf, control), identity(control)]);
}

/**
 * The control that was worked, or the one that the page drew in its place.
 * @param {number} handle
 */
function controlOrHeir(handle) {
  const control = elementOf(handle);
  if (control || worked?.handle !== handle) return control;
  const [heir, another] = queryAll(document, `${TEXT_FIELDS}, [aria-checked]`).filter((one) => isFresh(one) && likenessOf(one) === worked?.likeness);
  return another ? undefined : heir;
}

/**
 * What Go needs to know of a control to choose how to work it.
 * @param {Element} element
 * @param {Need} need
 */
function fieldOf(element, need) {
  if (need === 'check' || need === 'fill') worked = { handle: handleOf(element), likeness: likenessOf(element), focus: focused() };
  if (need === 'check') return { kind: checkedState(element) === undefined ? 'other' : 'toggle', checked: checkedState(element), mixed: isMixed(element) };
  if (need === 'select') return { kind: element instanceof HTMLSelectElement && selectHandle(element) === element ? 'native' : 'other' };
  if (need === 'upload') return { kind: isFileInput(element) ? 'native' : 'other' };
  if (need !== 'fill') return undefined;
  const boxes = codeBoxes(element).map((box) => ({ handle: handleOf(box), size: Math.max(Number(box.getAttribute('maxlength')), 1) }));
  if (boxes.length) return { kind: 'boxes', boxes };
  if (!isEditable(element)) return { kind: 'other' };
  if (!isTextField(element)) return { kind: 'editor' };
  return { kind: PICKED.test(element.type) ? 'picker' : 'text', maxLength: Math.max(element.maxLength, 0) };
}

/**
 * The boxes of a code or a number that is split over several, given their group or the first of them.
 * @param {Element} element
 */
function codeBoxes(element) {
  /** @type {(scope: Element) => Element[]} */
  const inputsIn = (scope) => queryAll(scope, 'input').filter((input) => isTextField(input) && isVisible(input));
  /** @type {(input: Element) => boolean} */
  const small = (input) => input.matches('[maxlength="1"], [size="1"]') || input.getBoundingClientRect().width < 72;
  if (!isTextField(element)) {
    const boxes = isEditable(element) ? [] : inputsIn(element);
    return boxes.length > 1 && boxes.every((box) => small(box) || box.matches(PART)) ? boxes : [];
  }
  const single = small(element) && element.matches('[maxlength="1"], [size="1"], [autocomplete=one-time-code]');
  if (!single && !element.matches(PART)) return [];
  // Short fields that each have a label, such as a state and a postcode, are not parts of one value.
  /** @type {(input: Element) => boolean} */
  const belongs = single ? small : (input) => input === element || (input.matches(PART) && !labelsOf(input).length);
  let levels = 0;
  const group = closest(parentOf(element), (at) => levels++ < (single ? 4 : 2) && inputsIn(at).filter(belongs).length > (single ? 3 : 1));
  const boxes = group ? inputsIn(group).filter(belongs) : [];
  return boxes[0] === element ? boxes : [];
}

/**
 * Whether a field has no text.
 * @param {number} handle
 */
function isBlank(handle) {
  const field = elementOf(handle);
  return !field || !valueOf(field);
}

/**
 * The value that a field or an editor holds.
 * @param {Element} element
 */
function valueOf(element) {
  if (isTextField(element) || element instanceof HTMLSelectElement || element instanceof HTMLInputElement) return element.value;
  if (!(element instanceof HTMLElement)) return element.textContent ?? '';
  // An empty editor may hold its placeholder, and marks with no width for the caret to stand on.
  const inert = element.isContentEditable && element.querySelector('[contenteditable=false]');
  if (inert && !shownText(element, (inner) => inner.matches('[contenteditable=false]'))) return '';
  return element.innerText.replace(/[\ufeff\u200b]/g, '');
}

/**
 * Reads controls back, after the short timers that the action set. One that has left the page gives null.
 * @param {number[]} handles
 * @param {number} horizon
 * @param {boolean} [straightAfter] the tasks that the input queued have yet to run
 */
async function readBack(handles, horizon, straightAfter) {
  if (straightAfter) await nextTask();
  await timersDone(horizon);
  return handles.map(controlOrHeir).map((element) => (element ? { value: valueOf(element), checked: checkedState(element), mixed: isMixed(element) } : null));
}

/**
 * Tells the page that a control's value was set, as Chrome does when a person uses its picker.
 * @param {Element} element
 */
function announce(element) {
  element.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  element.dispatchEvent(new Event('change', { bubbles: true }));
}

/**
 * @param {number} handle
 * @param {string} value
 */
function setPicker(handle, value) {
  const input = elementOf(handle);
  if (!isTextField(input)) return false;
  noteAction();
  input.focus();
  input.value = value;
  announce(input);
  return true;
}

/** @param {Element} element */
function isFileInput(element) {
  return element instanceof HTMLInputElement && element.type === 'file';
}

/** @param {Element} element */
function uploadControl(element) {
  return controlFor(element, 'input', isFileInput);
}

/** @param {Element} element */
async function aimAtUpload(element) {
  return isFileInput(element) ? undefined : aimAt(element, {});
}

expose({ isBlank, readBack, setPicker });
