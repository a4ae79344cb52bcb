// Accessible names, by the W3C's Accessible Name and Description Computation.

/**
 * @typedef {object} Naming
 * @property {Element} root the element being named
 * @property {Set<Element>} seen
 * @property {boolean} [referred] inside an aria-labelledby reference
 * @property {boolean} [hiddenToo] the walk began at a hidden element, so hidden text counts
 */

const NAMED_BY_CONTENT = new Set(
  `button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox menuitemradio option radio row
  rowheader switch tab tooltip treeitem`.split(/\s+/),
);
const NEVER_NAMED = new Set(
  'caption code definition deletion emphasis generic insertion mark paragraph presentation strong subscript superscript term time'.split(' '),
);

/**
 * An element's accessible name.
 * @param {Element} element
 */
function nameOf(element) {
  if (NEVER_NAMED.has(roleOf(element))) return '';
  return collapse(alternative(element, { root: element, seen: new Set(), hiddenToo: !isRendered(element) }));
}

/**
 * The label elements of each control in one tree. The DOM's own `labels` searches the tree on each use.
 * @param {Node} root
 */
function labelsByControl(root) {
  /** @type {Map<Element, HTMLLabelElement[]>} */
  const labels = new Map();
  for (const label of /** @type {Document} */ (root).querySelectorAll('label')) {
    const { control } = label;
    if (control) labels.set(control, [...(labels.get(control) ?? []), label]);
  }
  return labels;
}

/** @param {Element} element */
function labelsOf(element) {
  return once(labelsByControl, element.getRootNode()).get(element) ?? [];
}

/**
 * The text alternative of one element.
 * @param {Element} element
 * @param {Naming} naming
 * @returns {string}
 */
function alternative(element, naming) {
  if (naming.seen.has(element) || UNREAD.has(element.localName)) return '';
  const isRoot = element === naming.root;
  if (!isRoot && !naming.hiddenToo && element.matches('[aria-hidden="true" i]')) return '';
  if (!isRoot && !naming.hiddenToo && !isRendered(element)) {
    // A child can be visible again inside a parent with visibility: hidden.
    return element.checkVisibility() ? contentName(element, naming, false) : '';
  }
  if (!naming.referred) {
    const name = joinNames(referred(element, 'aria-labelledby'), { ...naming, seen: new Set(), referred: true });
    if (name.trim()) return name;
  }
  naming.seen.add(element);
  const role = roleOf(element);
  const value = isRoot ? undefined : embeddedValue(element, role);
  if (value !== undefined) return value;
  const label = element.getAttribute('aria-label');
  if (label?.trim() && element.localName !== 'slot') return label;
  const native = role === 'presentation' ? '' : nativeName(element, naming);
  if (native.trim()) return native;
  const byContent = !isRoot || naming.referred || NAMED_BY_CONTENT.has(role) || element.localName === 'summary';
  const content = byContent ? contentName(element, naming, true) : '';
  if (content.trim() || role === 'presentation') return content;
  return element.getAttribute('title') || placeholderOf(element) || content;
}

/** @param {Element} element */
function placeholderOf(element) {
  return (element.matches('input, textarea') && element.getAttribute('placeholder')) || element.getAttribute('aria-placeholder');
}

/**
 * The names of labels or references. One that is hidden still names.
 * @param {Element[]} sources
 * @param {Naming} naming
 */
function joinNames(sources, naming) {
  return sources.map((source) => alternative(source, { ...naming, hiddenToo: isHiddenFromRoles(source) })).join(' ');
}

/**
 * What a control inside another element's name contributes: its value.
 * @param {Element} element
 * @param {string} role
 */
function embeddedValue(element, role) {
  const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  if (element.matches('input[type=password i]')) return '';
  if (role === 'textbox' || role === 'searchbox') return isField ? element.value : (element.textContent ?? '');
  if (role === 'combobox' || role === 'listbox') {
    if (isField) return element.value;
    const chosen = Array.from(element.querySelectorAll('[aria-selected=true]'), (option) => shownText(option)).join(' ');
    return ownText(element) ?? (chosen || (role === 'combobox' ? shownText(element) : ''));
  }
  if (!/^(slider|spinbutton|progressbar|meter|scrollbar)$/.test(role)) return undefined;
  const stated = element.getAttribute('aria-valuetext') ?? element.getAttribute('aria-valuenow');
  return stated ?? (isField ? element.value : (element.getAttribute('value') ?? ''));
}

/** @type {Record<string, string>} */
const CAPTIONS = { fieldset: 'legend', figure: 'figcaption', table: 'caption' };

/**
 * The name that HTML or SVG itself gives an element.
 * @param {Element} element
 * @param {Naming} naming
 */
function nativeName(element, naming) {
  if (element.matches('button, input, select, textarea, output, meter, progress')) {
    const labelled = joinNames(labelsOf(element), naming);
    if (labelled.trim() || !(element instanceof HTMLInputElement)) return labelled;
    if (element.type === 'image') return element.alt || element.getAttribute('value') || element.title || 'Submit';
    const standard = { submit: 'Submit', reset: 'Reset', button: '', file: 'Choose File' }[element.type];
    if (standard === undefined) return '';
    return element.type === 'file' ? standard : element.value || standard;
  }
  if (element.matches('img, area')) return element.getAttribute('alt') ?? '';
  if (element.matches('option, optgroup')) return element.getAttribute('label') ?? '';
  if (element instanceof SVGElement) return element.querySelector(':scope > title')?.textContent ?? '';
  const caption = Object.hasOwn(CAPTIONS, element.localName) && element.querySelector(`:scope > ${CAPTIONS[element.localName]}`);
  return caption ? joinNames([caption], naming) : (element.localName === 'table' && element.getAttribute('summary')) || '';
}

/**
 * @param {Element} element
 * @param {Naming} naming
 * @param {boolean} withText whether the element's own text shows
 */
function contentName(element, naming, withText) {
  let name = withText ? generatedText(element, '::before') : '';
  for (const node of [...childrenOf(element), ...referred(element, 'aria-owns')]) {
    if (node instanceof Text && withText) name += node.data;
    if (!(node instanceof Element)) continue;
    const part = alternative(node, naming);
    const { display } = styleOf(node);
    const joins = node.localName !== 'br' && (display === 'inline' || display === 'contents' || (display === 'none' && !part));
    name += joins ? part : ` ${part} `;
  }
  return withText ? name + generatedText(element, '::after') : name;
}

/**
 * The text of a pseudo-element. Its alternative text, after a slash, takes its place.
 * @param {Element} element
 * @param {string} pseudo
 */
function generatedText(element, pseudo) {
  const { content, display } = getComputedStyle(element, pseudo);
  if (!content.includes('"') || display === 'none') return '';
  let text = '';
  for (const [token, quoted] of content.matchAll(/url\("(?:[^"\\]|\\.)*"\)|"((?:[^"\\]|\\.)*)"|\//g)) {
    if (token === '/') text = '';
    text += (quoted ?? '').replace(/\\([0-9a-f]{1,6}) ?|\\(.)/gi, (_, hex, plain) => plain ?? String.fromCodePoint(Number.parseInt(hex, 16)));
  }
  return display === 'inline' ? text : ` ${text} `;
}
