// A list of any length, of which only the rows in view exist.
import { h, styled } from "./dom.js";

/**
 * @template T
 * @param {string} label
 * @param {number} height of a row, in pixels
 * @param {(item: T, index: number) => HTMLElement} draw
 */
export function windowed(label, height, draw) {
  const spare = 8;
  const rows = h("div");
  const element = h("div", { class: "window", role: "group", "aria-label": label, onscroll: paint }, rows);
  /** @type {T[]} */
  let items = [];
  /** Rows that stay in view are kept, so that a scroll takes neither focus nor a click from them. @type {Map<number, HTMLElement>} */
  const drawn = new Map();
  let current = -1;
  let toReveal = false;

  function paint() {
    const view = element.clientHeight;
    if (toReveal && view > 0) {
      const top = current * height;
      const off = Math.min(0, top - element.scrollTop) || Math.max(0, top + height - element.scrollTop - view);
      element.scrollTop = Math.abs(off) > 2 * height ? top - (view - height) / 2 : element.scrollTop + off;
      toReveal = false;
    }
    const first = Math.max(0, Math.floor(element.scrollTop / height) - spare);
    const end = Math.min(items.length, first + Math.ceil(view / height) + 2 * spare);
    for (const [index, row] of drawn) {
      if (index < first || index >= end) {
        row.remove();
        drawn.delete(index);
      }
    }
    for (let index = end - 1; index >= first; index--) {
      const row = drawn.get(index) ?? styled(draw(items[index], index), { top: `${index * height}px`, height: `${height}px` });
      if (!drawn.has(index)) rows.insertBefore(row, drawn.get(index + 1) ?? null);
      row.setAttribute("aria-current", String(index === current));
      drawn.set(index, row);
    }
  }
  new ResizeObserver(paint).observe(element);

  return {
    element,
    /** @param {T[]} next */
    show(next) {
      items = next;
      drawn.clear();
      styled(rows, { height: `${items.length * height}px` }).replaceChildren();
      paint();
    },
    /** Marks a row, or with -1 none, and scrolls to it. @param {number} index */
    mark(index) {
      toReveal ||= index >= 0 && index !== current;
      current = index;
      paint();
    },
  };
}
