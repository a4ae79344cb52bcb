// What a model is shown of a document: its visible text, line by line, with the controls in their places.
// Nothing is cut short here. Go redacts first, since a secret that is cut in two cannot be recognised.

/**
 * @typedef {object} Shown
 * @property {number} handle
 * @property {string} role
 * @property {string} name
 * @property {string} [hint] for an element with no name
 * @property {string} [context] what its row starts with
 * @property {string} [value]
 * @property {boolean} [checked]
 * @property {string[]} [states]
 * @property {string[]} [options]
 */

/** @typedef {{text: string} | {element: Shown}} Piece */

const MAX_PIECES = 30000;

const OPERABLE_ROLES = new Set(
  `button checkbox combobox link menuitem menuitemcheckbox menuitemradio option radio searchbox slider spinbutton
  switch tab textbox treeitem`.split(/\s+/),
);
const CELL_ROLES = new Set(['cell', 'gridcell', 'columnheader', 'rowheader']);
const DIALOGS = 'dialog[open], [role=dialog], [role=alertdialog]';

/**
 * What a line starts with, by the role of its element.
 * @type {Record<string, string>}
 */
const LEADS = { heading: '# ', alert: 'Alert: ', status: 'Status: ' };

class Outline {
  /** @type {Piece[][]} */
  lines = [];
  /** @type {Piece[]} */
  line = [];
  count = 0;
  /** Inside a cell, blocks do not end the line, so that a row stays one line. */
  cells = 0;

  /** @param {string} text */
  write(text) {
    const last = this.line.at(-1);
    if (last && 'text' in last) last.text += text;
    else if (text) this.add({ text });
  }

  /** @param {Piece} piece */
  add(piece) {
    this.line.push(piece);
    this.count++;
  }

  endLine() {
    if (this.cells) return this.write(' ');
    if (this.line.some((piece) => 'element' in piece || piece.text.trim())) this.lines.push(this.line);
    else this.count -= this.line.length;
    this.line = [];
  }

  /**
   * @param {Element} element
   * @param {boolean} quiet whether the text here is already in a control's name
   */
  element(element, quiet) {
    if (UNREAD.has(element.localName) || this.count > MAX_PIECES) return;
    const style = styleOf(element);
    const kind = operableAs(element, style);
    if (!kind && style.display === 'none') return;
    const role = roleOf(element);
    // The cell of a layout table holds a whole page.
    const cell = CELL_ROLES.has(role) && !element.querySelector('table, form, h1, h2') && (element.textContent ?? '').length < 500;
    // A field stays on the line of the words before it, which may be all that names it.
    const block = !cell && !element.matches('input, select, textarea') && (element.localName === 'br' || !/^(inline|contents)/.test(style.display));
    const gap = !block && partsWords(element, style) ? ' ' : '';

    if (block) this.endLine();
    this.write(cell && element.previousElementSibling ? ' | ' : gap);
    if (Object.hasOwn(LEADS, role) && isVisible(element) && element.textContent?.trim()) this.write(LEADS[role] ?? '');
    if (cell) this.cells++;
    if (kind) this.add({ element: shownAs(element, kind) });
    else if (element instanceof HTMLImageElement && element.alt && !quiet && isVisible(element)) this.write(` (image: ${element.alt}) `);
    if (!kind || !isLeaf(element, kind)) this.children(element, style, quiet || namesControl(element));
    if (cell) this.cells--;
    if (block) this.endLine();
    else this.write(gap);
  }

  /**
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {boolean} quiet
   */
  children(element, style, quiet) {
    const closed = element instanceof HTMLDetailsElement && !element.open;
    if (element.matches('select, textarea, iframe, svg:not(:has(text, a))') || style.contentVisibility === 'hidden') return;
    for (const node of childrenOf(element)) {
      if (node instanceof Text && !quiet && !closed && style.visibility === 'visible') this.write(node.data);
      if (node instanceof Element && (!closed || node.localName === 'summary') && !once(openDialogs, undefined).includes(node)) {
        this.element(node, quiet);
      }
    }
  }
}

function openDialogs() {
  return queryAll(document, DIALOGS).filter(isVisible);
}

/**
 * A control that the page hides and draws for itself, and that the step for it can still work.
 * @param {Element} element
 */
function isRedrawn(element) {
  if (element.matches('input:is([type=checkbox i], [type=radio i])')) return Boolean(NEEDS.check.usable?.(element));
  return element.localName === 'select' && Boolean(NEEDS.select.usable?.(element));
}

/**
 * The word for an element that a step can act on, or '' for any other.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function operableAs(element, style) {
  const role = roleOf(element);
  let kind = '';
  if (isFrame(element)) kind = 'frame';
  else if (element.matches('input[type=password i]')) kind = 'password';
  else if (OPERABLE_ROLES.has(role) || element.localName === 'select') kind = role;
  else if (element.matches('[contenteditable]:not([contenteditable=false i])')) kind = 'textbox';
  else if (looksClickable(element, style)) kind = 'clickable';
  return kind && (isVisible(element) || isRedrawn(element)) ? kind : '';
}

/**
 * An isolated world cannot see listeners, so this goes by what tells a person that an element can be clicked.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function looksClickable(element, style) {
  if (element.matches('html, body') || (element instanceof HTMLLabelElement && element.control)) return false;
  if (element.matches('summary, [onclick], [onmousedown], [tabindex="0"]')) return true;
  const parent = parentOf(element);
  return style.cursor === 'pointer' && (!parent || styleOf(parent).cursor !== 'pointer');
}

/**
 * Whether an element's name says all that is inside it.
 * @param {Element} element
 * @param {string} kind
 */
function isLeaf(element, kind) {
  if (element.matches('select, textarea, iframe') || kind === 'textbox') return true;
  const wraps = element.shadowRoot !== null || element.querySelector(`${CONTROLS}, [role=treeitem], iframe`) !== null;
  return !wraps && (kind !== 'clickable' || (element.textContent ?? '').length < 200);
}

/** @param {Element} element */
function namesControl(element) {
  const control = element instanceof HTMLLabelElement ? element.control : null;
  return control !== null && !control.matches(NAMED) && Boolean(operableAs(control, styleOf(control)));
}

/**
 * @param {Element} element
 * @param {string} kind
 * @returns {Shown}
 */
function shownAs(element, kind) {
  const name = kind !== 'clickable' ? nameOf(element) : isLeaf(element, kind) ? shownText(element) || nameOf(element) : '';
  const row = closest(element, ITEMS);
  /** @type {Shown} */
  const shown = { handle: handleOf(element), role: kind, name, checked: checkedState(element), states: statesOf(element) };
  shown.context = row && once(piecesOfText, row)[0];
  if (!name) shown.hint = ['name', 'href', 'data-testid', 'id', 'class'].map((key) => element.getAttribute(key)).find(Boolean) ?? undefined;
  if (element instanceof HTMLSelectElement) {
    shown.value = ownText(element);
    shown.options = Array.from(element.options).flatMap((option) => (option.disabled || option.hidden ? [] : option.label));
  } else if (kind === 'password' || element.matches('[autocomplete$=password i]') || entrusted.has(element)) {
    // A page may show a password on request, or reformat a secret past what can be redacted.
    if (valueOf(element)) shown.states?.push('filled');
  } else if (/^(textbox|searchbox|combobox|spinbutton|slider)$/.test(kind)) {
    shown.value = element.getAttribute('aria-valuenow') ?? valueOf(element);
  }
  return shown;
}

/** @param {Element} element */
function statesOf(element) {
  const states = ['selected', 'expanded', 'invalid'].filter((state) => element.getAttribute(`aria-${state}`) === 'true');
  if (isDisabled(element)) states.push('disabled');
  if (element.matches('[required], [aria-required=true]')) states.push('required');
  if (element.matches('[readonly]')) states.push('readonly');
  if (element.matches(':user-invalid') && !states.includes('invalid')) states.push('invalid');
  if (element instanceof HTMLInputElement && (PICKED.test(element.type) || element.type === 'file')) states.push(`type=${element.type}`);
  const placeholder = placeholderOf(element);
  if (placeholder && collapse(placeholder) !== once(nameOf, element)) states.push(`placeholder=${placeholder}`);
  return states;
}

function snapshot() {
  const outline = new Outline();
  // Dialogs are added at the end of a document, where a long page would push them out of the first part.
  for (const dialog of once(openDialogs, undefined)) {
    outline.write(`Dialog: ${nameOf(dialog)}`);
    outline.endLine();
    outline.element(dialog, false);
    outline.endLine();
    outline.write('End of dialog');
    outline.endLine();
  }
  const root = document.body ?? document.documentElement;
  if (root) outline.element(root, false);
  outline.endLine();
  return {
    url: location.href,
    title: document.title,
    lines: outline.lines,
    cut: outline.count > MAX_PIECES,
    text: root ? shownText(root) : '',
  };
}

expose({ snapshot });
