// Walking the document as it is rendered: through open shadow roots and slots.

/** @typedef {Document | ShadowRoot | Element} Scope */

/**
 * The parent in the rendered tree.
 * @param {Element} element
 * @returns {Element | null}
 */
function parentOf(element) {
  return element.assignedSlot ?? hostParentOf(element);
}

/**
 * The parent in the markup, where a shadow root counts as part of its host.
 * @param {Element} element
 * @returns {Element | null}
 */
function hostParentOf(element) {
  const parent = element.parentNode;
  return parent instanceof ShadowRoot ? parent.host : element.parentElement;
}

/**
 * The children in the rendered tree.
 * @param {Element} element
 * @returns {Iterable<Node>}
 */
function childrenOf(element) {
  if (element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length) return assigned;
  }
  return (element.shadowRoot ?? element).childNodes;
}

/**
 * The element itself, or its nearest ancestor, that passes a test or matches a selector.
 * @param {Element | null | undefined} element
 * @param {string | ((element: Element) => unknown)} test
 * @returns {Element | undefined}
 */
function closest(element, test) {
  for (let at = element; at; at = parentOf(at)) {
    if (typeof test === 'string' ? at.matches(test) : test(at)) return at;
  }
  return undefined;
}

/**
 * Whether inner is outer or is rendered inside it.
 * @param {Scope} outer
 * @param {Element | null | undefined} inner
 */
function encloses(outer, inner) {
  if (!inner) return false;
  if (outer instanceof Document || outer.contains(inner)) return true;
  const top = outer instanceof ShadowRoot ? outer.host : outer;
  return Boolean(closest(inner, (at) => at === top));
}

/**
 * The scope and every open shadow root below it.
 * @param {Scope} scope
 * @returns {Scope[]}
 */
function treesOf(scope) {
  return [scope, ...(scope instanceof Document ? shadowRoots() : (once(rootsBelow, undefined).get(scope) ?? []))];
}

/** The open shadow roots below each node that has any. A table may have one in each of its rows. */
function rootsBelow() {
  /** @type {Map<Node, ShadowRoot[]>} */
  const below = new Map();
  for (const root of shadowRoots()) {
    for (let at = /** @type {Node | null} */ (root.host); at; at = at instanceof ShadowRoot ? at.host : at.parentNode) {
      if (!below.get(at)?.push(root)) below.set(at, [root]);
    }
  }
  return below;
}

/**
 * The elements below a scope that match a selector, in document order, through shadow roots.
 * @param {Scope} scope
 * @param {string} selector
 * @returns {Element[]}
 */
function queryAll(scope, selector) {
  const trees = treesOf(scope);
  if (trees.length === 1) return Array.from(scope.querySelectorAll(selector));
  return inOrder(trees.flatMap((tree) => Array.from(tree.querySelectorAll(selector))));
}

/**
 * An element's enclosing shadow hosts, outermost first, and then the element.
 * @param {Element} element
 * @returns {Element[]}
 */
function hostChain(element) {
  const root = element.getRootNode();
  return root instanceof ShadowRoot ? [...hostChain(root.host), element] : [element];
}

/**
 * Sorts elements into document order, without repeats.
 * @param {Iterable<Element>} list
 */
function inOrder(list) {
  return Array.from(new Set(list)).sort((a, b) => {
    const [left, right] = [once(hostChain, a), once(hostChain, b)];
    for (const [i, one] of left.entries()) {
      const other = right[i];
      if (!other) return 1;
      if (one !== other) return one.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1;
    }
    return -1;
  });
}

/**
 * The elements that an attribute such as aria-labelledby names.
 * @param {Element} element
 * @param {string} attribute
 * @returns {Element[]}
 */
function referred(element, attribute) {
  const ids = element.getAttribute(attribute);
  if (!ids) return [];
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  return ids.split(/\s+/).flatMap((id) => root.getElementById(id) ?? []);
}

/** @param {Element} element */
function styleOf(element) {
  return getComputedStyle(element);
}

/**
 * Whether an element is laid out and not hidden by style, whatever its size.
 * @param {Element} element
 * @returns {boolean}
 */
function isRendered(element) {
  if (element.checkVisibility({ visibilityProperty: true })) return true;
  // These have no box of their own, and show through their parent.
  const parent = parentOf(element);
  const style = styleOf(element);
  const boxless = style.display === 'contents' || (element.matches('option, optgroup, area') && style.display !== 'none');
  return boxless && style.visibility === 'visible' && parent !== null && isRendered(parent);
}

/**
 * Whether an element is rendered with some area.
 * @param {Element} element
 * @returns {boolean}
 */
function isVisible(element) {
  if (element.checkVisibility({ visibilityProperty: true })) {
    const { width, height } = element.getBoundingClientRect();
    return width > 0 && height > 0;
  }
  return styleOf(element).display === 'contents' && boxesOf(element).some((box) => box.width > 0 && box.height > 0);
}

/**
 * The boxes that an element takes up: one for each line, if it wraps.
 * @param {Element} element
 * @returns {DOMRect[]}
 */
function boxesOf(element) {
  const boxes = Array.from(element.getClientRects());
  if (boxes.length) return boxes;
  const range = document.createRange();
  range.selectNodeContents(element);
  return Array.from(range.getClientRects());
}

/** @param {Element} element */
function isDisabled(element) {
  return Boolean(
    closest(element, ':is(button, input, select, textarea, option, optgroup):disabled') ??
      closest(element, '[aria-disabled]')?.matches('[aria-disabled="true" i]'),
  );
}

/**
 * @param {Element} element
 * @returns {element is HTMLIFrameElement}
 */
function isFrame(element) {
  return element.localName === 'iframe' || element.localName === 'frame';
}

/** The focused element, through shadow roots. */
function focused() {
  let active = document.activeElement;
  while (active?.shadowRoot?.activeElement) active = active.shadowRoot.activeElement;
  return active;
}

/**
 * The topmost element at a point, through shadow roots.
 * @param {Point} point
 */
function elementAt({ x, y }) {
  let hit = document.elementFromPoint(x, y);
  while (hit?.shadowRoot) {
    const inner = hit.shadowRoot.elementFromPoint(x, y);
    if (!inner || inner === hit || inner.getRootNode() !== hit.shadowRoot) break;
    hit = inner;
  }
  // Chrome names the host for slotted text, and sends that text's events to its slot.
  for (const node of hit?.shadowRoot ? hit.childNodes : []) {
    if (!(node instanceof Text) || !node.assignedSlot) continue;
    const range = document.createRange();
    range.selectNodeContents(node);
    if (Array.from(range.getClientRects()).some((box) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom)) return node.assignedSlot;
  }
  return hit;
}

/** Elements that do something of their own when clicked. */
const CONTROLS =
  'a[href], button, input, select, textarea, summary, [role=button], [role=link], [role=menuitem], [role=tab], ' +
  '[role=checkbox], [role=radio], [role=switch], [role=option], [role=combobox], [role=textbox]';
