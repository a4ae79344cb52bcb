// ARIA roles, as WAI-ARIA 1.2 and the HTML accessibility mappings give them.

const ROLES = new Set(
  `alert alertdialog application article banner blockquote button caption cell checkbox code columnheader combobox
  comment complementary contentinfo definition deletion dialog directory document emphasis feed figure form generic grid
  gridcell group heading image img insertion link list listbox listitem log main mark marquee math menu menubar menuitem
  menuitemcheckbox menuitemradio meter navigation none note option paragraph presentation progressbar radio radiogroup
  region row rowgroup rowheader scrollbar search searchbox sectionfooter sectionheader separator slider spinbutton
  status strong subscript suggestion superscript switch tab table tablist tabpanel term textbox time timer toolbar
  tooltip tree treegrid treeitem`.split(/\s+/),
);

/**
 * The tags that can have each role without saying so.
 * @type {Record<string, string>}
 */
const TAGS_OF_ROLE = {
  article: 'article', banner: 'header', blockquote: 'blockquote', button: 'button,input', caption: 'caption', cell: 'td',
  checkbox: 'input', code: 'code', columnheader: 'th', combobox: 'select,input', complementary: 'aside',
  contentinfo: 'footer', definition: 'dd', deletion: 'del', dialog: 'dialog', document: 'html', emphasis: 'em',
  figure: 'figure', form: 'form', gridcell: 'td', group: 'details,fieldset,optgroup', heading: 'h1,h2,h3,h4,h5,h6',
  img: 'img,svg', insertion: 'ins', link: 'a,area', list: 'ul,ol,menu', listbox: 'select,datalist', listitem: 'li',
  main: 'main', mark: 'mark', math: 'math', meter: 'meter', navigation: 'nav', option: 'option', paragraph: 'p',
  progressbar: 'progress', radio: 'input', region: 'section', row: 'tr', rowgroup: 'thead,tbody,tfoot', rowheader: 'th',
  search: 'search', searchbox: 'input', sectionfooter: 'footer', sectionheader: 'header', separator: 'hr',
  slider: 'input', spinbutton: 'input', status: 'output', strong: 'strong', subscript: 'sub', superscript: 'sup',
  table: 'table', term: 'dt,dfn', textbox: 'textarea,input', time: 'time',
};

const ROLE_OF_TAG = new Map(
  Object.entries(TAGS_OF_ROLE).flatMap(([role, tags]) => tags.split(',').map((tag) => /** @type {const} */ ([tag, role]))),
);

/** @type {Record<string, string>} */
const ROLE_OF_INPUT = {
  button: 'button', submit: 'button', reset: 'button', image: 'button', file: 'button', checkbox: 'checkbox',
  radio: 'radio', range: 'slider', number: 'spinbutton', search: 'searchbox', hidden: '',
};

const NAMED = '[aria-label], [aria-labelledby]';

/**
 * A selector for every element that might have a role.
 * @param {string} role
 */
function selectorOfRole(role) {
  if (role === 'presentation') return '[role~=none i],[role~=presentation i],img[alt=""],li,tr,td,th,thead,tbody,tfoot';
  const explicit = role === 'img' ? '[role~=img i],[role~=image i]' : `[role~="${CSS.escape(role)}" i]`;
  return Object.hasOwn(TAGS_OF_ROLE, role) ? `${TAGS_OF_ROLE[role]},${explicit}` : explicit;
}

/**
 * An element's role, or '' if it has none.
 * @param {Element} element
 * @returns {string}
 */
function roleOf(element) {
  const stated = statedRole(element);
  if (stated !== 'presentation') return stated || nativeRole(element);
  // An element that takes focus or has a name cannot opt out of its role.
  const insists = element.matches(`${NAMED}, [aria-describedby], [tabindex], a[href], :is(button, input, select, textarea):enabled`);
  return insists ? nativeRole(element) : 'presentation';
}

/** @param {Element} element */
function statedRole(element) {
  const words = element.getAttribute('role')?.toLowerCase().split(/\s+/);
  return canonicalRole(words?.find((word) => ROLES.has(word) || /^(doc|graphics)-./.test(word)) ?? '');
}

/**
 * Two roles have a second name.
 * @param {string} role
 */
function canonicalRole(role) {
  return role === 'image' ? 'img' : role === 'none' ? 'presentation' : role;
}

/**
 * @param {Element} element
 * @returns {string}
 */
function nativeRole(element) {
  const tag = element.localName;
  if (element instanceof HTMLInputElement) {
    if (element.list && /^(text|search|email|tel|url)$/.test(element.type)) return 'combobox';
    return ROLE_OF_INPUT[element.type] ?? 'textbox';
  }
  if (element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? 'listbox' : 'combobox';
  switch (tag) {
    case 'a':
    case 'area':
      return element.hasAttribute('href') ? 'link' : '';
    case 'header':
    case 'footer':
      return closest(parentOf(element), SECTIONS) ? `section${tag}` : tag === 'header' ? 'banner' : 'contentinfo';
    case 'form':
    case 'section':
      return element.matches(NAMED) ? (ROLE_OF_TAG.get(tag) ?? '') : '';
    case 'img':
      return element.getAttribute('alt') === '' && !element.matches(`${NAMED}, [title], [tabindex]`) ? 'presentation' : 'img';
    case 'li':
      return element.parentElement && statedRole(element.parentElement) === 'presentation' ? 'presentation' : 'listitem';
    case 'thead':
    case 'tbody':
    case 'tfoot':
    case 'tr':
    case 'td':
    case 'th':
      return tablePartRole(element);
    default:
      return ROLE_OF_TAG.get(tag) ?? '';
  }
}

const SECTIONS =
  ':is(article, aside, main, nav, section):not([role]), [role=article], [role=complementary], [role=main], [role=navigation], [role=region]';

/** @param {Element} part */
function tablePartRole(part) {
  const table = part.closest('table');
  const kind = table ? once(roleOf, table) : 'table';
  if (kind === 'presentation') return kind;
  if (part.localName === 'td') return kind === 'grid' || kind === 'treegrid' ? 'gridcell' : 'cell';
  if (part.localName !== 'th') return part.localName === 'tr' ? 'row' : 'rowgroup';
  const scope = part.getAttribute('scope')?.toLowerCase() ?? '';
  if (scope.startsWith('col')) return 'columnheader';
  if (scope.startsWith('row')) return 'rowheader';
  const besideData = Array.from(part.parentElement?.children ?? []).some((cell) => cell.localName === 'td' && cell.hasChildNodes());
  return besideData ? 'rowheader' : 'columnheader';
}

/**
 * Whether an element is left out of the accessibility tree.
 * @param {Element} element
 */
function isHiddenFromRoles(element) {
  const hiding = '[aria-hidden="true" i]';
  return !isRendered(element) || Boolean(shadowRoots().length ? closest(element, hiding) : element.closest(hiding));
}

/**
 * The state of a checkbox, radio button, switch or toggle, or undefined for any other element.
 * @param {Element} element
 */
function checkedState(element) {
  // A drawn switch may keep its state in the attribute of its hidden input, and cancel the input's own clicks.
  const drawn = element.matches('[role=switch][aria-checked]') && !isVisible(element);
  if (element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type) && !drawn) return element.checked;
  const state = element.getAttribute('aria-checked') ?? element.getAttribute('aria-pressed');
  if (state !== null) return state.toLowerCase() === 'true';
  return /^(checkbox|radio|switch|menuitemcheckbox|menuitemradio)$/.test(statedRole(element)) ? false : undefined;
}
