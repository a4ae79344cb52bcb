// Lists as things to tell apart. A list is known by its first members: its items, or one part of each item.

const SAMPLED_MEMBERS = 5;
const MAX_LISTS = 200;

/**
 * The lists in a scope, each as its first members.
 * @param {Element} scope
 * @param {boolean} parts adds the lists of the items' parts
 * @returns {Element[][]}
 */
function listsIn(scope, parts) {
  /** @type {Element[][]} */
  const lists = [];
  /** @type {(parent: Element) => void} */
  const search = (parent) => {
    const children = [];
    const from = parent.shadowRoot ?? parent;
    for (let child = from.firstElementChild; child && children.length < 200; child = child.nextElementSibling) children.push(child);
    let rest = children.filter((child) => !UNREAD.has(child.localName) && !child.matches('thead, select, svg') && isRendered(child));
    while (rest[0] && lists.length < MAX_LISTS) {
      const [first] = rest;
      const members = rest.filter((one) => alike(first, one) && !(one.localName === 'tr' && !one.querySelector('td')));
      rest = rest.filter((one) => !alike(first, one));
      const [item] = members;
      const single = item && (item.matches(ITEMS) || /card|item|row|tile|result/i.test(item.getAttribute('class') ?? ''));
      if (item && (members[1] || single) && !item.matches('td, th') && holdsFewer(item, 150) && item.textContent?.trim()) {
        const sample = members.slice(0, SAMPLED_MEMBERS);
        lists.push(sample, ...(parts ? partsOf(sample) : []));
      }
      // Boxes that only look like items, such as the sections of a page, hold lists of their own.
      for (const one of members.slice(0, 20)) if (!one.matches('tr, li') || !holdsFewer(one, 150)) search(one);
    }
  };
  search(scope);
  return lists;
}

/**
 * For each control or text in the first item, its likes in the others.
 * @param {Element[]} items
 */
function partsOf(items) {
  const [first] = items;
  const parts = first ? ofSort(first, 'texts').filter((part) => first.contains(part) && isVisible(part)).slice(0, 12) : [];
  return parts.map((part) => items.flatMap((item) => (first && item.querySelector(`:scope ${wayDown(first, part)}`)) ?? []));
}

/** @param {Element[]} members */
function listTraits(members) {
  const first = /** @type {Element} */ (members[0]);
  const siblings = members[1] ? members[1].parentNode === first.parentNode : first.matches(ITEMS) || !itemsAround(first).length;
  const [texts = [], ...others] = members.slice(0, SAMPLED_MEMBERS).map((one) => (holdsFewer(one, 150) ? piecesOfText(one) : []));
  const controls = [first, ...queryAll(first, CONTROLS)].filter((one) => one.matches(CONTROLS)).map(shortText);
  return {
    ...traitsOf(first),
    ...settingOf(first),
    name: others.length && others.every((other) => other.join() === texts.join()) ? bounded(texts.join(' ')) : '',
    id: undefined,
    label: undefined,
    row: undefined,
    part: !siblings,
    pieces: texts.map(bounded),
    constant: controls.filter((text) => text && others.length && others.every((other) => other.includes(text))),
    columns: siblings ? columnsOf(closest(first, 'table')) : [],
    holder: Array.from((closest(parentOf(first), (at) => at.localName !== 'tbody') ?? first).classList),
  };
}

/** @param {Element[]} matches */
function listPortrait(matches) {
  const first = /** @type {Element} */ (matches[0]);
  const [box, another] = neighbourhoodOf(first);
  const lists = box && !another ? listsIn(box, false) : [];
  const others = lists.filter((members) => !members.some((one) => matches.slice(0, 50).some((match) => encloses(one, match) || encloses(match, one))));
  return { self: listTraits(matches), far: others.slice(0, MAX_LOOKALIKES).map(listTraits), page: pageTraits() };
}

/**
 * The paths to every member of the list that starts with an element.
 * @param {number} handle
 * @param {boolean} part
 * @returns {Level[][]}
 */
function waysToMembers(handle, part) {
  const element = elementOf(handle);
  if (!element) return [];
  // A row with no cell of data is the table's heading.
  if (!part) return pathsToItems(element, Array.from(element.querySelectorAll(':scope > td')).slice(0, 1));
  const item = closest(parentOf(element), (at) => !CELL_ROLES.has(roleOf(at)) && (at.matches(ITEMS) || fellows(at, [element]).length > 1));
  const [own] = item ? locatorsInItem(item, element, fellows(item, [element]), true) : [];
  return item && own ? pathsToItems(item, [element]).map((path) => [...path, own]) : [];
}

expose({ waysToMembers });
