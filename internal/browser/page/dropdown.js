// The parts of a drop-down that a page draws itself: its control, the box that shows its choice,
// and the native select that it may stand in for.

const OPENERS = '[aria-haspopup]:not([aria-haspopup=false]), [aria-expanded]';

/**
 * The one control for any part of a drop-down, so that several parts with one label are one match.
 * @param {Element} element
 * @returns {Element}
 */
function selectControl(element) {
  const labelled = closest(element, 'label');
  // A label may name a drawn control, which HTML does not count as its own.
  const named = labelled instanceof HTMLLabelElement && (labelled.control ?? referred(labelled, 'for')[0]);
  if (named && !encloses(named, element) && !closest(element, `${CONTROLS}, ${OPENERS}`)) return selectControl(named);
  if (element instanceof HTMLSelectElement) {
    const drawn = selectHandle(element);
    return (drawn && drawn !== element && !element.disabled && comboboxAt(drawn)) || element;
  }
  if (element.matches('[role=listbox][id]')) {
    const owner = queryAll(document, '[role=combobox], [aria-haspopup]').find((one) => ownedBy(one).includes(element) && isVisible(one));
    if (owner) return comboboxAt(owner) ?? owner;
  }
  if (isStandingList(element)) return element;
  const [native, another] = queryAll(element, 'select').filter((one) => selectHandle(one) === one);
  if (native && !another) return native;
  const combobox = comboboxAt(element) ?? (element.matches(`${CONTROLS}, ${OPENERS}`) ? undefined : comboboxAt(faceOf(element)));
  if (combobox || element.matches(`${CONTROLS}, ${OPENERS}`)) return combobox ?? element;
  const inner = queryAll(element, `${OPENERS}, input, button`).filter(isVisible);
  return inner.length === 1 && inner[0] && !drawsFrame(element) ? inner[0] : element;
}

/**
 * The outermost combobox around an element, or the only one inside it.
 * @param {Element} element
 * @returns {Element | undefined}
 */
function comboboxAt(element) {
  const around = closest(element, '[role=combobox]');
  if (around) return closest(parentOf(around), '[role=combobox]') ?? around;
  const [first, ...rest] = queryAll(element, '[role=combobox]').filter(isVisible);
  return first && rest.every((other) => encloses(first, other)) ? first : undefined;
}

/** @param {Element} element */
function ownedBy(element) {
  return [...referred(element, 'aria-controls'), ...referred(element, 'aria-owns')];
}

/**
 * Whether a control is a list that is always open, such as a list box or a group of radio buttons.
 * @param {Element} control
 */
function isStandingList(control) {
  if (control.matches(`${OPENERS}, ${CONTROLS}`) || queryAll(control, '[role=combobox], [aria-haspopup]').length) return false;
  const seen = Array.from(seenIn(control));
  const stated = seen.filter((one) => one.matches(OPTION_ROLES) || (one instanceof HTMLLabelElement && checkedState(one.control ?? one) !== undefined));
  // Buttons side by side, with no field among them, are the options themselves.
  const buttons = seen.filter((one) => one.matches('button, a[href]') && LETTER.test(one.textContent ?? '') && parentOf(one) === control);
  const segmented = buttons.length > 1 && !seen.some(isTextField);
  return segmented || stated.length > (control.matches('[role=listbox]') ? 0 : 1);
}

/**
 * What shows of a drop-down. Libraries hide a native one and draw their own around it or beside it.
 * @param {Element} select
 * @returns {Element | undefined}
 */
function selectHandle(select) {
  /** @type {(one: Element | null | undefined) => boolean} */
  const shows = (one) => {
    const box = one?.getBoundingClientRect();
    return Boolean(one && box && isVisible(one) && box.width > 2 && box.height > 2 && box.right + scrollX > 0);
  };
  if (!(select instanceof HTMLSelectElement)) {
    if (isVisible(select)) return select;
    const drawn = select.matches('input') && (closest(parentOf(select), '[role=combobox]') ?? (select.matches('[role=combobox]') && faceOf(select)));
    return drawn && isVisible(drawn) ? drawn : undefined;
  }
  // A transparent one that takes clicks is still the real thing, laid over its drawing.
  const retired = select.hidden || isHiddenFromRoles(select) || (styleOf(select).opacity === '0' && styleOf(select).pointerEvents === 'none');
  if (shows(select) && !retired) return select;
  const parent = parentOf(select);
  const beside = [select.nextElementSibling, select.previousElementSibling].filter(
    (one) => one && !one.matches(`label, select, br, p, h1, h2, h3, h4, a[href^="/"], :is(button, input):not(${OPENERS}, [type=button], [readonly])`),
  );
  const around = parent && widgetOf(select) !== select && parent.getBoundingClientRect().height < 120 ? parent : null;
  return [closest(parent, '[role=combobox], [aria-haspopup]'), ...beside, around, select].find(shows) ?? undefined;
}

/**
 * The hidden native select that a drawn drop-down stands in for.
 * @param {Element} control
 */
function nativeBehind(control) {
  if (control instanceof HTMLSelectElement) return control;
  const near = queryAll(parentOf(widgetOf(control)) ?? control, 'select').filter((select) => {
    const drawn = selectHandle(select);
    return drawn !== undefined && drawn !== select && encloses(drawn, control);
  });
  return near.length === 1 && near[0] instanceof HTMLSelectElement ? near[0] : undefined;
}

/**
 * Whether an element is drawn as a field is: with a border, a shadow, or an outline laid over it.
 * @param {Element} element
 */
function drawsFrame(element) {
  /** @type {(style: CSSStyleDeclaration) => boolean} */
  const edged = (style) => Number.parseFloat(style.borderBottomWidth) > 0 || style.boxShadow !== 'none';
  const { width } = element.getBoundingClientRect();
  const laidOver = Array.from(element.children).some((child) => isFloating(child) && edged(styleOf(child)) && !child.matches('input, ul, [role]') && Math.abs(child.getBoundingClientRect().width - width) < 4 && width > 0);
  return width > 16 && (edged(styleOf(element)) || laidOver || edged(getComputedStyle(element, '::before')));
}

/**
 * The box in which a drop-down shows its choice. Its input is often a sliver beside the text.
 * @param {Element} control
 * @returns {Element}
 */
function faceOf(control) {
  if (control instanceof HTMLSelectElement) return selectHandle(control) ?? control;
  if (!control.matches('input') && control.matches(`${CONTROLS}, ${OPENERS}`)) return control;
  let up = 0;
  for (let at = /** @type {Element | null} */ (control); at && up < 7 && !at.matches('body, form, fieldset, td, dialog'); up++, at = parentOf(at)) {
    const fields = queryAll(at, 'input, select, textarea').filter((field) => field !== control && isVisible(field) && !isHiddenFromRoles(field));
    if (fields.length > (control.matches('input') ? 0 : 1) || at.getBoundingClientRect().height > 200) break;
    if (drawsFrame(at)) return at;
  }
  return control.matches('input') && control.getBoundingClientRect().width < 40 ? widgetOf(control) : control;
}

/** @param {Element} control */
async function aimAtSelect(control) {
  const face = faceOf(control);
  if (face instanceof HTMLSelectElement) return aimAtField(face, true);
  if (isStandingList(control)) return aimAt(control, {});
  // A button or an icon inside the widget may clear it, or remove one of its choices.
  /** @type {(hit: Element) => boolean} */
  const clears = (hit) => {
    const button = closest(hit, 'button, a[href], [role=button]');
    if (!button) return !encloses(hit, control) && hit.localName !== 'slot' && hit.getBoundingClientRect().width < 20 && face.getBoundingClientRect().width > 60;
    return !encloses(button, control) && !encloses(button, face) && !button.matches(OPENERS) && button.getBoundingClientRect().width < face.getBoundingClientRect().width * 0.8;
  };
  const aim = await aimAt(face, { accepts: (hit) => (receivesClick(face, hit) || receivesClick(control, hit) || decorates(control, hit)) && !clears(hit) });
  if (aim.obstacle !== undefined) return aim;
  // The input, or the bare box, is safer still than a tag.
  const input = control.matches('input') ? control : queryAll(face, 'input').find(isVisible);
  const bare = [input && hitTest(input, { accepts: (hit) => hit === input }), hitTest(face, { accepts: (hit) => encloses(face, hit) && encloses(hit, input ?? control) })];
  return bare.find((better) => better && !better.obstacle) ?? aim;
}
