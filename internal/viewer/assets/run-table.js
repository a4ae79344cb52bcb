// The table of Runs, with its keys and its choice of two to compare.
import { link, runLink } from "./address.js";
import { fill, h } from "./dom.js";
import { count, shortName, took, when } from "./format.js";
import { icon, keepingFocus, stateBadge } from "./parts.js";
import { windowed } from "./windowed.js";

export function runTable() {
  /** @type {RunRow[]} */
  let runs = [];
  /** @type {RunRow[]} */
  let ticked = [];
  let at = -1;

  const compareButton = h("button", { disabled: true, title: "Tick two Runs to compare them", onclick: compare }, icon("columns"), "Compare");
  const nothing = h("div", "row grow");
  const list = windowed("Runs", 38, (/** @type {RunRow} */ run) => h("div", "run-row",
    h("input", { type: "checkbox", "aria-label": `Compare ${run.name}`, "data-focus": `tick ${run.uid}`, checked: ticked.some(({ uid }) => uid === run.uid), onchange: () => tick(run) }),
    h("span", "row", stateBadge(run.phase)),
    h("a", { class: "clip", href: runLink(run.uid), "data-focus": run.uid }, run.name),
    h("span", "clip quiet extra", shortName(run.automation)),
    h("span", { class: "clip quiet wide-only", title: run.message }, h("b", "", run.reason || run.outcome), " ", run.message),
    h("span", "number quiet extra", run.repairs || ""),
    h("span", "number quiet extra", run.cost ?? (run.tokens && count(run.tokens, "token"))),
    h("span", "number wide-only", took(run.seconds)),
    h("span", "number quiet wide-only", when(run.created))));

  /** @param {RunRow | undefined} run */
  function tick(run) {
    if (!run) return;
    const others = ticked.filter(({ uid }) => uid !== run.uid);
    ticked = others.length < ticked.length ? others : [...others.slice(-1), run];
    compareButton.disabled = ticked.length < 2;
    keepingFocus(() => list.show(runs));
  }
  function compare() {
    if (ticked.length === 2) location.hash = link(`compare/${ticked.toSorted((a, b) => a.created - b.created).map(({ uid }) => uid).join("/")}`);
  }
  /** @param {number} by */
  function move(by) {
    at = Math.max(0, Math.min(runs.length - 1, at + by));
    list.mark(at);
  }

  const headings = [["", ""], ["", "Status"], ["", "Run"], ["extra", "Automation"], ["wide-only", "Why"], ["number extra", "Repairs"], ["number extra", "Cost"], ["number wide-only", "Took"], ["number wide-only", "Created"]];
  return {
    compareButton,
    element: h("section", "panel run-table", h("div", "run-row headings", headings.map(([kind, text]) => h("span", kind, text))), list.element, nothing),
    /** @param {RunRow[]} next @param {HTMLElement} otherwise what stands in for no Runs */
    show(next, otherwise) {
      at = next.findIndex(({ uid }) => uid === runs[at]?.uid);
      runs = next;
      list.element.hidden = runs.length === 0;
      fill(nothing, otherwise).hidden = runs.length > 0;
      list.show(runs);
      list.mark(at);
    },
    /** @type {import("./shell.js").Shortcut[]} */
    keys: [
      { keys: ["j", "ArrowDown"], does: "Next Run", act: () => move(1) },
      { keys: ["k", "ArrowUp"], does: "Previous Run", act: () => move(-1) },
      { keys: ["Enter"], does: "Open the Run", act: () => runs.length > 0 && location.assign(runLink(runs[Math.max(0, at)].uid)) },
      { keys: ["x"], does: "Tick the Run", act: () => tick(runs[at]) },
      { keys: ["c"], does: "Compare the two ticked Runs", act: compare },
    ],
  };
}
