// Finding where the values that a model has read stand on the page, and ways to name those places that hold for other values.

/**
 * A value as the model gave it.
 * @typedef {object} Sample
 * @property {string} text
 * @property {boolean} [number] the page may write it with other separators
 * @property {string} [end] the text runs on to these words
 * @property {boolean} [link] the value is the address of the link with this text
 */

const MAX_HOLDERS = 60;

/**
 * The part of a text that a sample stands for, or ''.
 * @param {string} text
 * @param {Sample} sample
 */
function quoteOf(text, sample) {
  if (sample.end) return lower(text).includes(lower(sample.text)) && lower(text).includes(lower(sample.end)) ? text : '';
  if (!sample.number) return wordFit(text, sample.text) ? text.slice(lower(text).indexOf(lower(sample.text))).slice(0, collapse(sample.text).length) : '';
  /** @type {(number: string) => string} */
  const digits = (number) => number.replace(/[.,]0{1,2}$|(?<=[.,]\d)0$/, '').replace(/\D/g, '');
  return Array.from(text.matchAll(/(?<![\p{L}\d])\d+(?:[.,' ]\d{3}(?!\d))*(?:[.,]\d+)?/gu), ([number]) => number).find((number) => digits(number) === digits(sample.text)) ?? '';
}

/**
 * What an extraction would read of an element.
 * @param {Element} element
 */
function readingOf(element) {
  return element.matches(PASSWORDS) ? '' : (extractCell({ path: [] }, element).text ?? '');
}

/**
 * The smallest elements that show a sample, with those first that show nothing else.
 * @param {Scope} scope
 * @param {Sample} sample
 */
function holdersOf(scope, sample) {
  const possible = mayContain(sample.number ? (/\d{1,3}/.exec(sample.text.replace(/(?<=\d)(?=(\d{3})+(\.|$))/g, ' '))?.[0] ?? '') : sample.text);
  const all = [...(scope instanceof Element ? [scope] : []), ...queryAll(scope, '*')].filter(
    (one) => !UNREAD.has(one.localName) && (possible(one) || one.matches('input, textarea')) && isVisible(one) && quoteOf(once(readingOf, one), sample),
  );
  const spare = (/** @type {Element} */ one) => once(readingOf, one).length - quoteOf(once(readingOf, one), sample).length;
  const holders = innermost(all).map((one) => (sample.link ? closest(one, 'a[href]') : one)).filter((one) => one !== undefined);
  return holders.sort((a, b) => Math.min(spare(a), 12) - Math.min(spare(b), 12)).slice(0, MAX_HOLDERS);
}

/**
 * @param {Element} holder
 * @param {Sample} sample
 */
function reading(holder, sample) {
  const text = once(readingOf, holder);
  return { text, quote: quoteOf(text, sample) };
}

/**
 * The lists whose first items may be those that the model has read, with a way to each column.
 * @param {(Sample | null)[][]} rows
 */
function waysToRows(rows) {
  const first = rows[0] ?? [];
  const anchor = first.filter((sample) => sample !== null).sort((a, b) => Number(a.number ?? 0) - Number(b.number ?? 0) || b.text.length - a.text.length)[0];
  const found = [];
  for (const holder of anchor ? holdersOf(document, anchor).slice(0, 5) : []) {
    /** @type {Element | undefined} */
    let item = itemAround(holder, [holder]);
    for (let tries = 0; item && tries < 3; tries++) {
      /** @type {object | undefined} */
      const list = waysToColumns(item, holder, rows);
      if (list) found.push(list);
      /** @type {Element | null} */
      const outer = parentOf(item);
      item = list || !outer ? undefined : itemAround(outer, [holder]);
    }
  }
  return found;
}

/**
 * @param {Element} item
 * @param {Element} anchor
 * @param {(Sample | null)[][]} rows
 */
function waysToColumns(item, anchor, rows) {
  const paths = pathsToItems(item, [anchor]);
  const items = paths[0] ? resolve(paths[0]).matches : [];
  const columns = (rows[0] ?? []).map((_, column) => {
    // The example of each column is the first row that has it.
    const row = rows.findIndex((cells) => cells[column]);
    const [sample, scope] = [rows[row]?.[column], items[items.indexOf(item) + row]];
    if (!sample || !scope) return [];
    const beside = scope.nextElementSibling && !items.includes(scope.nextElementSibling) ? holdersOf(scope.nextElementSibling, sample) : [];
    return [...holdersOf(scope, sample), ...beside].slice(0, 4).flatMap((holder) => {
      const ways = holder === scope ? [[]] : locatorsInItem(scope, holder, items, false).slice(0, 3).map((level) => [level]);
      return ways.map((path) => ({ path, ...reading(holder, sample) }));
    });
  });
  return paths.length && columns.every((ways) => ways.length) ? { paths, columns } : undefined;
}

/**
 * The text of the label that stands before a value, as in a definition list, and the way from there to the value.
 * @param {Element} holder
 * @returns {Level[]}
 */
function byNeighbour(holder) {
  const box = closest(holder, (at) => at.previousElementSibling || shownText(at) !== shownText(holder));
  const label = box?.previousElementSibling;
  const text = collapse(label?.textContent ?? '');
  if (!box || !label || !text || text.length > 60 || /["\d]/.test(text) || shownText(box) !== shownText(holder)) return [];
  return [{ xpath: `//${label.localName}[normalize-space()="${text}"]/following-sibling::*[1]` }];
}

/**
 * Each place that shows a value, with the paths that find it and owe nothing to the value.
 * @param {Sample} sample
 */
function waysToValue(sample) {
  return holdersOf(document, sample).map((holder) => placeOfValue(holder, sample));
}

/**
 * @param {Element} holder
 * @param {Sample} sample
 */
function placeOfValue(holder, sample) {
  const { text, quote } = reading(holder, sample);
  const own = ownLocators(holder).filter((level) => level.label || level.placeholder || (level.name ?? level.text ?? level.hasText ?? level.title ?? level.altText) === undefined);
  const lead = collapse(text.slice(0, text.indexOf(quote)).replace(/[^\p{L}:]+$/u, ''));
  if (/^\D{3,60}$/.test(lead)) own.unshift({ text: lead, match: 'contains' });
  const bare = own.splice(-1);
  const scopes = enclosuresOf(holder);
  const row = closest(parentOf(holder), ITEMS);
  const inRow = row ? locatorsInItem(row, holder, [], false).slice(0, 1) : [];
  const byRow = scopes.slice(0, 2).flatMap(({ locator, texts = [] }) => texts.slice(0, 8).flatMap((hasText) => inRow.map((level) => [{ ...locator, hasText }, level])));
  const scoped = scopes.flatMap(({ locator, texts }) => (texts ? [] : [...own, ...bare].map((level) => [locator, level])));
  const heading = /^(heading|status|alert|main|article)$/.test(roleOf(holder)) ? [...bare, { css: holder.localName }] : [];
  const paths = [...[...own, ...byNeighbour(holder), ...heading].map((level) => [level]), ...byRow, ...scoped, [{ css: `body ${wayDown(document.body, holder)}` }]];
  const unique = paths.filter((path) => {
    const [only, another] = resolve(path).matches;
    return only && !another && encloses(only, holder) && once(readingOf, only) === text;
  });
  const around = row ?? closest(parentOf(holder), (at) => shownText(at) !== text);
  return { text, quote, paths: unique, near: around ? bounded(shownText(around)) : '' };
}

expose({ waysToRows, waysToValue });
