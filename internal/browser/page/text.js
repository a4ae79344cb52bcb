// Reading an element's text, and the rules by which texts are compared.

/** @typedef {'' | 'contains' | 'exact' | 'regex'} MatchRule */

const UNREAD = new Set(['script', 'style', 'noscript', 'template', 'head']);

/**
 * Trims a text and collapses its white space.
 * @param {string} text
 */
function collapse(text) {
  return text.replace(/[\u200b\u00ad]/g, '').replace(/\s+/g, ' ').trim();
}

/**
 * Drops case and all spacing. Texts that match under any rule but regex agree in this form.
 * @param {string} text
 */
function squash(text) {
  return text.replace(/[\s\u200b\u00ad]+/g, '').toLowerCase().normalize();
}

/**
 * The form in which the default rule compares. Spacing still parts digits: "1 2" is not "12".
 * @param {string} text
 */
function fold(text) {
  return collapse(text).replace(/(?<!\d) | (?!\d)/g, '').toLowerCase().normalize();
}

/**
 * The text in an element's markup, shown or not, as Playwright reads it.
 * @param {Element | ShadowRoot} element
 * @returns {string}
 */
function markupText(element) {
  if (element instanceof Element && UNREAD.has(element.localName)) return '';
  if (element instanceof HTMLInputElement) return /^(submit|button)$/.test(element.type) ? element.value : '';
  let text = '';
  for (let node = element.firstChild; node; node = node.nextSibling) {
    if (node instanceof Text) text += node.data;
    else if (node instanceof Element) text += once(markupText, node);
  }
  return element instanceof Element && element.shadowRoot ? text + markupText(element.shadowRoot) : text;
}

/**
 * The text that a person sees in an element, with a space wherever the layout parts words.
 * For an element that is not rendered, the text that it would show.
 * @param {Element} element
 * @param {(element: Element) => boolean} [skip]
 */
function shownText(element, skip) {
  if (element instanceof HTMLInputElement) return collapse(markupText(element));
  /** @type {(parent: Element, shows: boolean) => string} */
  const read = (parent, shows) => {
    let text = '';
    for (const node of childrenOf(parent)) {
      if (node instanceof Text) text += shows ? node.data : '';
      if (!(node instanceof Element) || UNREAD.has(node.localName) || skip?.(node)) continue;
      const style = styleOf(node);
      if (style.display === 'none') continue;
      const inner = ownText(node) ?? read(node, hidden || style.visibility === 'visible');
      text += partsWords(node, style) ? ` ${inner} ` : inner;
    }
    return text;
  };
  if (!element.firstElementChild && !element.shadowRoot && element.localName !== 'slot') {
    return collapse(element.textContent ?? '');
  }
  const hidden = styleOf(element).visibility !== 'visible';
  return collapse(ownText(element) ?? read(element, true));
}

/**
 * The text of an element that does not show its children as they are.
 * @param {Element} element
 */
function ownText(element) {
  if (element instanceof HTMLInputElement) return markupText(element);
  if (element instanceof HTMLSelectElement) return Array.from(element.selectedOptions, (option) => option.label).join(' ');
  if (element instanceof HTMLDetailsElement && !element.open) return element.querySelector('summary')?.textContent ?? '';
  return undefined;
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function partsWords(element, style) {
  if (element.localName === 'br') return true;
  if (style.display !== 'inline') return style.display !== 'contents';
  if (element.localName === 'mark') return false;
  const touchesElement = element.previousSibling instanceof Element || element.nextSibling instanceof Element;
  return (
    (element.localName === 'a' && touchesElement) ||
    [style.marginLeft, style.marginRight, style.paddingLeft, style.paddingRight].some((gap) => Number.parseFloat(gap) > 1)
  );
}

/**
 * A test of a whole text under a rule.
 * @param {string} wanted
 * @param {MatchRule | undefined} rule
 * @returns {(text: string) => boolean}
 */
function textTest(wanted, rule) {
  if (rule === 'regex') {
    const pattern = once(regexOf, wanted);
    return (text) => pattern.test(text);
  }
  const normal = rule === 'exact' ? collapse : rule === 'contains' ? lower : fold;
  const form = normal(wanted);
  return rule === 'contains' ? (text) => normal(text).includes(form) : (text) => normal(text) === form;
}

/** @param {string} text */
function lower(text) {
  return collapse(text).toLowerCase().normalize();
}

/**
 * A JavaScript regular expression, whose flags may lead it as in (?i).
 * @param {string} source
 */
function regexOf(source) {
  const [lead = '', flags = ''] = /^\(\?([imsu]+)\)/.exec(source) ?? [];
  return new RegExp(source.slice(lead.length), flags);
}

// Scripts that are written without spaces have no word edges to check.
const WORD = /(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}])[\p{L}\p{N}\p{M}]/u;

/**
 * How well a text holds some words: 0 not as whole words, 1 joined to more by punctuation
 * ("2026-11" in "2026-11.pdf"), 2 standing alone. A number is one word: "41" is not in "41.50".
 * @param {string} text
 * @param {string} words
 */
function wordFit(text, words) {
  const [all, part] = [lower(text), lower(words)];
  /** @type {(edge?: string, next?: string, beyond?: string) => number} */
  const fit = (edge = '', next = '', beyond = '') => {
    if (!WORD.test(edge)) return 2;
    if (WORD.test(next) || /^\d[.,]\d$/.test(edge + next + beyond)) return 0;
    return /[-_./@'’]/.test(next) && WORD.test(beyond) ? 1 : 2;
  };
  let best = 0;
  for (let at = all.indexOf(part); part && at >= 0 && best < 2; at = all.indexOf(part, at + 1)) {
    const end = at + part.length;
    best = Math.max(best, Math.min(fit(part[0], all[at - 1], all[at - 2]), fit(part.at(-1), all[end], all[end + 1])));
  }
  return best;
}

/**
 * Bounds a text on its way to Go. Go redacts it and only then cuts it to size, since a secret
 * that is cut in two cannot be recognised.
 * @param {string} text
 */
function bounded(text) {
  return text.length > 4000 ? text.slice(0, 4000).replace(/\S{1,500}$/, '') : text;
}
