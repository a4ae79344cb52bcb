// Knowing the elements of a loop again, after the page has changed or been loaded anew.

/**
 * One element of a loop, as it was when the loop began.
 * @typedef {object} Pin
 * @property {number} document
 * @property {number} handle
 * @property {string} text its own text
 * @property {string} mark its text, with that of its row
 * @property {string[]} [key] the words that no other element of the loop had
 * @property {number} index
 * @property {number} count
 * @property {number} occurrence its place among its twins, which had the same mark
 * @property {number} twins
 */

/** @param {Element} element */
function markOf(element) {
  const row = closest(element, 'tr, li, article, [role=row], [role=listitem]');
  return bounded(row && row !== element ? `${shownText(element)} ${shownText(row)}` : shownText(element));
}

/** @param {string} text */
function wordsOf(text) {
  return new Set(text.split(' '));
}

/** @param {Level[]} path */
function pinAll(path) {
  const { matches, level, frame } = resolve(path);
  if (frame && matches[0]) return { state: matches[1] ? 'ambiguous' : 'frame', level, count: matches.length, handle: handleOf(matches[0]) };
  const marks = matches.map(markOf);
  const holders = Map.groupBy(marks.flatMap((mark) => Array.from(wordsOf(mark))), (word) => word);
  const twins = Map.groupBy(marks.keys(), (index) => marks[index]);
  const pins = matches.map((element, index) => {
    const mark = marks[index] ?? '';
    const same = twins.get(mark) ?? [];
    const key = Array.from(wordsOf(mark)).filter((word) => matches.length > 1 && holders.get(word)?.length === 1);
    const text = bounded(shownText(element));
    return { document: performance.timeOrigin, handle: handleOf(element), text, mark, key, index, count: matches.length, occurrence: same.indexOf(index), twins: same.length };
  });
  return { state: 'found', pins };
}

/** @param {Pin} pin */
function livePin(pin) {
  return pin.document === performance.timeOrigin ? elementOf(pin.handle) : undefined;
}

/**
 * The element that a pin means now, or none if that is in doubt. A list may give its nodes other
 * content, so even the very element counts only while it reads the same.
 * @param {Pin} pin
 * @param {() => Element[]} search the present matches of the loop's target
 * @returns {Element[]}
 */
function pinned(pin, search) {
  const live = livePin(pin);
  if (live && markOf(live) === pin.mark) return [live];
  const matches = search().filter(isVisible);
  const twins = matches.filter((element) => once(markOf, element) === pin.mark);
  // The twins that are gone are those that the loop has dealt with.
  const twin = !live && twins.length <= pin.twins ? twins[pin.occurrence - (pin.twins - twins.length)] : undefined;
  if (twin || (pin.twins === 1 && twins.length)) return twin ? [twin] : twins;
  const inPlace = matches.length === pin.count ? matches[pin.index] : undefined;
  const { key = [] } = pin;
  if (!key.length) return live && (pin.count === 1 || live === inPlace) ? [live] : [];
  /** @type {(element: Element) => number} */
  const share = (element) => {
    const words = wordsOf([once(markOf, element), ...queryAll(element, 'input, textarea').map(valueOf)].join(' '));
    return key.filter((word) => words.has(word)).length / key.length;
  };
  const likely = inOrder(live ? [live, ...matches] : matches).filter((element) => share(element) >= 0.5);
  const [only, another] = likely;
  return only && !another && (share(only) > 0.5 || only === live || only === inPlace) ? [only] : [];
}

expose({ pinAll });
