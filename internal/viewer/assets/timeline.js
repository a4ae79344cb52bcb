// An attempt from left to right: its pictures, and the time that each step took.
import { h, svg } from "./dom.js";
import { duration } from "./format.js";
import { lookOf } from "./parts.js";
import { titleOf } from "./trace.js";

/** The last step to show each picture, thinned out evenly but for those that went badly. @param {Step[]} steps */
function frames(steps) {
  const most = 48;
  const distinct = steps.filter((step, i) => step.after && step.after !== steps[i + 1]?.after);
  const every = Math.ceil(distinct.length / most);
  return distinct.filter((step, i) => (distinct.length - 1 - i) % every === 0 || step.class === "wrong" || step.class === "failed").slice(-2 * most);
}

/**
 * @param {Trace} trace
 * @param {(name: string) => string} address of a picture
 * @param {(step: number) => void} choose
 */
export function timeline({ steps, events }, address, choose) {
  const total = Math.max(1, events.at(-1)?.at ?? 0, steps.at(-1)?.to ?? 0);
  /** @param {number} ms */
  const share = (ms) => `${(100 * Math.max(0, ms)) / total}%`;
  /** @param {Step} step */
  const span = (step) => ({ x: share(step.from), width: share(Math.max(step.to - step.from, total / 500)) });
  /** @param {MouseEvent} event */
  function stepAt(event) {
    const { left, width } = track.getBoundingClientRect();
    return steps.findLast((step) => step.from <= ((event.clientX - left) / width) * total) ?? steps[0];
  }
  const cursor = svg("rect", { class: "cursor", y: -2, height: 16, rx: 3 });
  const hint = svg("title");
  // Steps that went badly are drawn last, so that their neighbours do not cover them.
  /** @type {SVGSVGElement} */
  const track = svg("svg", {
    class: steps.length > 150 ? "track dense" : "track", "aria-hidden": "true", onclick: (event) => choose(stepAt(event).step),
    onpointermove: (event) => (hint.textContent = `${stepAt(event).step}. ${titleOf(stepAt(event))}`),
  }, hint, steps.toSorted((a, b) => Number(a.class !== "passed") - Number(b.class !== "passed"))
    .map((step) => svg("rect", { class: lookOf(step.class).tone, height: 12, rx: 2, ...span(step) })), cursor);

  const shown = frames(steps);
  const buttons = shown.map((step) => h("button", { class: lookOf(step.class).tone, title: titleOf(step), tabindex: -1, onclick: () => choose(step.step) },
    h("img", { loading: "lazy", fetchpriority: "low", decoding: "async", alt: "", src: address(step.after ?? "") }), h("span", "", step.step)));
  const film = h("div", { class: "film", hidden: shown.length === 0 }, buttons);
  return {
    element: h("div", "timeline", film, h("div", "time", track, h("div", "ticks", [0, 1, 2, 3, 4].map((quarter) => h("span", "", duration((total * quarter) / 4)))))),
    /** @param {Step | undefined} step */
    mark(step) {
      for (const [name, value] of Object.entries(step ? span(step) : { width: "0" })) cursor.setAttribute(name, value);
      const at = step ? shown.findIndex((frame) => frame.step >= step.step) : -1;
      buttons.forEach((button, i) => (button.ariaCurrent = String(i === at)));
      if (at >= 0) film.scrollLeft = buttons[at].offsetLeft - film.clientWidth / 2;
    },
  };
}
