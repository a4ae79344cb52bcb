// What tells an element from its lookalikes. Go hashes it for a fingerprint, and scores it in a repair.
// Every walk here is bounded, since a fingerprint is taken on a step's path.

const HEADINGS = 'h1, h2, h3, h4, h5, h6, legend, caption, [role=heading]';
const MAX_CAPTION = 200;
const MAX_SIBLINGS = 30;

/**
 * Whether an element has fewer than so many below it, without counting them all.
 * @param {Element} element
 * @param {number} most
 */
function holdsFewer(element, most) {
  return !element.firstElementChild || !element.getElementsByTagName('*').item(most);
}

/**
 * An element's text, if that is short enough to be a caption.
 * @param {Element | null | undefined} element
 */
function shortText(element) {
  return element && holdsFewer(element, 40) && (element.textContent ?? '').length < MAX_CAPTION * 4 ? shownText(element) : '';
}

/**
 * An element, and the boxes that hold nothing else.
 * @param {Element} element
 */
function wrappersOf(element) {
  const all = [element];
  for (let at = parentOf(element); at && at !== document.body && all.length < 4; at = parentOf(at)) {
    const bare = at.firstElementChild === at.lastElementChild && !Array.from(at.childNodes).some((node) => node instanceof Text && node.data.trim());
    if (!bare) break;
    all.push(at);
  }
  return all;
}

/**
 * The words that stand before a value or a field, and say what it is.
 * @param {Element} element
 */
function textBefore(element) {
  let node = wrappersOf(element).at(-1)?.previousSibling;
  for (let passed = 0; node && passed < 4 && !node.textContent?.trim(); passed++) node = node.previousSibling;
  if (node instanceof Element) return node.matches(`${CONTROLS}, h1`) || !isRendered(node) ? '' : shortText(node);
  return node instanceof Text ? collapse(node.data).slice(-MAX_CAPTION) : '';
}

/**
 * Which way a control leads through numbered pages, by its markup or else by its address.
 * @param {Element} element
 */
function directionOf(element) {
  const markup = wrappersOf(element).slice(0, 2).flatMap((one) => ['rel', 'class', 'id'].map((key) => one.getAttribute(key) ?? '')).join(' ');
  const stated = /(?<![a-z])(next|prev)/i.exec(markup)?.[1]?.toLowerCase();
  if (stated || !(element instanceof HTMLAnchorElement) || !element.href) return stated ?? '';
  const paged = /\b(?:p|pg|page|offset|start)[=/-](\d+)/i;
  const [here, there] = [location, element].map((url) => paged.exec(url.pathname + url.search)?.[1]);
  if (there === undefined) return here !== undefined && element.pathname === location.pathname && !element.href.includes('#') ? 'prev' : '';
  return Number(there) > Number(here ?? 1) ? 'next' : 'prev';
}

/**
 * What an element itself says and bears.
 * @param {Element} element
 */
function traitsOf(element) {
  const control = element.matches(CONTROLS);
  const own = control ? [element] : wrappersOf(element);
  /** @type {(key: string) => string | undefined} */
  const attribute = (key) => own.map((one) => one.getAttribute(key)).find(Boolean) ?? undefined;
  const name = holdsFewer(element, 200) ? bounded(captionOf(element)) : '';
  const field = element.matches(`${TEXT_FIELDS}, select`) && roleOf(element) !== 'button';
  const label = !control || (field && !labelsOf(element).length) ? textBefore(element) : '';
  return {
    handle: handleOf(element),
    role: roleOf(element),
    tag: element.localName,
    type: element instanceof HTMLInputElement ? element.type : undefined,
    name,
    label,
    captioned: label.endsWith(':') || Boolean(own.at(-1)?.matches('dt + dd, label + *')),
    editable: isEditable(element),
    id: attribute('id'),
    field: element.getAttribute('name') ?? undefined,
    testId: attribute('data-testid') ?? attribute('data-test') ?? attribute('data-qa') ?? attribute('data-cy') ?? attribute('itemprop'),
    href: element instanceof HTMLAnchorElement ? element.href : undefined,
    scripted: element.matches('[onclick], [data-method], [data-turbo-method], [role]:not([role=link])'),
    direction: control && !field ? directionOf(element) : undefined,
    hint: attribute('placeholder') ?? attribute('title'),
    purpose: element.getAttribute('autocomplete')?.replace(/^(on|off)$/, ''),
    value: element.matches('button, [type=radio i], [type=checkbox i]') ? (element.getAttribute('value') ?? undefined) : undefined,
    classes: own.flatMap((one) => Array.from(one.classList)).filter((word) => !STATE_CLASS.test(word)),
    disabled: isDisabled(element) || wrappersOf(element).some((one) => one.matches('[disabled], .disabled')),
  };
}

/**
 * The heading that an element stands under, short of the page's own.
 * @param {Element} element
 * @returns {string}
 */
function sectionOf(element) {
  let sibling = element.previousElementSibling;
  for (let passed = 0; sibling && passed < MAX_SIBLINGS; passed++, sibling = sibling.previousElementSibling) {
    const titleBar = !sibling.matches('section, article, fieldset, table, li, tr') && holdsFewer(sibling, 6) && sibling.querySelector(HEADINGS);
    const heading = sibling.matches(HEADINGS) ? sibling : titleBar && collapse(titleBar.textContent ?? '') === collapse(sibling.textContent ?? '') && titleBar;
    if (heading && isRendered(heading)) return heading.localName === 'h1' ? '' : shortText(heading);
  }
  const parent = parentOf(element);
  if (!parent || parent === document.body) return '';
  if (parent.matches(NAMED) && !parent.matches(CONTROLS)) return bounded(once(nameOf, parent));
  // In a long list, the heading stands before the first item.
  if (sibling && parent.firstElementChild?.matches(HEADINGS)) return shortText(parent.firstElementChild);
  return parent.matches('header, footer, nav, aside, main, dialog') ? '' : once(sectionOf, parent);
}

/**
 * The headings of a table's columns.
 * @param {Element | undefined} table
 */
function columnsOf(table) {
  const first = table instanceof HTMLTableElement ? table.rows.item(0) : null;
  return first?.querySelector('th') && !first.querySelector('td:not(:empty)') ? Array.from(first.cells).slice(0, MAX_SIBLINGS).map(shortText) : [];
}

/**
 * The rows or cards that an element is in, the nearest first.
 * @param {Element} element
 */
function itemsAround(element) {
  const items = [];
  for (let at = parentOf(element); at && at !== document.body && items.length < 2 && holdsFewer(at, 150); at = parentOf(at)) {
    const item = at.matches(ITEMS) || (!CELL_ROLES.has(roleOf(at)) && isCard(at, element));
    if (item && shownText(at) !== shownText(element)) items.push(at);
  }
  return items;
}

/**
 * Where an element stands.
 * @param {Element} element
 */
function settingOf(element) {
  const items = itemsAround(element);
  const [item] = items;
  const ancestors = [];
  for (let at = parentOf(element); at && at !== document.body; at = parentOf(at)) ancestors.push(at);
  const own = holdsFewer(element, 150) ? piecesOfText(element) : [];
  const cell = closest(element, 'td');
  const box = element.getBoundingClientRect();
  return {
    section: sectionOf(item ?? element),
    row: item && bounded(shortText(item.querySelector(HEADINGS)) || (once(piecesOfText, item).find((text) => !own.includes(text)) ?? '')),
    item: items.map((one) => bounded(shownText(one))),
    column: cell instanceof HTMLTableCellElement ? once(columnsOf, closest(cell, 'table'))[cell.cellIndex] : undefined,
    anchor: ancestors.map((one) => one.getAttribute('id')).find(looksChosen),
    path: ancestors.map((one) => (one.matches(DIALOGS) ? 'dialog' : (LANDMARKS.get(one.getAttribute('role') ?? '') ?? one.localName))),
    top: Math.round(box.top + scrollY),
  };
}

const LANDMARKS = new Map(Object.entries({ banner: 'header', contentinfo: 'footer', navigation: 'nav', complementary: 'aside', main: 'main' }));

/** What says which page this is. */
function pageTraits() {
  /** @type {(tag: string) => Element | undefined} */
  const first = (tag) => {
    let tried = 0;
    for (const one of document.getElementsByTagName(tag)) if (isVisible(one) || ++tried > 2) return one;
    return undefined;
  };
  const heading = first('h1') ?? first('h2');
  return { title: bounded(document.title), heading: heading && !itemsAround(heading).length ? shortText(heading) : '', framed: window.length > 0 || window !== window.top };
}
