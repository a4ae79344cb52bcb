// Reading the texts of an extract step, for all of its rows at once.

/**
 * @typedef {object} Column
 * @property {Level[]} path from the row; an empty one means the row itself
 * @property {string} [attribute]
 * @property {boolean} [flag] the field is a boolean, so an attribute counts by being there
 */

/** Elements that hold data without ever showing. */
const UNSHOWN = 'meta, link, title, script, option, input[type=hidden i]';
const ADDRESSES = /^(href|src|action|formaction|poster|cite)$/i;
const PASSWORDS = 'input:is([type=password i], [autocomplete~=current-password i], [autocomplete~=new-password i])';

/**
 * One try. A cell that is in an iframe is left null and listed in `framed`, for Go to follow.
 * @param {{path: Level[], columns: Column[], all: boolean, limit: number, maxRows: number, maxText: number}} query
 */
function extractRows({ path, columns, all, limit, maxRows, maxText }) {
  const { matches, level, frame } = resolve(path, (element) => element.matches(UNSHOWN));
  const [first, another] = matches;
  if (another && (frame || !all)) return { state: 'ambiguous', level, count: matches.length, rivals: matches.slice(0, 4).map(sketch) };
  if (frame && first) return { state: 'frame', level, handle: handleOf(first) };
  if (!first) searchAgain();
  const taken = limit ? matches.slice(0, limit) : matches;
  if (taken.length > maxRows) return { state: 'excess', level };
  /** @type {object[]} */
  const framed = [];
  const plain = columns.map(() => false);
  const rows = [];
  let size = 0;
  for (const [row, match] of taken.entries()) {
    const texts = [];
    for (const [column, one] of columns.entries()) {
      const cell = extractCell(one, match);
      if (cell.state === 'frame') framed.push({ ...cell, row, column });
      else if (cell.state !== 'found') return { ...cell, level, cell: { row, column } };
      if (cell.plain) plain[column] = true;
      size += cell.text?.length ?? 0;
      texts.push(cell.text ?? null);
    }
    if (size > maxText) return { state: 'excess', level };
    rows.push(texts);
  }
  const lang = closest(first, '[lang]')?.getAttribute('lang') ?? '';
  return { state: 'found', level, fresh: !first || isFresh(first), rows, lang, plain, framed };
}

/**
 * @param {Column} column
 * @param {Scope} [row]
 * @returns {{state: string, text?: string, plain?: boolean, level?: number, handle?: number, count?: number, rivals?: Sketch[]}}
 */
function extractCell({ path, attribute, flag }, row = document) {
  /** @type {(element: Element) => boolean} */
  const usable = (element) => Boolean(attribute) || isRendered(element) || element.matches(UNSHOWN);
  const { matches, level, frame } = resolveCell(path, usable, row);
  const [match] = matches;
  if (!match) return { state: 'found' };
  if (matches.length > 1) return { state: 'ambiguous', count: matches.length, rivals: matches.slice(0, 4).map(sketch) };
  if (frame) return { state: 'frame', level, handle: handleOf(match) };
  if (attribute && !(attribute.toLowerCase() === 'value' && match.matches('input, select, textarea'))) {
    return { state: 'found', text: attributeText(match, attribute, flag) };
  }
  const text = match.matches('input, select, textarea') ? '' : shownText(match);
  const control = text ? undefined : soleControl(match);
  if (!control) return { state: 'found', text };
  if (control.matches(PASSWORDS)) return { state: 'password' };
  const plain = control.matches('input:is([type=number i], [type=range i]), progress, meter');
  return { state: 'found', text: attribute ? valueOf(control) : controlText(control), plain };
}

/**
 * @param {Level[]} path
 * @param {(element: Element) => boolean} usable
 * @param {Scope} row
 * @returns {Omit<Resolved, 'scopes'>}
 */
function resolveCell(path, usable, row) {
  const [first, inner] = path;
  if (!first) return { matches: [/** @type {Element} */ (row)], level: 0 };
  if (!inner && !first.hasText && first.nth === undefined) {
    // A lone candidate need not be measured, and measuring is most of the cost of a cell.
    const all = candidates(row, first, true);
    if (all.length <= 1) return { matches: all.filter(usable), level: 0 };
  } else if (!inner && !first.hasText && !first.match) {
    // An empty cell may have no size, and must still count, or each one after it would be read in its place.
    const [lists, kind] = [once(listsOfRow, row), once(kindOfLevel, first)];
    if (!lists.has(kind)) lists.set(kind, candidates(row, first, false).filter((element) => first.role || isRendered(element)));
    const nth = lists.get(kind)?.at(first.nth ?? 0);
    if (nth) return { matches: [nth], level: 0 };
    if (lists.get(kind)?.length) return { matches: [], level: 0 };
  }
  return resolve(path, usable, row);
}

/**
 * The candidates that a row's fields share, where they differ only in nth.
 * @returns {Map<string, Element[]>}
 */
function listsOfRow() {
  return new Map();
}

/** @param {Level} level */
function kindOfLevel(level) {
  return JSON.stringify({ ...level, nth: undefined });
}

/**
 * The control that an element with no text is, or shows: the cell of an editable table holds one.
 * @param {Element} element
 */
function soleControl(element) {
  const controls = 'input, select, textarea, progress, meter, [aria-checked]';
  if (element.matches(controls)) return element;
  const inner = element.firstElementChild || element.shadowRoot ? queryAll(element, controls).filter(isVisible) : [];
  return inner.length === 1 ? inner[0] : undefined;
}

/** @param {Element} control */
function controlText(control) {
  if (control instanceof HTMLSelectElement) return Array.from(control.selectedOptions, (option) => collapse(option.label)).join(', ');
  if (control instanceof HTMLProgressElement || control instanceof HTMLMeterElement) return String(control.value);
  return String(checkedState(control) ?? valueOf(control));
}

/**
 * @param {Element} element
 * @param {string} attribute
 * @param {boolean | undefined} flag
 */
function attributeText(element, attribute, flag) {
  // The attribute holds only how a checkbox began.
  if (attribute === 'checked' && element instanceof HTMLInputElement) return String(element.checked);
  const text = element.getAttribute(attribute) ?? undefined;
  if (flag && (!text || text === attribute)) return String(text !== undefined);
  return (text && ADDRESSES.test(attribute) && URL.parse(text, element.baseURI)?.href) || text;
}

expose({ extractRows, extractCell });
