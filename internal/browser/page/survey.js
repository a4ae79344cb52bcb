// The elements that could be taken for one another: those near a step's element, or all of a document.

/** @typedef {'controls' | 'texts' | 'lists'} Sort */

const CLICKABLES = `${CONTROLS}, [onclick], [tabindex="0"], [contenteditable=""], [contenteditable=true], [role=treeitem], [role^=menuitem]`;
const MAX_NEIGHBOURHOOD = 5000;
const MAX_SURVEYED = 5000;
const NEIGHBOURS = 8;
const MAX_LOOKALIKES = 10;

/** @param {Element} element */
function isOffered(element) {
  return isVisible(element) || isRedrawn(element) || isFileInput(element);
}

/**
 * @param {Element[]} list
 * @param {number} most
 */
function firstOffered(list, most) {
  let found = 0;
  return list.filter((one) => found < most && isOffered(one) && ++found);
}

/** @param {Element} element */
function bearsText(element) {
  for (let node = element.firstChild; node; node = node.nextSibling) if (node instanceof Text && node.data.trim()) return !UNREAD.has(element.localName);
  return false;
}

/**
 * The elements of a sort in a scope, shown or not.
 * @param {Scope} scope
 * @param {Sort} sort
 */
function ofSort(scope, sort) {
  if (sort === 'controls') return queryAll(scope, CLICKABLES).filter((one) => one !== document.body);
  /** @type {(one: Element) => boolean} */
  const box = (one) => one.matches('[id], [data-testid]') && one.childElementCount > 1;
  return queryAll(scope, '*').filter((one) => one.matches(CLICKABLES) || ((bearsText(one) || box(one)) && !closest(one, `${CONTROLS}, head`) && !namesControl(one)));
}

/**
 * The widest part of the page around an element that is quick to search.
 * @param {Element} element
 * @returns {Element[]}
 */
function neighbourhoodOf(element) {
  let widest = element;
  for (let at = parentOf(element); at && holdsFewer(at, MAX_NEIGHBOURHOOD); at = parentOf(at)) widest = at;
  const boxes = [widest];
  for (let passed = 0; passed < NEIGHBOURS && widest !== document.documentElement; passed++) {
    const [before, after] = [boxes[0]?.previousElementSibling, boxes.at(-1)?.nextElementSibling];
    if (before && holdsFewer(before, 100)) boxes.unshift(before);
    if (after && holdsFewer(after, 100)) boxes.push(after);
  }
  return boxes;
}

/** @param {Element} box */
function controlsIn(box) {
  return ofSort(box, 'controls');
}

/**
 * The words that an element may go by, found more quickly than its name.
 * @param {Element} element
 */
function wordsAbout(element) {
  const captions = [labelsOf(element)[0]?.textContent, ...['aria-label', 'placeholder', 'title'].map((key) => element.getAttribute(key)), ownText(element)];
  const before = element.matches(CLICKABLES) ? '' : element.previousSibling?.textContent?.slice(-MAX_CAPTION);
  return [...captions, holdsFewer(element, 20) ? element.textContent : '', before].join(' ').toLowerCase();
}

/** @param {Element} element */
function traitsInPage(element) {
  return { ...traitsOf(element), furniture: Boolean(closest(element, 'header, footer, nav')) };
}

/**
 * An element with its rivals: its neighbours, and whatever shares a word with it.
 * @param {Element} element
 * @param {boolean} alone takes rivals from the element's row only, since an input or a loop picks the row
 */
function portrait(element, alone) {
  const control = element.matches(CLICKABLES);
  const item = alone ? itemsAround(element)[0] : undefined;
  const boxes = item ? [item] : neighbourhoodOf(element);
  // The steps on one page share most of their rivals.
  const all = boxes.flatMap((box) => [...(box !== item && box.matches(CLICKABLES) ? [box] : []), ...(control ? once(controlsIn, box, untilMutated) : ofSort(box, 'texts'))]);
  const kin = new Set(queryAll(element, '*'));
  closest(element, (one) => !kin.add(one));
  const others = all.filter((one) => !kin.has(one));
  const next = others.findIndex((one) => element.compareDocumentPosition(one) & Node.DOCUMENT_POSITION_FOLLOWING);
  const place = next < 0 ? others.length : next;
  const before = firstOffered(others.slice(Math.max(0, place - NEIGHBOURS * 3), place).reverse(), NEIGHBOURS).reverse();
  const after = firstOffered(others.slice(place, place + NEIGHBOURS * 3), NEIGHBOURS);
  const self = traitsInPage(element);
  const words = lower(`${self.name} ${self.label ?? ''}`).match(/[\p{L}\p{N}]{3,}/gu) ?? [lower(self.name)];
  const shared = others.flatMap((one) => {
    const says = once(wordsAbout, one, untilMutated);
    const count = words.filter((word) => says.includes(word)).length;
    return count ? { one, count, length: says.length } : [];
  });
  const alike = shared.sort((a, b) => b.count - a.count || a.length - b.length).slice(0, MAX_LOOKALIKES * 3);
  const far = firstOffered(alike.map(({ one }) => one), MAX_LOOKALIKES);
  /** @type {(one: Element) => object} */
  const rival = (one) => {
    const traits = once(traitsInPage, one, untilMutated);
    const twin = lower(traits.name) === lower(self.name) || (traits.label && traits.label === self.label);
    return twin ? { ...traits, ...settingOf(one) } : traits;
  };
  return {
    self: { ...self, ...settingOf(element) },
    before: before.map(rival),
    after: after.map(rival),
    far: far.filter((one) => !before.includes(one) && !after.includes(one)).map(rival),
    repeats: roleOf(element) === 'button' || [item?.previousElementSibling, item?.nextElementSibling].some((one) => one && wordFit(shortText(one), self.name)),
    whole: Boolean(item) || boxes[0] === document.documentElement,
    page: pageTraits(),
  };
}

/**
 * @param {{path: Level[], handle: number, need: Need, many: boolean, alone: boolean, bare: boolean}} query
 */
function portray({ path, handle, need, many, alone, bare }) {
  const { matches, level, frame } = handle ? { matches: [elementOf(handle) ?? []].flat(), level: 0, frame: false } : resolve(path, NEEDS[need]?.usable);
  const [match] = matches;
  if (!match) return { state: 'missing', level };
  if (frame) return { state: 'frame', level, handle: handleOf(match) };
  if (many) return { state: 'found', ...listPortrait(matches) };
  const element = standsFor(match, need);
  if (bare) return { state: 'found', self: { ...traitsOf(element), ...settingOf(element) } };
  return { state: 'found', facts: handle ? undefined : factsOf(element, undefined, need), ...portrait(element, alone) };
}

/**
 * The control that a match is a part of, as the words on a button are.
 * @param {Element} match
 * @param {Need} need
 */
function standsFor(match, need) {
  const element = NEEDS[need]?.control?.(match) ?? match;
  const owner = need === 'look' ? undefined : closest(element, `${CONTROLS}, label`);
  return (owner instanceof HTMLLabelElement ? owner.control : owner) ?? element;
}

/**
 * Every element of a sort, in the whole document or in what a path finds.
 * @param {Level[]} path
 * @param {Sort} sort
 */
function survey(path, sort) {
  const { matches, level, frame } = path.length ? resolve(path) : { matches: [document.documentElement], level: 0, frame: false };
  const [match] = matches;
  if (!match) return { state: 'missing', level };
  if (frame || isFrame(match)) return { state: matches[1] ? 'ambiguous' : 'frame', level, handle: handleOf(match) };
  const all = inOrder(matches.flatMap((scope) => (sort === 'lists' ? [] : ofSort(scope, sort))));
  if (sort === 'controls' && holdsFewer(match, MAX_NEIGHBOURHOOD)) {
    all.push(...queryAll(match, 'div, span, li, img, svg, a').filter((one) => !closest(one, CLICKABLES) && looksClickable(one, styleOf(one)) && !one.querySelector(CLICKABLES)));
  }
  if (all.length > MAX_SURVEYED) return { state: 'found', cut: true };
  return {
    state: 'found',
    elements: sort === 'lists' ? matches.flatMap((scope) => listsIn(scope, true)).map(listTraits) : all.filter(isOffered).map(traitsOf),
    frameHandles: matches.flatMap((scope) => queryAll(scope, 'iframe, frame')).filter(isVisible).map(handleOf),
    headings: queryAll(document, HEADINGS).slice(0, 300).filter(isVisible).map(shortText),
    busy: queryAll(document, '[aria-busy=true], [role=progressbar]:not([aria-valuenow]), progress:not([value])').some(isVisible),
    page: pageTraits(),
  };
}

/**
 * What a path matches now, and how many hidden elements it would.
 * @param {Level[]} path
 * @param {Need} need
 */
function matchesNow(path, need) {
  const { matches, level, frame } = resolve(path, NEEDS[need]?.usable);
  if (frame && matches[0]) return { state: matches[1] ? 'ambiguous' : 'frame', level, handle: handleOf(matches[0]) };
  const hidden = matches.length ? 0 : resolve(path, () => true).matches.length;
  return { state: 'found', hidden, handles: Array.from(new Set(matches.map((match) => handleOf(standsFor(match, need))))) };
}

/** @param {number[]} list */
function settingsOf(list) {
  return list.map(elementOf).map((element) => (element ? settingOf(element) : {}));
}

/**
 * @param {number} handle
 * @param {Need} need
 */
function factsOfHandle(handle, need) {
  const element = elementOf(handle);
  return element ? factsOf(element, undefined, need) : {};
}

/**
 * The paths to an element that owe nothing to the value in it.
 * @param {number} handle
 */
function waysToRead(handle) {
  const element = elementOf(handle);
  return element ? placeOfValue(element, { text: once(readingOf, element).replace(/^[^\d:]+:\s*/, '') }).paths : [];
}

expose({ portray, survey, matchesNow, settingsOf, factsOfHandle, waysToRead });
