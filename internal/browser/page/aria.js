// Comparing an element with an outline of roles and names, in the form of Playwright's aria snapshots.

/**
 * @typedef {object} AriaNode
 * @property {string} role "text" for a text, which is then the name
 * @property {string} name
 * @property {AriaNode[]} children
 * @property {Element} [element]
 * @property {boolean} [secret]
 */

/** @typedef {{text: string, regex?: boolean}} AriaText */

/**
 * @typedef {object} AriaEntry
 * @property {string} role
 * @property {AriaText} [name]
 * @property {Record<string, string>} [states]
 * @property {Record<string, AriaText>} [props]
 * @property {string} [mode]
 * @property {AriaEntry[]} [children]
 */

/**
 * The nodes that an element stands for: itself, or, if it has no role, those of its content.
 * @param {Element} top
 */
function ariaTree(top) {
  /** @type {Set<Node>} */
  const seen = new Set();
  /** @type {(into: AriaNode[], text: string) => void} */
  const write = (into, text) => {
    const last = into.at(-1);
    if (last?.role === 'text') last.name += text;
    else into.push({ role: 'text', name: text, children: [] });
  };
  /** @type {(node: Node, into: AriaNode[]) => void} */
  const visit = (node, into) => {
    if (seen.has(node)) return;
    seen.add(node);
    if (node instanceof Text) write(into, node.data);
    if (!(node instanceof Element) || UNREAD.has(node.localName) || node.matches('[aria-hidden="true" i]') || !isRendered(node)) return;
    const role = isFrame(node) ? 'iframe' : roleOf(node);
    const gap = node.localName === 'br' || styleOf(node).display !== 'inline' ? ' ' : '';
    const hasRole = !/^(|presentation|sectionheader|sectionfooter|doc-.*|graphics-.*)$/.test(role);
    const children = hasRole ? [] : into;
    write(into, gap);
    const isField = node.matches('input, textarea');
    if (isField && hasRole && !node.matches('[type=checkbox i], [type=radio i], [type=file i]')) {
      children.push({ role: 'text', name: valueOf(node), children: [], secret: node.matches(PASSWORDS) });
    }
    write(children, gap + generatedText(node, '::before'));
    const shut = isField || (node instanceof HTMLDetailsElement && !node.open);
    for (const child of [...childrenOf(node), ...referred(node, 'aria-owns')]) if (!shut || child instanceof Element) visit(child, children);
    write(children, generatedText(node, '::after'));
    if (hasRole) into.push({ role, name: nameOf(node), children: tidyAria(children), element: node });
    write(into, gap);
  };
  /** @type {AriaNode[]} */
  const nodes = [];
  visit(top, nodes);
  return tidyAria(nodes);
}

/** @param {AriaNode[]} nodes */
function tidyAria(nodes) {
  for (const node of nodes) node.name = collapse(node.name);
  return nodes.filter((node) => node.role !== 'text' || node.name);
}

/**
 * A node's children, without a text that only repeats its name.
 * @param {AriaNode} node
 */
function ariaContent(node) {
  const [only, another] = node.children;
  return only?.role === 'text' && !another && only.name === node.name ? [] : node.children;
}

/**
 * @param {Element} element
 * @param {string} state
 */
function ariaState(element, state) {
  const stated = element.getAttribute(`aria-${state}`)?.toLowerCase();
  if (state === 'level') return /^h([1-6])$/.exec(element.localName)?.[1] ?? stated;
  if (state === 'active') return String(element === focused());
  if (state === 'disabled') return String(isDisabled(element));
  if (state === 'invalid') return String(stated ? stated !== 'false' : element.matches(':is(input, select, textarea):invalid'));
  if (state === 'selected' && element instanceof HTMLOptionElement) return String(element.selected);
  if (state === 'expanded' && element instanceof HTMLDetailsElement) return String(element.open);
  if (state === 'checked' && element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type)) {
    return element.indeterminate ? 'mixed' : String(element.checked);
  }
  return stated === 'true' || stated === 'mixed' ? stated : 'false';
}

/**
 * @param {string} text
 * @param {AriaText} wanted
 */
function ariaTextFits(text, wanted) {
  return wanted.regex ? once(regexOf, wanted.text).test(text) : collapse(text) === collapse(wanted.text);
}

/**
 * @param {AriaNode} node
 * @param {AriaEntry} entry
 * @param {string} [inherited] the mode of the entry's parent
 * @returns {boolean}
 */
function ariaFits(node, entry, inherited) {
  const { element } = node;
  if (node.role !== canonicalRole(entry.role) || (entry.name && !ariaTextFits(node.name, entry.name))) return false;
  if (!element) return true;
  /** @type {(prop: [string, AriaText]) => boolean} */
  const propFits = ([prop, wanted]) => ariaTextFits(element.getAttribute(prop === 'url' ? 'href' : prop) ?? '', wanted);
  return (
    Object.entries(entry.states ?? {}).every(([state, value]) => ariaState(element, state) === value) &&
    Object.entries(entry.props ?? {}).every(propFits) &&
    ariaListFits(ariaContent(node), entry.children ?? [], entry.mode ?? (inherited === 'deep-equal' ? inherited : undefined))
  );
}

/**
 * By default the entries must be among the nodes, in order.
 * @param {AriaNode[]} nodes
 * @param {AriaEntry[]} entries
 * @param {string | undefined} mode
 */
function ariaListFits(nodes, entries, mode) {
  if (mode && mode !== 'contain' && nodes.length !== entries.length) return false;
  let at = 0;
  for (const node of nodes) {
    const entry = entries[at];
    if (!entry) break;
    if (ariaFits(node, entry, mode)) at++;
  }
  return at === entries.length;
}

/**
 * What an element has in place of an outline, or undefined if it contains it, at any depth.
 * @param {Element} element
 * @param {AriaEntry} outline
 */
function ariaMismatch(element, outline) {
  const tree = ariaTree(element);
  /** @type {(nodes: AriaNode[]) => boolean} */
  const holds = (nodes) => ariaListFits(nodes, outline.children ?? [], outline.mode) || nodes.some((node) => holds(ariaContent(node)));
  return holds(tree) ? undefined : ariaWords(tree.slice(0, 50)) || 'empty';
}

/**
 * @param {AriaNode[]} nodes
 * @returns {string}
 */
function ariaWords(nodes) {
  const words = nodes.map((node) => {
    const { element, name, role } = node;
    const states = ['level', 'checked', 'pressed', 'disabled', 'expanded', 'selected'].map((state) => {
      const value = element && ariaState(element, state);
      return !value || value === 'false' ? '' : ` [${state}${value === 'true' ? '' : `=${value}`}]`;
    });
    const inner = ariaWords(ariaContent(node).slice(0, 50));
    return `${role}${name && !node.secret ? ` '${name}'` : ''}${states.join('')}${inner && ` (${inner})`}`;
  });
  return words.join(', ');
}
