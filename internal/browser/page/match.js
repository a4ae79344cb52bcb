// Finding the elements that a target means. This is the only place where targets are matched.

/**
 * One level of a target, with its templates expanded.
 * @typedef {object} Level
 * @property {string} [role]
 * @property {string} [name]
 * @property {string} [label]
 * @property {string} [text]
 * @property {string} [placeholder]
 * @property {string} [altText]
 * @property {string} [title]
 * @property {string} [testId]
 * @property {string} [css]
 * @property {string} [xpath]
 * @property {string} [hasText]
 * @property {number} [nth]
 * @property {MatchRule} [match]
 * @property {Pin} [pin] the one match that a loop has come to
 */

/**
 * How far a path of levels got. With `frame`, the rest of the path is inside that iframe.
 * @typedef {object} Resolved
 * @property {Element[]} matches of the last level that was reached
 * @property {number} level
 * @property {Scope[]} scopes where that level was searched
 * @property {boolean} [frame]
 */

/**
 * Follows a path, outermost level first.
 * @param {Level[]} path
 * @param {(element: Element) => boolean} [usable] takes in hidden matches of the last level, where none is visible
 * @param {Scope} [from]
 * @returns {Resolved}
 */
function resolve(path, usable, from = document) {
  /** @type {Scope[]} */
  let scopes = [from];
  for (const [level, one] of path.entries()) {
    const last = level === path.length - 1;
    // Under Playwright's rules nth also counts what is inside hidden scopes.
    const counted = !last && path.slice(level + 1).some((inner) => inner.match && inner.nth !== undefined);
    let matches = pick(scopes, one, last ? isVisible : counted ? (element) => !isFrame(element) || isRendered(element) : isRendered, false);
    if (last && !matches.length && usable) matches = pick(scopes, one, usable, true);
    if (last || !matches.length) return { matches, level, scopes };
    if (matches.every(isFrame)) return { matches, level, scopes, frame: true };
    scopes = matches;
  }
  return { matches: [], level: 0, scopes };
}

/**
 * The matches of one level that count.
 * @param {Scope[]} scopes
 * @param {Level} level
 * @param {(element: Element) => boolean} counts
 * @param {boolean} hiddenToo
 * @returns {Element[]}
 */
function pick(scopes, level, counts, hiddenToo) {
  if (level.pin) return pinned(level.pin, () => pick(scopes, { ...level, pin: undefined }, counts, hiddenToo)).filter(counts);
  /** @type {(scope: Scope) => Element[]} */
  const search = (scope) => candidates(scope, level, hiddenToo);
  let matches;
  if (level.match && level.nth !== undefined && shadowRoots().length) {
    matches = Array.from(new Set(treeByTree(scopes).flatMap((scope) => treeByTree(search(scope)))));
  } else {
    matches = scopes.length === 1 && scopes[0] ? search(scopes[0]) : inOrder(scopes.flatMap(search));
  }
  if (!level.match && !level.hasText && level.nth !== undefined && level.nth >= 0) {
    let before = level.nth;
    const nth = matches.find((element) => counts(element) && before-- === 0);
    return nth ? [nth] : [];
  }
  // Under Playwright's rules nth counts hidden matches too.
  if (!level.match) matches = matches.filter(counts);
  if (level.hasText) matches = withText(matches, level);
  if (level.nth !== undefined) {
    const nth = matches.at(level.nth);
    matches = nth ? [nth] : [];
  }
  return level.match ? matches.filter(counts) : matches;
}

/**
 * Puts a list that is in document order into the one in which Playwright counts: all of a tree, and then its shadow roots.
 * @template {Scope} S
 * @param {S[]} list
 */
function treeByTree(list) {
  return list.toSorted((a, b) => {
    const [left = [], right = []] = [a, b].map((one) => (one instanceof Element ? once(hostChain, one).slice(0, -1) : []));
    const at = left.findIndex((host, i) => right[i] && right[i] !== host);
    const [one, other] = [left[at], right[at]];
    if (!one || !other) return left.length - right.length;
    return one.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1;
  });
}

/**
 * The elements below a scope that fit a level's kind. Cheap tests come first: a page may have 100,000 elements.
 * @param {Scope} scope
 * @param {Level} level
 * @param {boolean} hiddenToo
 * @returns {Element[]}
 */
function candidates(scope, level, hiddenToo) {
  const { hasText, match } = level;
  /** @type {(list: Element[]) => Element[]} */
  const narrowed = (list) => (hasText && match !== 'regex' ? list.filter(mayContain(hasText)) : list);
  if (level.role) {
    const role = canonicalRole(level.role.toLowerCase());
    const named = level.name ? nameTest(level.name, match) : () => true;
    return narrowed(queryAll(scope, once(selectorOfRole, role))).filter(
      (element) => roleOf(element) === role && named(element) && (hiddenToo || !isHiddenFromRoles(element)),
    );
  }
  if (level.label) return narrowed(byLabel(scope, level.label, match));
  if (level.text) return narrowed(byText(scope, level.text, match));
  if (level.css) return narrowed(byCSS(scope, level.css));
  if (level.xpath) return narrowed(byXPath(scope, level.xpath));
  if (level.testId) return narrowed(byAttribute(scope, 'data-testid', level.testId, match === 'regex' ? match : 'exact'));
  if (level.placeholder) return narrowed(byAttribute(scope, 'placeholder', level.placeholder, match));
  if (level.altText) return narrowed(byAttribute(scope, 'alt', level.altText, match));
  return level.title ? narrowed(byAttribute(scope, 'title', level.title, match)) : [];
}

/** The elements whose textContent leaves out some of their text. */
function opaqueElements() {
  /** @type {Set<Element>} */
  const opaque = new Set();
  const inner = [...shadowRoots().map((root) => root.host), ...queryAll(document, 'input[type=submit i], input[type=button i], slot')];
  for (const element of inner) {
    for (let at = /** @type {Element | null} */ (element); at && !opaque.has(at); at = hostParentOf(at)) opaque.add(at);
  }
  return opaque;
}

/**
 * A quick test that is false only for an element which cannot hold a text. It asks for each word
 * apart, since hidden text may stand between them.
 * @param {string} text
 * @returns {(element: Element) => boolean}
 */
function mayContain(text) {
  const words = collapse(text).split(' ').map(squash);
  const opaque = once(opaqueElements, undefined);
  return (element) => {
    // Inside a shadow root, a slot may bring in text from outside the element.
    if (opaque.has(element) && element.getRootNode() !== document) return true;
    const content = opaque.has(element) ? squash(once(markupText, element)) : once(squashedContent, element, untilMutated);
    return words.every((word) => content.includes(word));
  };
}

/** @param {Element} element */
function squashedContent(element) {
  return squash(element.textContent ?? '');
}

/**
 * Applies hasText.
 * @param {Element[]} list
 * @param {Level} level
 */
function withText(list, { hasText = '', match, role }) {
  if (match) {
    const test = textTest(hasText, match === 'regex' ? match : 'contains');
    return list.filter((element) => test(once(markupText, element)));
  }
  const fits = list.map((element) => wordFit(shownText(element), hasText));
  const best = fits.includes(2) ? 2 : 1;
  const holding = list.filter((_, i) => fits[i] === best);
  // The row of a layout table holds the text of every row inside it, and is not the one meant.
  return role ? innermost(holding) : holding;
}

/**
 * Drops the elements that enclose another of the list.
 * @param {Element[]} list
 */
function innermost(list) {
  /** @type {Set<Element>} */
  const outer = new Set();
  for (const element of list) {
    for (let at = parentOf(element); at && !outer.has(at); at = parentOf(at)) outer.add(at);
  }
  return list.filter((element) => !outer.has(element));
}

/**
 * @param {string} name
 * @param {MatchRule | undefined} rule
 * @returns {(element: Element) => boolean}
 */
function nameTest(name, rule) {
  const test = textTest(name, rule);
  const whole = rule === 'contains' || rule === 'regex' ? undefined : squash(name);
  return (element) => {
    // The first words of a plain link or button are in its name, so most are ruled out without working that out.
    if (whole !== undefined && element.matches(PLAIN) && !whole.includes(squash(firstWords(element))) && !labelsOf(element).length) return false;
    return test(once(nameOf, element));
  };
}

const PLAIN = ':is(a, button, td, th):not([role], [aria-label], [aria-labelledby])';
const PLAIN_INSIDE = ':is(span, div, p, b, strong, i, em):not([role], [aria-label], [aria-labelledby], [aria-hidden])';

/**
 * The first text in an element that is sure to be part of a name from its content, or ''.
 * @param {Element} element
 * @returns {string}
 */
function firstWords(element) {
  for (let node = element.shadowRoot ? null : element.firstChild; node; node = node.nextSibling) {
    if (node instanceof Text && node.data.trim()) return node.data;
    const plain = node instanceof Element && node.firstChild && node.matches(PLAIN_INSIDE) && node.checkVisibility({ visibilityProperty: true });
    const words = plain ? firstWords(/** @type {Element} */ (node)) : '';
    if (words) return words;
  }
  return '';
}

/**
 * The texts that label an element, from the first source that has any.
 * @param {Element} element
 * @param {MatchRule} [rule]
 */
function labelTexts(element, rule) {
  /** @type {(label: Element) => string} */
  const read = (label) => (rule ? markupText(label) : shownText(label, (inner) => inner.matches('select, textarea, input')));
  const sources = referred(element, 'aria-labelledby');
  if (sources.length) return sources.length > 1 && !rule ? [...sources.map(read), sources.map(read).join(' ')] : sources.map(read);
  const label = element.getAttribute('aria-label');
  return label?.trim() ? [label] : labelsOf(element).map(read);
}

/**
 * @param {Scope} scope
 * @param {string} label
 * @param {MatchRule | undefined} rule
 */
function byLabel(scope, label, rule) {
  const test = textTest(label, rule);
  const named = queryAll(scope, `input, select, textarea, button, output, meter, progress, ${NAMED}`).filter(
    (element) => labelTexts(element, rule).some(test) || (!rule && labelsOf(element).length > 0 && test(once(nameOf, element))),
  );
  if (named.length || rule) return named;
  // A person goes by the label that shows, though an aria-label overrides it, or HTML cannot label what it points at.
  const labels = queryAll(scope, 'label').filter((one) => test(shownText(one, (inner) => inner.matches('select, textarea, input'))));
  return inOrder(labels.flatMap((one) => /** @type {HTMLLabelElement} */ (one).control ?? referred(one, 'for')));
}

/**
 * The smallest elements whose text fits.
 * @param {Scope} scope
 * @param {string} text
 * @param {MatchRule | undefined} rule
 */
function byText(scope, text, rule) {
  const test = textTest(text, rule);
  const possible = rule === 'regex' ? () => true : mayContain(text);
  const wanted = squash(text);
  /** @type {(element: Element) => boolean} */
  const fits = (element) => {
    if (rule) return test(once(markupText, element));
    // Styles are read only where hidden text could make up the difference.
    const small = (element.textContent ?? '').length < 4000 + wanted.length * 4;
    return small && test(shownText(element));
  };
  /** @type {Element[]} */
  const found = [];
  /** @type {(parent: Scope) => boolean} */
  const search = (parent) => {
    let below = parent instanceof Element && parent.shadowRoot ? search(parent.shadowRoot) : false;
    for (let child = parent.firstElementChild; child; child = child.nextElementSibling) {
      if (!UNREAD.has(child.localName) && possible(child) && search(child)) below = true;
    }
    if (below || !(parent instanceof Element) || parent.localName === 'slot' || !fits(parent)) return below;
    found.push(parent);
    // A hidden copy of the text does not stand for a parent that shows it.
    return Boolean(rule) || isRendered(parent);
  };
  search(scope);
  return found;
}

/**
 * @param {Scope} scope
 * @param {string} attribute
 * @param {string} value
 * @param {MatchRule | undefined} rule
 */
function byAttribute(scope, attribute, value, rule) {
  /** @type {(text: string) => boolean} */
  let test = textTest(value, rule);
  // Playwright's rules take the spacing of an attribute as it is.
  if (rule === 'exact') test = (text) => text === value;
  if (rule === 'contains') test = (text) => text.toLowerCase().includes(value.toLowerCase());
  return queryAll(scope, `[${attribute}]`).filter((element) => test(element.getAttribute(attribute) ?? ''));
}
