// The css and xpath kinds of target.

/**
 * Splits a selector at the characters that stand outside its brackets and strings.
 * @param {string} selector
 * @param {RegExp} separator
 */
function splitSelector(selector, separator) {
  const parts = [''];
  let depth = 0;
  for (const [token] of selector.matchAll(/\\[0-9a-f]{1,6}\s?|\\.|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|./gis)) {
    if (token === '(' || token === '[') depth++;
    if (token === ')' || token === ']') depth--;
    if (depth === 0 && token.length === 1 && separator.test(token)) parts.push(token, '');
    else parts[parts.length - 1] += token;
  }
  return parts;
}

/**
 * Splits a list of selectors into the compound selectors and combinators of each.
 * @param {string} selector
 */
function parseSelector(selector) {
  const list = splitSelector(selector, /,/)
    .filter((complex) => complex !== ',')
    .map((complex) => splitSelector(complex, /[\s>+~]/).filter((part) => part.trim()));
  // On its own, querySelectorAll would look for the ancestors in a selector outside the scope too.
  /** @type {(parts: string[]) => string} */
  const inside = (parts) => (parts.length > 1 && !parts.some((part) => part.includes(':scope')) ? ':scope ' : '') + parts.join(' ');
  return { list, scoped: list.map(inside).join(', ') };
}

/**
 * CSS that matches wholly inside its scope, and whose descendant and child combinators also cross into open shadow roots.
 * @param {Scope} scope
 * @param {string} selector
 */
function byCSS(scope, selector) {
  const { list, scoped } = once(parseSelector, selector);
  const direct = Array.from(scope.querySelectorAll(scope instanceof Element || /^\s*[>+~]/.test(selector) ? scoped : selector));
  if (treesOf(scope).length === 1) return direct;
  const crossing = list.flatMap((parts) => {
    const [first = '', subject = ''] = [parts[0], parts.at(-1)];
    if (/^[>+~]$/.test(first) || parts.some((part) => part.includes(':scope'))) return [];
    return queryAll(scope, subject).filter((element) => matchesAcross(element, parts, scope));
  });
  return inOrder([...direct, ...crossing]);
}

/**
 * @param {Element} element
 * @param {string[]} parts compound selectors and combinators
 * @param {Scope} scope
 * @returns {boolean}
 */
function matchesAcross(element, parts, scope) {
  if (!element.matches(parts.at(-1) ?? '*')) return false;
  if (parts.length === 1) return true;
  const combinator = /^[>+~]$/.exec(parts.at(-2) ?? '')?.[0];
  const rest = parts.slice(0, combinator ? -2 : -1);
  /** @type {(at: Element) => Element | null} */
  const step = combinator === '+' || combinator === '~' ? (at) => at.previousElementSibling : hostParentOf;
  for (let at = step(element); at && at !== scope; at = step(at)) {
    if (matchesAcross(at, rest, scope)) return true;
    if (combinator === '>' || combinator === '+') break;
  }
  return false;
}

/**
 * @param {Scope} scope
 * @param {string} xpath
 */
function byXPath(scope, xpath) {
  const relative = scope instanceof Document ? xpath : xpath.replace(/^(\(*)\//, '$1./');
  const result = document.evaluate(relative, scope, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  return Array.from({ length: result.snapshotLength }, (_, i) => result.snapshotItem(i)).filter((node) => node instanceof Element);
}
