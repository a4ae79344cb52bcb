// Checkboxes, radio buttons and switches: which element holds the state, and what a person would click.

/** @param {Element} element */
function checkControl(element) {
  /** @type {(one: Element) => boolean} */
  const toggles = (one) => checkedState(one) !== undefined;
  const control = controlFor(element, 'input, [aria-checked]', toggles);
  return toggles(control) ? control : (closest(element, toggles) ?? element);
}

/**
 * What shows of a checkbox whose own input may be hidden: the input, its label, or the box drawn for it.
 * @param {Element} input
 */
function checkHandle(input) {
  if (checkedState(input) === undefined) return undefined;
  /** @type {(one: Element) => boolean} */
  const shows = (one) => {
    const { width, height, right, bottom } = one.getBoundingClientRect();
    return isVisible(one) && width > 2 && height > 2 && right + scrollX > 0 && bottom + scrollY > 0;
  };
  const parent = parentOf(input);
  const drawn = parent && widgetOf(input) !== input && parent.getBoundingClientRect().height < 100 ? [parent] : [];
  return [input, ...labelsOf(input), ...drawn].find(shows);
}

/** @param {Element} input */
async function aimAtCheck(input) {
  const handle = checkHandle(input) ?? input;
  /** @type {(hit: Element) => boolean} */
  const accepts = (hit) => {
    // A link in the label, such as to the terms, is not the checkbox.
    const control = closest(hit, CONTROLS);
    if (control && control !== input && !encloses(control, input)) return false;
    const parent = parentOf(input);
    const drawnOver = handle === input && parent !== null && encloses(parent, hit) && hit.getBoundingClientRect().height < 100 && widgetOf(input) !== input;
    return drawnOver || [input, handle, ...labelsOf(input)].some((part) => encloses(part, hit));
  };
  const aim = await aimAt(handle, { accepts });
  if (aim.obstacle !== undefined || handle !== parentOf(input) || handle instanceof HTMLLabelElement) return aim;
  // Most of a wrapper may be blank. The box is a label with no size of its own, or a neighbour of the input.
  const boxes = labelsOf(input).map((label) => hitTest(label, { position: { x: 7, y: 7 }, accepts: (hit) => hit === label }));
  const drawn = input.nextElementSibling ?? input.previousElementSibling;
  return [...boxes, drawn && hitTest(drawn, { accepts: (hit) => encloses(drawn, hit) && accepts(hit) })].find((better) => better && !better.obstacle) ?? aim;
}

/**
 * Whether a box is partly ticked, as one that stands for several is.
 * @param {Element} element
 */
function isMixed(element) {
  return element.matches('input[type=checkbox i]:indeterminate, [aria-checked=mixed i]');
}
