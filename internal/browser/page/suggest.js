// The ways in which an element could be named in a target. Go ranks them, since it knows the inputs,
// and then has them tried here with the matcher that a replay uses.

const ITEMS = 'tr, li, article, [role=row], [role=listitem], [role=article]';
const ENCLOSING_ROLES = new Set(
  `alertdialog banner complementary contentinfo dialog form grid group listbox main menu navigation radiogroup region
  search table tablist tabpanel toolbar`.split(/\s+/),
);
const STATE_CLASS = /active|selected|hover|focus|open|odd|even|first|last/i;
const MAX_WORDING = 120;
const MAX_ENCLOSURES = 6;

/**
 * Whether a person chose an id or a class, as far as its look tells: words, with no counter or hash.
 * @param {string | null} word
 * @returns {word is string}
 */
function looksChosen(word) {
  if (!word || !/^[a-z][a-z_-]{1,40}$/i.test(word) || /^(css|sc|jss|radix|mui|headlessui|react|ember|svelte|ng)[-_]/i.test(word)) return false;
  return word.split(/[-_]+|(?=[A-Z])/).every((part) => /^(btn|txt|pwd|pdf|csv|ddl|chk|lbl|)$|[aeiouy]/i.test(part) && !/[^aeiouy]{5}/i.test(part));
}

/**
 * The separate texts that an element shows, such as the cells of a row.
 * @param {Element} element
 * @returns {string[]}
 */
function piecesOfText(element) {
  const nodes = Array.from(childrenOf(element));
  const hasOwnText = nodes.some((node) => node instanceof Text && node.data.trim());
  if (hasOwnText && !element.querySelector(CONTROLS)) return [shownText(element)];
  const most = 30;
  /** @type {string[]} */
  const pieces = [];
  for (const node of nodes) {
    if (pieces.length >= most) break;
    if (node instanceof Text) pieces.push(collapse(node.data));
    else if (node instanceof Element && !UNREAD.has(node.localName) && !node.matches('select, textarea') && isRendered(node)) pieces.push(...piecesOfText(node));
    if (pieces.at(-1) === '') pieces.pop();
  }
  return pieces;
}

/**
 * Selectors that owe nothing to an element's place or to a generated name.
 * @param {Element} element
 */
function stableSelectors(element) {
  const tag = CSS.escape(element.localName);
  const [name, id] = [element.getAttribute('name'), element.getAttribute('id')];
  const selectors = [];
  if (name && /^[\w.$[\]-]+$/.test(name) && !/\d{3}|[0-9a-f]{8}/i.test(name)) selectors.push(`${tag}[name="${name}"]`);
  if (looksChosen(id)) selectors.push(`#${id}`);
  const [chosen] = Array.from(element.classList).filter((word) => looksChosen(word) && !STATE_CLASS.test(word));
  if (chosen) selectors.push(`${tag}.${chosen}`);
  return selectors;
}

/**
 * @param {Element} element
 * @returns {Level[]}
 */
function ownLocators(element) {
  const role = roleOf(element).replace('presentation', '');
  const name = nameOf(element);
  const [label] = element.matches(`input, select, textarea, ${NAMED}`) ? labelTexts(element) : [];
  const holdsValue = element.matches(`${TEXT_FIELDS}, select, [role=combobox]`) || isFrame(element);
  const text = holdsValue ? '' : shownText(element);
  /** @type {[keyof Level, string | null | undefined][]} */
  const worded = [
    ['label', label],
    ['testId', element.getAttribute('data-testid')],
    ['placeholder', element.getAttribute('placeholder')],
    ['altText', element.getAttribute('alt')],
    ['title', element.getAttribute('title')],
    ['text', text],
  ];
  /** @type {Level[]} */
  const locators = role && name && name.length <= MAX_WORDING ? [{ role, name }] : [];
  // A number in an element of its own is a count, such as that of open issues, and will differ.
  const badge = Array.from(element.querySelectorAll('*')).slice(0, 30).find((inner) => /^\(?\d[\d.,]*[k+]?\)?$/i.test(collapse(inner.textContent ?? '')));
  const stem = badge ? collapse(name.replace(collapse(badge.textContent ?? ''), '')) : '';
  if (role && /^\D{3,}$/.test(stem) && name.includes(stem)) locators.unshift({ role, name: stem, match: 'contains' });
  // A password field has no role in ARIA, and people know it by its label.
  if (label && element.matches('[type=password i]')) locators.pop();
  for (const [key, value] of worded) {
    if (value?.trim() && value.length <= MAX_WORDING) locators.push({ [key]: collapse(value) });
  }
  const bare = role ? { role } : { css: CSS.escape(element.localName) };
  const [start] = text.length > MAX_WORDING ? piecesOfText(element) : [];
  if (start && start.length <= MAX_WORDING) locators.push({ ...bare, hasText: start });
  return [...locators, ...stableSelectors(element).map((css) => ({ css })), bare];
}

/**
 * Whether a box is an item of a list in all but its role: its neighbour is like it and has
 * a control like this one, or it is small and calls itself a card.
 * @param {Element} box
 * @param {Element} control
 */
function isCard(box, control) {
  if (/card|item|tile|result/i.test(box.getAttribute('class') ?? '') && (box.textContent ?? '').length < 400) return true;
  /** @type {(other: Element) => boolean} */
  const twin = (other) => other.localName === control.localName && (other.className ? other.className === control.className : once(nameOf, other) === once(nameOf, control));
  return [box.previousElementSibling, box.nextElementSibling].some(
    (other) => other?.localName === box.localName && other.classList[0] === box.classList[0] && Array.from(other.querySelectorAll('*')).slice(0, 200).some(twin),
  );
}

/**
 * @param {Element} element
 * @returns {{locator: Level, texts?: string[]}[]}
 */
function enclosuresOf(element) {
  const enclosures = [];
  let items = 0;
  for (let at = parentOf(element); at && at !== document.body && enclosures.length < MAX_ENCLOSURES; at = parentOf(at)) {
    const role = roleOf(at).replace('presentation', '');
    const testId = at.getAttribute('data-testid');
    const selectors = stableSelectors(at);
    // An item further out than the second is the page's layout, and its text says nothing of this element.
    if (items < 2 && (at.textContent ?? '').length < 3000 && (at.matches(ITEMS) || (!CELL_ROLES.has(role) && isCard(at, element)))) {
      const own = once(piecesOfText, element);
      const texts = once(piecesOfText, at).filter((text) => !own.includes(text));
      const css = selectors.find((selector) => selector.includes('.')) ?? CSS.escape(at.localName);
      if (texts.length) {
        enclosures.push({ locator: role ? { role } : testId && !/\d/.test(testId) ? { testId } : { css }, texts });
        items++;
      }
    }
    const id = selectors.find((selector) => selector.startsWith('#'));
    if (ENCLOSING_ROLES.has(role)) enclosures.push({ locator: { role, name: nameOf(at) } });
    else if (testId) enclosures.push({ locator: { testId } });
    else if (id) enclosures.push({ locator: { css: id } });
  }
  return enclosures;
}

/** @param {number} handle */
function waysToName(handle) {
  const element = elementOf(handle);
  return element && { own: ownLocators(element), scopes: enclosuresOf(element) };
}

/**
 * The first path that finds the element and nothing else, or with no handle, any one element. Failing that,
 * the first that finds it among others, with its place among them.
 * @param {Level[][]} paths
 * @param {number} handle
 * @returns {{index: number, nth?: number} | undefined}
 */
function firstThatFinds(paths, handle) {
  const element = elementOf(handle);
  if (handle && !element) return undefined;
  let fallback;
  for (const [index, path] of paths.entries()) {
    const { matches, level } = resolve(path, isRedrawn);
    const wanted = element ?? matches[0];
    if (!wanted || level < path.length - 1 || !matches.includes(wanted)) continue;
    if (matches.length === 1) return { index };
    const nth = matches.indexOf(wanted);
    if (!fallback && resolve(path.with(-1, { ...path.at(-1), nth }), isRedrawn).matches[0] === wanted) fallback = { index, nth };
  }
  return fallback;
}

expose({ waysToName, firstThatFinds });
