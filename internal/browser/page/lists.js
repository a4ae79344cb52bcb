// Lists of options as a person sees them, with or without roles: what shows, its rows, and their words.

const OPTION_ROLES = '[role=option], [role=menuitem], [role=menuitemradio], [role=menuitemcheckbox], [role=treeitem], [role=radio]';
const LETTER = /[\p{L}\p{N}]/u;

/**
 * Walks what can be seen of a subtree. Lists are also put away by opacity, by a clipped box, and off the page.
 * @param {Element} element
 * @param {(element: Element) => boolean} enter is given each element with an area, and says whether to go into it
 */
function walkSeen(element, enter) {
  if (element.checkVisibility({ opacityProperty: true })) {
    const { width, height, right, bottom } = element.getBoundingClientRect();
    const flat = width <= 2 || height <= 2;
    if (flat && element !== document.body && styleOf(element).overflowY !== 'visible') return;
    if (element.firstElementChild && isClippedAway(element)) return;
    const away = right + scrollX <= 0 || (bottom + scrollY <= 0 && isFloating(element) && !scrollerOf(element));
    if (!flat && !away && element.checkVisibility({ visibilityProperty: true }) && !enter(element)) return;
  } else if (styleOf(element).display !== 'contents') return;
  if (element.shadowRoot || element.localName === 'slot') {
    for (const child of childrenOf(element)) if (child instanceof Element) walkSeen(child, enter);
  } else if (element.localName !== 'svg') {
    for (let child = element.firstElementChild; child; child = child.nextElementSibling) walkSeen(child, enter);
  }
}

/** @param {Element} element */
function isClippedAway(element) {
  const style = styleOf(element);
  return /^inset\((50|100)%/.test(style.clipPath) || (/^rect\(([01]px,? ?){4}\)/.test(style.getPropertyValue('clip')) && isFloating(element));
}

/** @param {Element} root */
function seenIn(root) {
  /** @type {Set<Element>} */
  const seen = new Set();
  walkSeen(root, (element) => Boolean(seen.add(element)));
  return seen;
}

/** @param {Element} element */
function isFloating(element) {
  return /^(absolute|fixed)$/.test(styleOf(element).position);
}

/**
 * The box that scrolls a row, other than the page.
 * @param {Element} row
 */
function scrollerOf(row) {
  return closest(
    parentOf(row),
    (at) => !at.matches('html, body') && at.clientHeight > 0 && at.scrollHeight > at.clientHeight + 4 && /auto|scroll|hidden/.test(styleOf(at).overflowY),
  );
}

/**
 * The element that lays a text out as a block.
 * @param {Element} element
 */
function blockOf(element) {
  return closest(element, (at) => !/^(inline|contents)$/.test(styleOf(at).display)) ?? element;
}

/** @typedef {{holder: Element, box: DOMRect}} Run a line of one text node */

/**
 * Whether a gap parts two texts, or a line break that is no mere wrapping.
 * @param {Run} one
 * @param {Run} next
 */
function standsApart(one, next) {
  const sameLine = Math.abs(next.box.top - one.box.top) <= next.box.height / 2;
  if (sameLine) return Math.max(next.box.left - one.box.right, one.box.left - next.box.right) >= 7 && one.holder !== next.holder;
  const spaced = one.holder !== next.holder && Number.parseFloat(styleOf(one.holder).marginRight) > 1 && styleOf(one.holder).display === 'inline';
  return spaced || blockOf(one.holder) !== blockOf(next.holder);
}

/**
 * The texts of an element that stand apart, such as a title and its description, or two tags.
 * The highlighted part of a text does not: "West <b>Virginia</b>" is one phrase.
 * @param {Element} element
 * @param {(element: Element) => boolean} [skip]
 */
function phrasesOf(element, skip) {
  /** @type {string[]} */
  const phrases = [];
  /** @type {Run | undefined} */
  let last;
  const range = document.createRange();
  /** @param {Element} parent */
  const read = (parent) => {
    for (const node of childrenOf(parent)) {
      if (node instanceof Element && node.localName === 'br') last = undefined;
      else if (node instanceof Element && isRendered(node) && !skip?.(node)) read(node);
      if (!(node instanceof Text)) continue;
      range.selectNodeContents(node);
      const boxes = range.getClientRects();
      const [first, final] = [boxes[0], boxes[boxes.length - 1]];
      const speaks = first && final && node.data.trim();
      if (speaks && (!last || standsApart(last, { holder: parent, box: first }))) phrases.push(node.data);
      else if (phrases.length) phrases[phrases.length - 1] += node.data;
      if (speaks) last = { holder: parent, box: final };
    }
  };
  read(element);
  return phrases.map(collapse).filter((phrase) => LETTER.test(phrase));
}

/**
 * Whether two elements are made alike, as rows of one list are.
 * @param {Element} one
 * @param {Element | null} other
 */
function isLike(one, other) {
  return other?.localName === one.localName && other.classList[0] === one.classList[0] && LETTER.test(other.textContent ?? '');
}

/**
 * @param {Element} element
 * @param {number} count
 */
function hasLikeChildren(element, count) {
  const last = element.lastElementChild;
  return last !== null && Array.from(element.children).filter((child) => isLike(last, child)).length >= count;
}

/**
 * The row of a text, by layout alone. A highlighted word, or a second line, is only part of its row.
 * @param {Element} element
 * @param {Element} list
 */
function rowAround(element, list) {
  /** @type {(one: Element) => boolean} */
  const repeats = (one) => isLike(one, one.nextElementSibling) || isLike(one, one.previousElementSibling);
  let row = element;
  for (let parent = parentOf(row); parent && row !== list && parent.childElementCount < 40; parent = parentOf(row)) {
    const [own = ''] = phrasesOf(row);
    const partial = parent.childNodes.length > 1 && !once(phrasesOf, parent).includes(own);
    if (!partial && blockOf(row) === row && (repeats(row) || parent === list || !repeats(parent))) break;
    row = parent;
  }
  return row;
}

/**
 * The rows of a list that has no roles: around each text, what looks as if it can be clicked.
 * @param {Element} list
 * @param {Element[]} seen
 */
function plainRows(list, seen) {
  /** @type {Set<Element>} */
  const rows = new Set();
  /** @type {(element: Element | null) => boolean} */
  const points = (element) => element !== null && /pointer|not-allowed/.test(styleOf(element).cursor);
  for (const element of seen) {
    const speaks = Array.from(element.childNodes).some((node) => node instanceof Text && LETTER.test(node.data));
    if (!speaks || closest(element, '[role=tooltip], [role=alert], [role=status]')) continue;
    const marked = closest(element, 'li, a, button, label, tr, [data-value]');
    const pointed = points(element) ? closest(element, (at) => !points(parentOf(at))) : undefined;
    if (marked && encloses(list, marked)) rows.add(marked);
    else if (pointed && pointed !== list && encloses(list, pointed) && !hasLikeChildren(pointed, 3)) rows.add(pointed);
    else rows.add(rowAround(element, list));
  }
  // A group holds rows, and is not one.
  return Array.from(rows).filter((row) => !(row.localName === 'li' && row.querySelector('li')));
}

/**
 * The options that show in some lists. Where any has an option's role, only those count.
 * @param {Element[]} lists
 */
function rowsOf(lists) {
  const seen = lists.map((list) => Array.from(seenIn(list)));
  const stated = seen.flat().filter((element) => element.matches(OPTION_ROLES));
  return Array.from(new Set(stated.length ? stated : lists.flatMap((list, i) => plainRows(list, seen[i] ?? []))));
}

/**
 * The words of an option, without its icons.
 * @param {Element} row
 */
function rowText(row) {
  return shownText(row, (inner) => inner.matches('[aria-hidden="true" i], svg')) || shownText(row) || once(nameOf, row);
}

/**
 * What an option stands for, if it says.
 * @param {Element} row
 */
function rowValue(row) {
  return row.getAttribute('data-value') ?? (row.localName === 'li' ? null : row.getAttribute('value'));
}

/**
 * The rows that a value names: by their whole text, or else by their title line, or else by their value.
 * @param {Element[]} rows
 * @param {string} value
 */
function rowsNamed(rows, value) {
  const test = textTest(value, '');
  const possible = mayContain(value);
  const likely = rows.filter((row) => possible(row) || row.matches(`${NAMED}, :empty, [role=radio]`));
  /** @type {(() => Element[])[]} */
  const tiers = [
    () => likely.filter((row) => rowText(row) === collapse(value)),
    () => likely.filter((row) => test(rowText(row)) || test(shownText(row))),
    () => likely.filter((row) => test(once(nameOf, row)) || test(phrasesOf(row, (inner) => inner.matches('[aria-hidden="true" i]'))[0] ?? '')),
    // A number in data-value is as often a position as a value.
    () => (/^\d*$/.test(value) ? [] : rows.filter((row) => rowValue(row) === value)),
  ];
  for (const tier of tiers) {
    const found = innermost(tier());
    // A list may repeat its most used entries at the top.
    if (found.length) return found.filter((row, i) => !rowValue(row) || found.findIndex((other) => rowValue(other) === rowValue(row)) === i);
  }
  return [];
}

/** @param {Element} row */
function isRowDisabled(row) {
  return isDisabled(row) || row.matches('[disabled], [data-disabled]:not([data-disabled=false]), .disabled') || styleOf(row).cursor === 'not-allowed';
}

/**
 * Whether an option says that it is ticked, or undefined if it cannot say.
 * @param {Element} row
 */
function rowTicked(row) {
  const box = row instanceof HTMLLabelElement && row.control ? row.control : checkControl(row);
  return encloses(box, row) && box !== row ? undefined : checkedState(box);
}

/**
 * Whether an option is marked as selected. Many lists mark the one under the pointer in the same way.
 * @param {Element} row
 */
function rowMarked(row) {
  return row.matches('[aria-selected="true" i], [aria-current="true" i], :is(button, a).active') || /(^|[\s_-])(?<!(not|un)[_-])selected($|\s)/i.test(row.getAttribute('class') ?? '');
}

/**
 * Scrolls a list past the rows that it has drawn, and waits for it to draw more. Reports whether it moved.
 * @param {Element} scroller
 * @param {number} [top] where to go instead
 */
async function scrollOn(scroller, top) {
  const drawn = () => rowsOf([scroller]).map((row) => row.getBoundingClientRect());
  const view = scroller.getBoundingClientRect();
  const from = scroller.scrollTop;
  const reach = drawn().reduce((most, box) => Math.max(most, box.top - view.top), view.height / 2);
  const text = scroller.textContent;
  scroller.scrollTo({ top: top ?? from + reach, behavior: 'instant' });
  if (Math.abs(scroller.scrollTop - from) < 1) return false;
  // Chrome would tell the page only at the next frame, which makes a long list take many seconds.
  scroller.dispatchEvent(new Event('scroll'));
  const filled = () => {
    const [boxes, { top: upper, bottom }] = [drawn(), scroller.getBoundingClientRect()];
    return boxes.some((box) => box.top < upper + box.height && box.bottom > upper - box.height) && boxes.some((box) => box.bottom > bottom - box.height);
  };
  forget();
  for (const end = performance.now() + 200; !filled() && performance.now() < end; ) await nextChange(20);
  // A list that keeps its rows in place changes only their words.
  if (scroller.textContent === text) await nextFrame();
  return true;
}
