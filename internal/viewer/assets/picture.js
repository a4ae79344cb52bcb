// A step's picture, with its target and the rivals outlined.
import { fill, h, svg } from "./dom.js";
import { empty } from "./parts.js";
import { describe } from "./trace.js";

/** @typedef {"before" | "after"} Side */

/**
 * Whether a picture is of the page on which the step's boxes were measured. On any other, an outline would mislead.
 * @param {Step} step @param {Side} side @param {TraceEvent[] | undefined} events
 */
function samePage(step, side, events) {
  if (!step[side]) return false;
  if (!step[`${side}Stale`] && (side === "before" || !step.result?.dispatched)) return true;
  const [from, to] = [step[`${side}At`] ?? 0, step.result?.dispatched ? step.from : step.to].sort((a, b) => a - b);
  return events?.every(({ kind, tab, at }) => kind !== "navigation" || tab !== step.tab || at < from || at > to) ?? false;
}

/** The side that says most about a step. @param {Step} step @param {TraceEvent[]} events @returns {Side} */
export function tellingSide(step, events) {
  if (!step.before || step.result?.error || !step.proposal?.element) return "after";
  return step.beforeStale && samePage(step, "after", events) ? "after" : "before";
}

/** @param {PageElement} element @param {string} kind @param {string} label @param {number} unit a pixel of the screen, roughly @param {Box} view */
function outline(element, kind, label, unit, view) {
  const { box } = element;
  if (!box?.width) return null;
  const [gap, height, width] = [3 * unit, 16 * unit, (10 + 6.5 * label.length) * unit];
  // Rivals are often rows of a list, where a label above one would cover the next.
  const right = box.x + box.width + gap;
  const x = right + width <= view.x + view.width ? right : Math.max(view.x, box.x - gap - width);
  const y = Math.max(view.y, box.y - gap);
  return svg("g", `outline ${kind}`, svg("title", "", describe(element)),
    svg("rect", { class: "box", x: box.x - gap, y: box.y - gap, width: box.width + 2 * gap, height: box.height + 2 * gap, rx: gap }),
    svg("rect", { x, y, width, height, rx: gap }),
    svg("text", { x: x + width / 2, y: y + 11.8 * unit, "font-size": 11 * unit }, label));
}

/** Half of the viewport, around a box. @param {Box} box @param {Size} whole @returns {Box} */
function around(box, whole) {
  const scale = Math.min(1, Math.max(0.5, (1.2 * box.width) / whole.width, (1.2 * box.height) / whole.height));
  const [width, height] = [whole.width * scale, whole.height * scale];
  return {
    x: Math.max(0, Math.min(whole.width - width, box.x + (box.width - width) / 2)),
    y: Math.max(0, Math.min(whole.height - height, box.y + (box.height - height) / 2)), width, height,
  };
}

/**
 * @param {Step} step
 * @param {Side} side
 * @param {(name: string) => string} address of a picture
 * @param {{ zoom?: boolean, events?: TraceEvent[] }} [options]
 */
export function picture(step, side, address, { zoom, events } = {}) {
  const name = step[side];
  if (!name) return h("figure", "picture", empty("No picture", `The trace has none from ${side} this step.`));
  const whole = step.viewport?.width ? step.viewport : { width: 1280, height: 720 };
  const { element, rivals = [] } = (samePage(step, side, events) && step.proposal) || {};
  const focus = (element ?? rivals[0])?.box;
  const view = zoom && focus ? around(focus, whole) : { x: 0, y: 0, ...whole };
  const unit = view.width / 600;
  const stale = step[`${side}Stale`];
  const drawing = svg("svg", { viewBox: `${view.x} ${view.y} ${view.width} ${view.height}`, role: "img", "aria-label": `The page ${side} step ${step.step}`, class: stale ? "stale" : "" },
    svg("image", { href: address(name), width: whole.width, height: whole.height, onerror: () => fill(figure, empty("The picture cannot be read", "It is cut off, corrupt or deleted.")) }),
    rivals.map((rival, i) => outline(rival, "rival", `Rival ${i + 1}`, unit, view)),
    element && outline(element, step.result?.error ? "target failed" : "target", "Target", unit, view));
  drawing.style.aspectRatio = `${whole.width} / ${whole.height}`;
  const figure = h("figure", "picture", h("div", "frame", drawing), stale && h("figcaption", "quiet", `The steps outran the pictures: this is the nearest, and may not show the page just ${side} this one.`));
  figure.style.setProperty("--ratio", String(whole.width / whole.height));
  return figure;
}
