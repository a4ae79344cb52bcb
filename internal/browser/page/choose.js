// Choosing in a drop-down that is not native, as a person does. This file watches the widget and
// says what there is to do next; Go sends the input.

/**
 * @typedef {object} Choosing
 * @property {Element} control
 * @property {Element} face
 * @property {HTMLSelectElement | undefined} native
 * @property {boolean} standing the list is always open
 * @property {Set<Element>} before what showed before the list opened
 * @property {number} edge the height of the face then
 * @property {boolean} vanished something that showed then has gone
 * @property {Set<string>} offered
 * @property {WeakSet<Element>} rewound the lists that have been scrolled from their top
 * @property {string} value
 * @property {string[]} showed what the face showed before this value was sought
 * @property {string} typed
 * @property {Set<string>} confirmed the values that the face has been seen to show
 * @property {{row: Element, texts: string[], rivals: string[], marked: boolean, echoes: number}} [picked]
 */

/** @type {Choosing} */
let choosing;

/**
 * Notes the page as it is before the list opens.
 * @param {number} handle
 */
function beginChoosing(handle) {
  const control = elementOf(handle);
  if (!control) return null;
  const [face, native, standing] = [faceOf(control), nativeBehind(control), isStandingList(control)];
  skipTransitions();
  const before = seenIn(document.body);
  const edge = face.getBoundingClientRect().height;
  choosing = { control, face, native, standing, before, edge, vanished: false, offered: new Set(), rewound: new WeakSet(), value: '', showed: [], typed: '', confirmed: new Set() };
  return { single: native?.multiple === false };
}

/** The control, and the parts of its face that may speak for it. */
function speakers() {
  return [choosing.control, choosing.face, ...queryAll(choosing.face, `${OPENERS}, [aria-controls], [aria-owns]`)];
}

/** Whether the widget says that it is open, if it says. */
function saysOpen() {
  const states = speakers().flatMap((one) => one.getAttribute('aria-expanded') ?? []);
  return states.length ? states.includes('true') : undefined;
}

/**
 * The boxes that may hold the options: those that the control names, and whatever has appeared.
 * @param {boolean} [anywhere] takes in what appeared far from the control, in the flow of the page
 */
function openLists(anywhere) {
  const { control, face, standing, before, edge } = choosing;
  if (standing) return [control];
  skipTransitions();
  const seen = seenIn(document.body);
  for (const element of before) if (!seen.has(element) && before.delete(element) && !encloses(face, element)) choosing.vanished = true;
  const own = face.getBoundingClientRect();
  /** @type {(element: Element) => boolean} */
  const isList = (element) => {
    const box = element.getBoundingClientRect();
    if (encloses(element, control)) return false;
    if (encloses(face, element)) return box.bottom > own.bottom + 4 || box.top < own.top - 24 || (box.top > own.top + edge - 4 && phrasesOf(element).length > 1);
    const near = box.top < own.bottom + 120 && box.bottom > own.top - 120;
    return anywhere || near || Boolean(closest(element, (at) => isFloating(at) && !encloses(at, control)) ?? element.querySelector(OPTION_ROLES) ?? closest(element, OPTION_ROLES));
  };
  // A virtual list may name an empty list box that it keeps for screen readers, beside its rows.
  const named = saysOpen() === false ? [] : speakers().flatMap(ownedBy).flatMap((list) => (isRendered(list) && closest(list, (at) => seen.has(at))) || []);
  /** @type {Set<Element>} */
  const fresh = new Set();
  /** @type {Element[]} */
  const appeared = [];
  for (const element of seen) {
    if (before.has(element)) continue;
    if (!closest(parentOf(element), (at) => fresh.has(at))) appeared.push(element);
    fresh.add(element);
  }
  const lists = [...named.filter((list) => !encloses(list, control) && (!before.has(list) || saysOpen() || list.matches('[role=listbox]'))), ...appeared.filter(isList)];
  // A list that an earlier step opened has not appeared, but it floats at the control's edge.
  if (lists.length || !saysOpen()) return lists;
  return Array.from(seen).filter((one) => one.matches('[role=listbox], [role=menu]') && closest(one, (at) => isFloating(at) && !encloses(at, control)));
}

/**
 * Starts on a value. Says whether it is chosen already, and whether the list is open.
 * @param {string} value
 */
function seekValue(value) {
  const [option, another] = choosing.native ? nativeOptions(choosing.native, value) : [];
  const lists = openLists();
  Object.assign(choosing, { value: option && !another ? collapse(option.label) : value, showed: shownChoice(lists), picked: undefined, vanished: false, rewound: new WeakSet() });
  choosing.showed.push(typedChoice());
  if (showsWhole(choosing.showed.slice(0, -1), choosing.value)) choosing.confirmed.add(choosing.value);
  const input = faceInput();
  const chosen = input && typedInto.has(input) ? choosing.showed.slice(0, -1) : choosing.showed;
  // Several texts in a box with no roles may be its choices, or be what there is to choose from.
  const plain = !input && !speakers().some((one) => one.matches(`${CONTROLS}, ${OPENERS}`)) && chosen.filter(Boolean).length > 1;
  return {
    text: choosing.value,
    held: !another && (nativeVerdict() ?? (!plain && showsWhole(chosen, choosing.value))),
    open: choosing.standing || (saysOpen() ?? rowsOf(lists).length > 0),
  };
}

/**
 * The box that filters the list.
 * @param {Element[]} lists
 */
function searchBox(lists) {
  const boxes = [choosing.face, ...lists].flatMap((part) => [part, ...queryAll(part, 'input, textarea')]).filter((one) => isEditable(one) && isRendered(one) && isTextField(one) && !PICKED.test(one.type));
  return boxes.find((box) => box === focused()) ?? (new Set(boxes.filter(isVisible)).size === 1 ? boxes.find(isVisible) : undefined);
}

/** For how many milliseconds the page has had nothing under way. */
function quietFor() {
  return timersDue(1200) >= 0 ? 0 : performance.now() - Math.max(changes.structureAt, changes.actedAt);
}

/**
 * Looks for the value's option, and scrolls for it if there is no search to try first.
 * @param {boolean} searched
 */
async function findOption(searched) {
  for (const end = performance.now() + 250; ; ) {
    const lists = openLists(quietFor() > 100);
    let rows = rowsOf(lists);
    const search = searchBox(lists);
    const scroller = rows.length ? scrollerOf(rows[rows.length >> 1] ?? choosing.control) : undefined;
    const scrolls = scroller && (choosing.standing || !encloses(scroller, choosing.control)) && (!search || (searched && quietFor() > 40));
    let moved = false;
    for (;;) {
      for (const row of rows.slice(0, 12)) if (choosing.offered.size < 200) choosing.offered.add(bounded(rowText(row)));
      if (rowsNamed(rows, choosing.value).length || !scrolls || performance.now() > end) break;
      const rewinds = !choosing.rewound.has(scroller) && scroller.scrollTop > 0;
      choosing.rewound.add(scroller);
      if (!(moved = await scrollOn(scroller, rewinds ? 0 : undefined))) break;
      rows = rowsOf([scroller]);
    }
    const [row, another] = rowsNamed(rows, choosing.value);
    const options = Array.from(choosing.offered).slice(0, 12);
    if (rows.length && nativeVerdict() === undefined && showsWhole(choosing.showed.slice(0, -1), choosing.value) && showsWhole(shownChoice(lists), choosing.value)) return { held: true };
    if (!row) {
      const busy = moved || lists.some((list) => closest(list, '[aria-busy="true" i]'));
      const expanded = saysOpen();
      return { problem: 'missing', options, moved, quiet: busy ? 0 : quietFor(), open: rows.length > 0, opening: expanded && !lists.length, closed: choosing.vanished && !expanded, search: search && handleOf(search) };
    }
    if (another) return { problem: 'several', quiet: quietFor() };
    if (isChosen(row, rows)) return { held: true };
    if (isRowDisabled(row)) return { problem: 'disabled', quiet: quietFor() };
    const place = row.getBoundingClientRect();
    if (scroller && hitTest(row, {}).obstacle) row.scrollIntoView({ block: 'nearest', behavior: 'instant' });
    if (sameBox(place, row.getBoundingClientRect()) || performance.now() > end) {
      const texts = [choosing.value, rowText(row), ...phrasesOf(row).slice(0, 1)];
      const rivals = [...choosing.offered, ...rows.map((other) => other.textContent ?? '')];
      choosing.picked = { row, texts, rivals, marked: rowMarked(row), echoes: echoes(lists) };
      if (search) typedInto.delete(search);
      return { option: handleOf(row) };
    }
    // A virtual list gives its rows other content as it scrolls.
    await nextFrame();
  }
}

/** @param {string} text */
function noteSearch(text) {
  Object.assign(choosing, { typed: text, rewound: new WeakSet() });
}

/** Whether the list is still open over the page, and the ways there are to close it. */
function listLeft() {
  const { control, face, standing } = choosing;
  if (standing || !face.isConnected || saysOpen() === false) return {};
  const lists = openLists();
  if (!rowsOf(lists).some((row) => closest(row, (at) => isFloating(at) && !encloses(at, control)))) return {};
  const active = focused() ?? document.body;
  // In a dialog, an Escape that the list does not take closes the dialog.
  const dialog = closest(face, 'dialog, [role=dialog], [role=alertdialog], [aria-modal]');
  const modal = Boolean(hitTest(face, {}).obstacle) && lists.some((list) => encloses(list, active));
  let blank;
  for (let at = parentOf(face); at && !blank; at = at === dialog ? null : parentOf(at)) {
    const inert = !closest(at, `${CONTROLS}, ${OPENERS}, label, [onclick]`) && styleOf(at).cursor !== 'pointer';
    const aim = inert ? hitTest(at, { accepts: (hit) => hit === at }) : undefined;
    if (aim && aim.obstacle === undefined) blank = { handle: handleOf(at), hit: handleOf(at), point: aim.point };
  }
  return { open: true, sure: saysOpen(), quiet: quietFor(), keys: !dialog || modal ? handleOf(active) : 0, blank };
}

/** Takes the focus from a search box, which closes most lists that have one. */
function leaveList() {
  const active = focused();
  if (!isTextField(active)) return false;
  noteAction();
  active.blur();
  return true;
}

expose({ beginChoosing, seekValue, findOption, noteSearch, listLeft, leaveList });
