// Checking an assert step's expectations against the page.

/**
 * @typedef {object} Expectation
 * @property {boolean} [visible]
 * @property {string} [text]
 * @property {string} [containsText]
 * @property {string} [value]
 * @property {boolean} [checked]
 * @property {number} [count]
 * @property {string} [title]
 * @property {string} [aria] the outline's tree, as JSON
 */

/**
 * One try. A `differs` state says which expectation failed, and what the page has.
 * @param {{path: Level[], expect: Expectation}} query
 */
function checkExpectation({ path, expect }) {
  /** @type {Element | undefined} */
  let subject;
  /** @type {(field: string, actual: unknown) => object} */
  const differs = (field, actual) => ({ state: 'differs', about: field, actual: bounded(String(actual)), subject: subject && glimpse(subject) });
  const rule = path.at(-1)?.match;
  if (expect.title !== undefined && !textTest(expect.title, '')(document.title)) return differs('title', document.title);
  if (!path.length) return { state: 'found' };

  const readsControl = expect.checked !== undefined || expect.value !== undefined;
  // A body whose content is all positioned has no height, and still shows its text.
  const isBody = expect.containsText === undefined ? undefined : (/** @type {Element} */ one) => one === document.body && one.checkVisibility({ visibilityProperty: true });
  const { matches, level, frame } = resolve(path, readsControl && expect.visible === undefined ? () => true : isBody);
  const [element, another] = matches;
  const ambiguous = () => ({ state: 'ambiguous', level, count: matches.length, rivals: matches.slice(0, 4).map(sketch) });
  if (frame && element) return another ? ambiguous() : { state: 'frame', level, handle: handleOf(element) };
  if (!element) searchAgain();
  if (expect.count !== undefined && matches.length !== expect.count) return differs('count', matches.length);
  subject = element;
  if (expect.visible === false) return element ? differs('visible', true) : { state: 'found' };
  if (!element) return expect.count === 0 ? { state: 'found' } : { state: 'missing', level };
  if (another && expect.count === undefined) return ambiguous();

  for (const one of matches) {
    subject = one;
    if (expect.text !== undefined || expect.containsText !== undefined) {
      const text = shownText(one);
      if (expect.text !== undefined && !textTest(expect.text, '')(text)) return differs('text', text);
      if (expect.containsText !== undefined && !holdsText(text, expect.containsText, rule)) return differs('containsText', text);
    }
    const outline = expect.aria && ariaMismatch(one, JSON.parse(expect.aria));
    if (outline) return differs('aria', outline);
    if (expect.checked !== undefined && checkedState(checkControl(one)) !== expect.checked) {
      return differs('checked', checkedState(checkControl(one)) ?? 'not a checkbox');
    }
    if (expect.value !== undefined) {
      const field = one instanceof HTMLSelectElement ? one : fillControl(one);
      const values = [valueOf(field), ownText(field)];
      if (!values.includes(expect.value)) return differs('value', field.matches('[type=password i]') ? 'another password' : entrusted.has(field) ? 'something else' : values[0]);
    }
  }
  return { state: 'found', fresh: isFresh(element), facts: factsOf(element, undefined, 'look') };
}

/**
 * By default a part must not cut a number in two: "$49" is not in "$490".
 * @param {string} text
 * @param {string} part
 * @param {MatchRule | undefined} rule
 */
function holdsText(text, part, rule) {
  const [all, wanted] = [lower(text), lower(part)];
  for (let at = all.indexOf(wanted); at >= 0 && at <= all.length - wanted.length; at = all.indexOf(wanted, at + 1)) {
    const cutsBefore = /^\d/.test(wanted) && /\d[.,]?$/.test(all.slice(Math.max(at - 2, 0), at));
    const cutsAfter = /\d$/.test(wanted) && /^([.,](?!00\b))?\d/.test(all.slice(at + wanted.length, at + wanted.length + 4));
    if (rule || !(cutsBefore || cutsAfter)) return true;
  }
  return false;
}

expose({ checkExpectation });
