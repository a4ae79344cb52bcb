// A Run's page, as the server and a shared file both show it.
import { remember, setting } from "./address.js";
import { fill, h } from "./dom.js";
import { evidence } from "./evidence.js";
import { duration } from "./format.js";
import { choices, icon, keepingFocus, lookOf, stateBadge, stateMark } from "./parts.js";
import { picture, tellingSide } from "./picture.js";
import { closing, opening } from "./run-ends.js";
import { gaps, particulars, why } from "./run-why.js";
import { useKeys } from "./shell.js";
import { timeline } from "./timeline.js";
import { hasEnded, titleOf } from "./trace.js";
import { windowed } from "./windowed.js";

/** @typedef {import("./dom.js").Child} Child */
/** A line of the list: a step, or a view of the whole attempt. @typedef {Step | "start" | "end" | "live"} Entry */

/**
 * What differs between the two.
 * @typedef {object} Source
 * @property {(trace: Trace, name: string) => string} picture gives a picture's address
 * @property {(run: Run) => Child} automation names the Automation
 * @property {Child} actions go in the heading
 * @property {Child} notices go below it
 * @property {HTMLElement} [live] the live pane
 * @property {HTMLElement} [stored] the output and the files
 */

const filters = ["wrong", "blocked", "escalated", "failed"];
const views = { start: ["Start", "play"], end: ["Output and downloads", "down"], live: ["Live view", "person"] };

/** @param {Entry} entry */
const idOf = (entry) => (typeof entry === "string" ? entry : String(entry.step));

/** @param {HTMLElement} main @param {Source} source @param {Run} run @param {Trace} trace */
export function runPage(main, source, run, trace) {
  const [title, notices, filter, strip] = [h("div", "row wrap grow"), h("div", "stack notices"), h("header"), h("div")];
  const overview = h("section", "panel overview", filter, strip);
  const stage = h("section", "panel stage");
  const side = h("section", "panel side");
  const list = windowed("Steps", 32, (/** @type {Entry} */ entry) => h("button", { class: "step", tabindex: -1, onclick: () => choose(idOf(entry)) }, typeof entry === "string"
    ? [h("span", "row quiet mark", icon(/** @type {"play"} */ (views[entry][1]))), h("span", "clip grow quiet", views[entry][0])]
    : [stateMark(entry.class), h("span", "quiet number", entry.step), h("span", { class: "clip grow", title: titleOf(entry) }, titleOf(entry)),
      entry.proposal?.rung && h("span", { class: "row toned busy mark", role: "img", title: "Repaired", "aria-label": "Repaired" }, icon("loop")), h("span", "count number", duration(entry.to - entry.from))]));
  const body = h("div", "inspect", h("section", "panel steps", list.element), stage, side, source.live);
  /** @type {Entry[]} */
  let entries = [];
  /** @type {ReturnType<typeof timeline> | undefined} */
  let line;
  /** What each part last showed. A Run under way would otherwise take scroll positions and selections from its reader. @type {Map<string, string>} */
  const shown = new Map();

  /** @param {string} name @param {unknown} basis @param {() => void} draw */
  function ifChanged(name, basis, draw) {
    const now = JSON.stringify([trace.attempt, basis]);
    if (shown.get(name) !== now) keepingFocus(draw);
    shown.set(name, now);
  }
  /** @param {string} name */
  const address = (name) => source.picture(trace, name);
  const isLive = () => Boolean(source.live) && !hasEnded(run) && trace.attempt >= (trace.attempts?.at(-1) ?? 0);

  /** @returns {Entry} */
  function current() {
    const named = [...trace.steps, ...entries].find((entry) => idOf(entry) === setting("step"));
    const failed = trace.steps.find(({ step }) => step === trace.failure);
    if (named) return named;
    if (filters.includes(setting("show")) && entries.length > 0) return entries[0];
    return isLive() ? "live" : (failed ?? (trace.steps.length > 0 ? "end" : "start"));
  }
  /** @param {Record<string, string | number | undefined>} settings */
  function set(settings) {
    remember(settings);
    draw();
  }
  /** @param {string | number} step @param {string} [tab] */
  function choose(step, tab = setting("tab")) {
    set({ step, tab, picture: "" });
  }
  /** @param {number} by */
  function move(by) {
    const next = entries[Math.max(0, Math.min(entries.length - 1, entries.indexOf(current()) + by))];
    if (next) choose(idOf(next));
  }

  /** @param {Step} step @param {boolean} atEnd */
  function drawStage(step, atEnd) {
    const asked = setting("picture");
    const chosen = ["before", "after", "both"].includes(asked) ? asked : atEnd ? "after" : tellingSide(step, trace.events);
    const sides = /** @type {import("./picture.js").Side[]} */ (chosen === "both" ? ["before", "after"] : [chosen]);
    const zoom = Boolean(setting("zoom"));
    const url = (chosen === "before" ? trace.steps.findLast((each) => each.step < step.step && each.tab === step.tab && each.result?.url) : step)?.result?.url;
    ifChanged("stage", [step.step, step.before, step.after, step.proposal, step.result, chosen, zoom], () => fill(stage,
      h("header", "", choices("Picture", [{ value: "before", label: "Before" }, { value: "after", label: "After" }, { value: "both", label: "Both" }], chosen, (value) => set({ picture: value })),
        h("span", { class: "mono quiet clip grow", title: url }, url),
        choices("Zoom", [{ value: "1", label: "Zoom", title: "Zoom to the target (z)" }], setting("zoom"), toggleZoom)),
      h("div", "pictures", sides.map((each) => picture(step, each, address, { zoom, events: trace.events })))));
  }
  const toggleZoom = () => set({ zoom: setting("zoom") ? "" : 1 });

  /** @param {Step} step */
  function drawEvidence(step) {
    const tabs = evidence(trace, step);
    const open = tabs.find(({ name }) => name.toLowerCase() === setting("tab")) ?? tabs[0];
    ifChanged("side", [step, open.name], () => fill(side,
      h("header", "", h("h2", { class: "clip grow", title: titleOf(step) }, `${step.step}. ${titleOf(step)}`), stateBadge(step.class)),
      h("div", { class: "tabs", role: "tablist" }, tabs.map((tab) => h("button", { role: "tab", "aria-selected": String(tab === open), "data-focus": tab.name, onclick: () => set({ tab: tab.name.toLowerCase() }) },
        tab.name, tab.count ? h("span", tab.troubled ? "badge bad" : "count", tab.count) : null))),
      h("div", { class: "evidence", role: "tabpanel", tabindex: 0 }, open.draw())));
  }

  function draw() {
    const only = filters.includes(setting("show")) ? setting("show") : "";
    entries = only ? trace.steps.filter((step) => step.class === only) : ["start", ...trace.steps, isLive() ? "live" : "end"];
    const entry = current();
    const step = typeof entry === "string" ? undefined : entry;
    const pictured = entry === "end" ? trace.steps.findLast(({ after }) => after) : step;
    const progress = [trace.steps.length, trace.events.length, run.status?.phase];

    ifChanged("title", run, () => fill(title, stateBadge(run.status?.phase), h("h1", "clip", run.metadata.name || "Run"), source.automation(run), h("span", "quiet", particulars(run))));
    ifChanged("notices", [run, progress, trace.missing], () => fill(notices, why(run, trace, choose), !isLive() && gaps(trace.missing, "The trace is incomplete.")));
    ifChanged("strip", progress, () => fill(strip, (line = timeline(trace, address, choose)).element));
    ifChanged("list", [progress, only], () => {
      list.show(entries);
      fill(filter, choices("Steps", [{ value: "", label: "All steps", count: trace.steps.length }, ...filters.map((value) =>
        ({ value, label: lookOf(value).label, count: trace.steps.filter((each) => each.class === value).length }))], only, (show) => set({ show, step: "" })));
    });
    overview.hidden = trace.steps.length === 0;
    stage.hidden = !pictured || !trace.steps.some(({ after }) => after);
    side.hidden = entry === "live";
    if (source.live) source.live.hidden = entry !== "live";
    list.mark(entries.indexOf(entry));
    line?.mark(step);
    if (pictured && !stage.hidden) drawStage(pictured, !step);
    if (step) drawEvidence(step);
    else if (entry === "start" || entry === "end") {
      ifChanged("side", [entry, progress], () => fill(side, h("header", "", h("h2", "", views[entry][0])),
        h("div", { class: "evidence", tabindex: 0 }, entry === "start" ? opening(trace) : closing(run, trace, source.stored))));
    }
  }

  document.title = `${run.metadata.name || "Run"} · Rote`;
  fill(main, h("div", "row wrap heading", title, source.actions), notices, source.notices, overview, body);
  draw();
  useKeys([
    { keys: ["j", "ArrowDown"], does: "Next step", act: () => move(1) },
    { keys: ["k", "ArrowUp"], does: "Previous step", act: () => move(-1) },
    { keys: ["f"], does: "Back to the failure", act: () => set({ step: "", show: "", picture: "" }) },
    { keys: ["s"], does: "Next filter of the steps", act: () => set({ show: filters[filters.indexOf(setting("show")) + 1], step: "" }) },
    { keys: ["b"], does: "Before or after", act: () => set({ picture: stage.querySelector("[aria-pressed=true]")?.textContent === "Before" ? "after" : "before" }) },
    { keys: ["z"], does: "Zoom to the target", act: toggleZoom },
    ...["step", "structure", "console", "network", "model"].map((tab, i) => ({ keys: [String(i + 1)], does: `Show the ${tab}`, act: () => set({ tab }) })),
  ]);
  return (/** @type {Run} */ newRun, /** @type {Trace} */ newTrace) => {
    [run, trace] = [newRun, newTrace];
    draw();
  };
}
