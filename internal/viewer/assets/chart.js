// A bar chart of one figure over an Automation's Runs.
import { runLink } from "./address.js";
import { fill, h, svg } from "./dom.js";
import { when } from "./format.js";
import { lookOf } from "./parts.js";

/** The least of 2, 4, 10, 20, 40 and so on that is not below the value, so that its half is round too. @param {number} value */
function ceiling(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([2, 4, 10].find((step) => step * power >= value) ?? 10);
}

/**
 * Where there are more Runs than bars, each bar is the highest of several in a row.
 * @param {string} title
 * @param {RunRow[]} runs oldest first
 * @param {(run: RunRow) => number} figure
 * @param {(value: number) => string} say
 * @param {string} none what to say if the figure is always 0
 */
export function chart(title, runs, figure, say, none) {
  const most = 80;
  const share = Math.ceil(runs.length / most);
  const bars = Array.from({ length: share && Math.ceil(runs.length / share) }, (_, i) =>
    runs.slice(i * share, (i + 1) * share).reduce((highest, run) => (figure(run) > figure(highest) ? run : highest)));
  const peak = Math.max(0, ...bars.map(figure));
  const top = ceiling(peak || 1);
  const summary = share > 1 ? `the highest of each ${share} Runs` : "for each Run";
  const reading = h("span", "quiet clip grow number", summary);
  const slot = 100 / Math.max(1, bars.length);
  const width = Math.min(slot * 0.72, 7);

  const plot = svg("svg", { class: "plot", role: "group", "aria-label": title, onpointerleave: () => fill(reading, summary) },
    [0, 50, 100].map((y) => svg("line", { x1: 0, x2: "100%", y1: `${y}%`, y2: `${y}%` })),
    bars.map((run, i) => {
      const height = Math.max(1.5, (100 * figure(run)) / top);
      const words = `${run.name}: ${say(figure(run))}`;
      return svg("a", { href: runLink(run.uid), class: lookOf(run.phase).tone, tabindex: -1, "aria-label": words, onpointerenter: () => fill(reading, words) },
        svg("rect", { class: "slot", x: `${i * slot}%`, width: `${slot}%`, height: "100%" }),
        svg("rect", { x: `${(i + 0.5) * slot - width / 2}%`, y: `${100 - height}%`, width: `${width}%`, height: `${height}%`, rx: 1.5 }));
    }));
  return h("figure", "panel padded chart", h("figcaption", "row", h("h2", "", title), peak > 0 && reading), peak === 0 ? h("div", "empty", none) : [
    h("div", "scale", [top, top / 2, 0].map((value) => h("span", "", value ? say(value) : "0"))), plot,
    h("div", "span", h("span", "", when(runs[0].created)), h("span", "", when(runs.at(-1)?.created)))]);
}
