// One try at finding a step's element and checking that it is ready for the step's action.

/** @typedef {'look' | 'click' | 'hover' | 'drop' | 'keys' | 'fill' | 'check' | 'select' | 'upload'} Need */

/**
 * What each action needs of its element.
 * @typedef {object} Needs
 * @property {(element: Element) => Element} [control] the element that holds the value, given the match
 * @property {(element: Element) => boolean} [usable] takes a match that is hidden
 * @property {boolean} [enabled]
 * @property {(element: Element, position?: Point) => Promise<Aim | undefined>} [aim]
 */

/** @type {Record<Need, Needs>} */
const NEEDS = {
  look: {},
  click: { enabled: true, aim: (element, position) => aimAt(element, { position }) },
  hover: { aim: (element, position) => aimAt(element, { position }) },
  drop: { aim: (element, position) => aimAt(element, { position, keys: true, accepts: () => true }) },
  keys: { enabled: true, control: keyControl, aim: (element) => aimAtField(element, true) },
  fill: { enabled: true, control: fillControl, aim: (element) => aimAtField(element, isEditable(element)) },
  check: { enabled: true, control: checkControl, usable: (element) => Boolean(checkHandle(element)), aim: aimAtCheck },
  select: { enabled: true, control: selectControl, usable: (element) => Boolean(selectHandle(element)), aim: aimAtSelect },
  upload: { enabled: true, control: uploadControl, usable: isFileInput, aim: aimAtUpload },
};

/**
 * @param {{path: Level[], need: Need, position?: Point}} query
 */
async function locate({ path, need, position }) {
  const needs = NEEDS[need];
  const { matches, level, frame } = resolve(path, needs.usable);
  const [match] = matches;
  if (!match) {
    searchAgain();
    return { state: 'missing', level };
  }
  // A label and its control, or a widget and the input inside it, are one thing to act on.
  const controls = new Set(frame || !needs.control ? matches : matches.map(needs.control));
  if (controls.size > 1) return { state: 'ambiguous', level, count: controls.size, rivals: matches.slice(0, 4).map(sketch) };
  if (frame) return { state: 'frame', level, handle: handleOf(match) };
  return ready(needs.control?.(match) ?? match, need, position);
}

/**
 * Checks an element that has been found.
 * @param {Element} element
 * @param {Need} need
 * @param {Point} [position]
 */
async function ready(element, need, position) {
  const needs = NEEDS[need];
  if (needs.enabled && isDisabled(element)) return { state: 'blocked', obstacle: 'it is disabled', subject: glimpse(element) };
  const before = identity(element);
  const aim = await needs.aim?.(element, position);
  if (aim?.obstacle !== undefined && aim.cover) leaveFilledField(element, aim.cover);
  if (aim?.obstacle !== undefined) return { state: 'blocked', obstacle: aim.obstacle, cover: aim.cover && sketch(aim.cover), subject: glimpse(element) };
  // Aiming lets the page run, and a virtual list gives its rows other content as it scrolls.
  if (!element.isConnected || identity(element) !== before) return { state: 'blocked', obstacle: 'it keeps changing' };
  return {
    state: 'found',
    handle: handleOf(element),
    hit: aim && handleOf(aim.hit),
    point: aim?.point,
    box: boxOf(element),
    fresh: isFresh(element),
    again: guard.lastClicked?.deref() === element,
    facts: factsOf(element, aim?.hit, need),
    field: fieldOf(element, need),
  };
}

/**
 * The text that tells an element from its likes: that of its row, if it is in one.
 * @param {Element} element
 */
function identity(element) {
  return closest(element, 'tr, li, [role=row], [role=option], [role=listitem]')?.textContent;
}

/**
 * @param {number} handle
 * @param {Need} need
 */
function readyHandle(handle, need) {
  const element = elementOf(handle);
  return element ? ready(element, need) : { state: 'blocked', obstacle: 'it has left the page' };
}

/** The element that a key press with no target goes to. */
function locateFocus() {
  const element = focused() ?? document.body;
  if (!element) return { state: 'missing', level: 0 };
  if (isFrame(element)) return { state: 'frame', level: -1, handle: handleOf(element) };
  return { state: 'found', handle: handleOf(element), fresh: isFresh(element), facts: factsOf(element, undefined, 'keys') };
}

/**
 * A few words that let a person tell which element is meant.
 * @typedef {{kind: string, name: string, near?: string, box?: object}} Sketch
 */

/**
 * @param {Element} element
 * @returns {Sketch}
 */
function sketch(element) {
  const id = element.getAttribute('id');
  const row = closest(parentOf(element), 'tr, li, [role=row], fieldset, dialog, [role=dialog]');
  /** @type {(of: Element) => string} */
  const text = (of) => ((of.textContent ?? '').length > 20000 ? '' : bounded(shownText(of)));
  return {
    kind: roleOf(element) || `<${element.localName}${id ? ` id=${id}` : ''}>`,
    name: bounded(nameOf(element)) || text(element),
    near: row && text(row),
    box: boxOf(element),
  };
}

/**
 * A sketch that is cheap enough for each try of a wait.
 * @param {Element} element
 * @returns {Sketch}
 */
function glimpse(element) {
  return { kind: roleOf(element) || `<${element.localName}>`, name: '', box: boxOf(element) };
}

/** @param {Element} element */
function boxOf(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x, y, width, height };
}

/** @param {number} handle */
function boxOfHandle(handle) {
  const element = elementOf(handle);
  return element && boxOf(element);
}

/**
 * What the page has in place of a target that matches nothing.
 * @param {Level[]} path
 */
function instead(path) {
  const { level, scopes, frame, matches } = resolve(path);
  if (frame && matches[0]) return { state: 'frame', level, handle: handleOf(matches[0]) };
  const wanted = path[level] ?? {};
  /** @type {(like: Level) => Element[]} */
  const search = (like) => pick(scopes, like, isVisible, false);
  const hidden = pick(scopes, { ...wanted, nth: undefined }, (element) => !isVisible(element), true).length;
  let similar = search({ ...wanted, nth: undefined });
  if (!similar.length && wanted.hasText) similar = search({ ...wanted, nth: undefined, hasText: undefined });
  if (!similar.length && wanted.text) similar = search({ text: wanted.text, match: 'contains' });
  if (!similar.length && wanted.role) similar = search({ role: wanted.role });
  if (!similar.length && (wanted.label || wanted.placeholder)) similar = search({ css: 'input, select, textarea' });
  const [heading] = queryAll(document, 'h1, h2, [role=heading]').filter(isVisible);
  return {
    state: 'missing',
    level,
    hidden,
    count: similar.length,
    rivals: similar.slice(0, 6).map(sketch),
    alerts: queryAll(document, '[role=alert]').filter(isVisible).slice(0, 2).map((alert) => bounded(shownText(alert))),
    heading: bounded(heading ? shownText(heading) : document.title || (document.body?.innerText ?? '')),
    frames: queryAll(document, 'iframe, frame').filter(isVisible).length,
  };
}

expose({ locate, readyHandle, locateFocus, instead, boxOfHandle });
