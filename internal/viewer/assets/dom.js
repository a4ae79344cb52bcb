// Builds elements. A string only ever becomes a text node or the value of an attribute.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | (Leaf | Leaf[])[]} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => void)>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {string | Attributes} attributes a string is the class; `onclick` and the like take functions
 * @param {Child[]} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(typeof attributes === "string" ? { class: attributes } : attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (value || value === 0) element.setAttribute(name, value === true ? "" : String(value));
  }
  return fill(element, ...children);
}

/**
 * Replaces an element's children. Empty ones are left out, but for the number 0.
 * @template {Element} E
 * @param {E} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  const all = document.createDocumentFragment();
  for (const child of children.flat(2)) if (child || child === 0) all.append(typeof child === "object" ? child : String(child));
  element.replaceChildren(all);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {string | Attributes} [attributes]
 * @param {Child[]} children
 */
export function h(tag, attributes = "", ...children) {
  return build(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} T
 * @param {T} tag
 * @param {string | Attributes} [attributes]
 * @param {Child[]} children
 */
export function svg(tag, attributes = "", ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * The policy forbids the style attribute, but not this.
 * @template {HTMLElement} E
 * @param {E} element
 * @param {Partial<CSSStyleDeclaration>} style
 */
export function styled(element, style) {
  Object.assign(element.style, style);
  return element;
}
