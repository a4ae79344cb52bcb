// Naming all the items of a list from one of them, and a part of an item in a way that holds for each.

const SAMPLED_ITEMS = 20;

/**
 * @param {Element} a
 * @param {Element} b
 */
function alike(a, b) {
  /** @type {(element: Element) => string | undefined} */
  const kind = (element) => Array.from(element.classList).find((word) => looksChosen(word) && !STATE_CLASS.test(word));
  return a.localName === b.localName && (a.localName === 'tr' ? a.childElementCount === b.childElementCount : kind(a) === kind(b));
}

/**
 * The way down from an element to one inside it, as a selector.
 * @param {Element} outer
 * @param {Element} inner
 * @param {boolean} [loosely] leaves out the places among siblings
 */
function wayDown(outer, inner, loosely) {
  const parts = [];
  for (let at = /** @type {Element | null} */ (inner); at && at !== outer; at = at.parentElement) {
    const tag = at.localName;
    const same = Array.from(at.parentElement?.children ?? []).filter((sibling) => sibling.localName === tag);
    parts.unshift(CSS.escape(tag) + (same.length > 1 && !loosely ? `:nth-of-type(${same.indexOf(at) + 1})` : ''));
  }
  return `> ${parts.join(' > ')}`;
}

/**
 * The siblings of an item that are like it, and have a part like each of these.
 * @param {Element} item
 * @param {Element[]} parts
 */
function fellows(item, parts) {
  const shapes = parts.filter((part) => part !== item && item.contains(part)).map((part) => `:scope ${wayDown(item, part, true)}`);
  const siblings = Array.from(item.parentNode?.children ?? [item]);
  return siblings.filter((one) => alike(item, one) && isVisible(one) && shapes.every((shape) => one.querySelector(shape)));
}

/**
 * The item of a list that an element is, or is in.
 * @param {Element} element
 * @param {Element[]} parts what the item must hold
 */
function itemAround(element, parts) {
  const holders = [];
  for (let at = /** @type {Element | null} */ (element); at && at !== document.body; at = parentOf(at)) {
    const holder = at;
    if ((at.textContent ?? '').length > 5000) break;
    if (!CELL_ROLES.has(roleOf(at)) && parts.every((part) => encloses(holder, part))) holders.push(at);
  }
  const repeated = holders.filter((holder) => fellows(holder, parts).length > 1);
  // The one row of a table is an item too, though a box further out may happen to repeat.
  return holders.find((holder) => holder.matches(ITEMS) && (repeated.includes(holder) || !repeated.some((one) => encloses(holder, one)))) ?? repeated[0];
}

/**
 * The paths that find an item and its fellows, and nothing of another kind.
 * @param {Element} item
 * @param {Element[]} parts
 * @param {string} [word] a text that each item must have
 * @returns {Level[][]}
 */
function pathsToItems(item, parts, word) {
  const wanted = fellows(item, parts).filter((one) => !word || wordFit(shownText(one), word));
  const [role, tag, testId, parent] = [roleOf(item).replace('presentation', ''), CSS.escape(item.localName), item.getAttribute('data-testid'), item.parentElement];
  const selectors = stableSelectors(item).filter((css) => css.includes('.'));
  if (parent) selectors.push(...[...stableSelectors(parent), CSS.escape(parent.localName)].map((css) => `${css} > ${tag}`));
  const narrower = parts.flatMap((part) => (part !== item && item.contains(part) ? selectors.map((css) => `${css}:has(${wayDown(item, part, true)})`) : []));
  // A total or a notice spans the columns.
  if (tag === 'tr') narrower.push(...selectors.map((css) => `${css}:has(> td:nth-child(${item.childElementCount}))`));
  /** @type {Level[]} */
  const own = [...(testId ? [{ testId }] : []), ...(role ? [{ role }] : []), ...[...selectors, ...narrower].map((css) => ({ css }))];
  const scopes = enclosuresOf(item).flatMap(({ locator, texts }) => (texts ? [] : [[locator]]));
  const paths = own.flatMap((level) => [...scopes.slice(0, 3), []].map((scope) => [...scope, { ...level, hasText: word }]));
  /** @type {(path: Level[], exactly: boolean) => boolean} */
  const finds = (path, exactly) => {
    const { matches } = resolve(path);
    const all = new Set(matches);
    // A grid may spread its items over several rows, and a table over several bodies.
    /** @type {(one: Element) => boolean} */
    const akin = (one) => alike(one, item) && Boolean(parent && one.parentElement && alike(one.parentElement, parent) && one.parentNode?.parentNode === parent.parentNode);
    return wanted.every((one) => all.has(one)) && (exactly ? all.size === wanted.length : matches.every((one) => akin(one) && fellows(one, []).length > 0));
  };
  const exact = paths.filter((path) => finds(path, true));
  return exact.length ? exact : paths.filter((path) => finds(path, false));
}

/**
 * The ways to go through every item like the one that holds an element.
 * @param {number} handle
 */
function waysToList(handle) {
  const element = elementOf(handle);
  // Two links side by side in a row are alike too, but no path tells them from those of the other rows.
  for (let from = /** @type {Element | null | undefined} */ (element), tries = 0; element && from && tries < 3; tries++) {
    const item = itemAround(from, [element]);
    if (!item) break;
    // A row that has no "PDF" yet is no item of the loop, and neither is the heading.
    const text = item === element ? '' : shownText(element);
    const constant = text && !/\d/.test(text) && text.length < 40 && fellows(item, [element]).filter((one) => wordFit(shownText(one), text)).length > 1;
    const paths = pathsToItems(item, [element], constant ? text : undefined);
    if (paths.length) return paths;
    from = parentOf(item);
  }
  return [];
}

/**
 * The locators that find a part within its item, with those first that find one in most of the other items too.
 * @param {Element} item
 * @param {Element} part
 * @param {Element[]} items
 * @param {boolean} worded whether a locator may go by what the part says
 * @returns {Level[]}
 */
function locatorsInItem(item, part, items, worded) {
  const says = (/** @type {Level} */ level) => level.name ?? level.text ?? level.label ?? level.title ?? level.altText ?? level.hasText;
  /** @type {Level[]} */
  let all = ownLocators(part).filter((level) => says(level) === undefined || (worded && !/\d/.test(says(level) ?? '')));
  if (item.contains(part)) {
    const cell = part.closest('td, th');
    const plain = part === cell ? [{ css: `${part.localName}:nth-child(${Array.from(item.children).indexOf(part) + 1})` }] : [];
    // In a table the column is what holds, since a cell may have a link in only some rows.
    all = [...all.filter((level) => !cell || says(level) || level.testId || level.css?.includes('.')), ...plain, { css: wayDown(item, part) }];
  } else if (item.nextElementSibling?.contains(part)) {
    const [chosen] = Array.from(part.classList).filter(looksChosen);
    const place = Array.from(item.nextElementSibling.querySelectorAll(part.localName)).indexOf(part) + 1;
    const own = chosen ? `[contains(concat(" ", @class, " "), " ${chosen} ")]` : `[${place}]`;
    all = [{ xpath: `following-sibling::*[1]/descendant::${part.localName}${own}` }];
  }
  const others = items.slice(0, SAMPLED_ITEMS);
  const scored = all.flatMap((level) => {
    const [only, another] = resolve([level], isRedrawn, item).matches;
    const counts = others.map((other) => resolve([level], isRedrawn, other).matches.length);
    return only === part && !another && counts.every((count) => count <= 1) ? [{ level, found: counts.filter(Boolean).length }] : [];
  });
  return scored.sort((a, b) => b.found - a.found).map(({ level }) => level);
}

/**
 * How to name an element by the current item of a loop, if it is in that.
 * @param {Level[]} path to the item
 * @param {number} handle
 */
function waysInItem(path, handle) {
  const { matches, level, frame } = resolve(path);
  const [item] = matches;
  if (frame && item) return { state: 'frame', level, handle: handleOf(item) };
  const element = elementOf(handle);
  if (!item || !element || !encloses(item, element)) return { state: 'missing', level };
  const items = resolve(path.with(-1, { ...path.at(-1), pin: undefined })).matches;
  return { state: 'found', locators: item === element ? [{}] : locatorsInItem(item, element, items, true) };
}

expose({ waysToList, waysInItem });
