// The list of Automations, and the page with one's history.
import { link, runLink, setting } from "./address.js";
import { get } from "./api.js";
import { chart } from "./chart.js";
import { fill, h } from "./dom.js";
import { count, duration, shortName, took, when } from "./format.js";
import { choices, empty, lookOf, stateBadge, table, trouble } from "./parts.js";
import { revisions } from "./revisions.js";
import { runTable } from "./run-table.js";
import { useKeys } from "./shell.js";

/** @param {RunRow[]} runs */
function passRate(runs) {
  const [passed, failed] = ["Succeeded", "Failed"].map((phase) => runs.filter((run) => run.phase === phase).length);
  return passed + failed > 0 ? `${Math.floor((100 * passed) / (passed + failed))}%` : "–";
}

/** @param {RunRow[]} runs */
function medianTime(runs) {
  const times = runs.flatMap((run) => run.seconds ?? []).sort((a, b) => a - b);
  return times.length > 0 ? took((times[times.length >> 1] + times[(times.length - 1) >> 1]) / 2) : "–";
}

/** @param {RunRow[]} runs @param {(run: RunRow) => number} figure */
function sum(runs, figure) {
  return runs.reduce((total, run) => total + figure(run), 0);
}

/** @param {number} value */
const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 4 });
/** @param {RunRow} run */
const repairsOf = (run) => run.repairs ?? 0;

/** @param {HTMLElement} main @param {AbortSignal} signal */
export async function showAutomations(main, signal) {
  /** @type {[string[], RunRow[]]} */
  const [names, runs] = await Promise.all([get("automations", signal), get("runs", signal)]);
  const runsOf = Map.groupBy(runs, (run) => run.automation);
  const rows = [...new Set([...names, ...runsOf.keys()])].sort().map((name) => {
    const own = runsOf.get(name) ?? [];
    return [
      h("a", { href: link(`automations/${name}`) }, h("b", "", shortName(name))), own[0] && stateBadge(own[0].phase),
      h("span", "recent", own.slice(0, 24).reverse().map((run) => h("a", { class: lookOf(run.phase).tone, href: runLink(run.uid), tabindex: -1, title: `${run.name}: ${run.phase}` }))),
      number(own.length), passRate(own), medianTime(own), number(sum(own, repairsOf)), when(own[0]?.created),
    ];
  });
  document.title = "Automations · Rote";
  fill(main, h("div", "row", h("h1", "", "Automations"), h("span", "quiet", count(rows.length, "Automation"))), h("section", "panel sideways", rows.length > 0
    ? table(["Automation", "Last Run", "Recent Runs", "#Runs", "#Passed", "#Median time", "#Repairs", "#Last created"], rows)
    : empty("There are no Automations yet", ["Run one with ", h("code", "", "rote run -f FILE"), "."])));
}

/** @param {RunRow[]} runs newest first @param {AutomationView["insights"] | undefined} insights */
function history(runs, insights) {
  const inOrder = runs.toReversed();
  const priced = runs.some((run) => run.cost);
  /** @param {RunRow} run */
  const costOf = (run) => Number((priced ? run.cost : run.tokens) ?? 0);
  const tiles = [["Runs", number(runs.length)], ["Passed", passRate(runs)], ["Median time", medianTime(runs)], [priced ? "Model cost" : "Model tokens", number(sum(runs, costOf))], ["Repairs", number(sum(runs, repairsOf))]];
  const fragile = insights?.fragile.slice(0, 5) ?? [];
  return [
    h("dl", "panel tiles", tiles.map(([name, value]) => h("div", "", h("dt", "quiet", name), h("dd", "", value)))),
    h("div", "charts",
      chart("Duration", inOrder, (run) => run.seconds ?? 0, (seconds) => duration(seconds * 1000), "No Run has taken as much as a second"),
      chart(priced ? "Cost" : "Cost, in tokens", inOrder, costOf, number, "No Run has called a model"),
      chart("Repairs", inOrder, repairsOf, number, "No Run has needed a repair")),
    fragile.length > 0 && h("section", "panel sideways", table(["Fragile step", "#Reached", "#Failed", "#Repaired"], fragile.map(({ title, reached, failed, recoveries }) =>
      [title, reached, failed ?? 0, Object.values(recoveries ?? {}).reduce((a, b) => a + b, 0)]))),
  ];
}

/** @param {HTMLElement} main @param {AbortSignal} signal @param {string} name as namespace/name */
export async function showAutomation(main, signal, name) {
  // The Runs of an Automation that cannot be read still have a history.
  /** @type {[AutomationView | Error, RunRow[]]} */
  const [found, all] = await Promise.all([get(`automations/${name}`, signal).catch((error) => error), get("runs", signal)]);
  const automation = found instanceof Error ? undefined : found;
  const runs = all.filter((run) => run.automation === name);
  if (!automation && runs.length === 0) throw found;
  const tab = setting("tab") === "revisions" ? "revisions" : "";
  const head = h("div", "row wrap", h("h1", "clip", shortName(name)), h("span", "quiet clip grow", automation?.prompt),
    choices("View", [{ value: "", label: "History" }, { value: "revisions", label: "Revisions", count: automation?.status.revisions?.length ?? 0 }], tab,
      (value) => location.assign(link(`automations/${name}`, { tab: value }))));
  document.title = `${shortName(name)} · Rote`;
  if (tab) {
    fill(main, head, automation ? await revisions(name, automation.status, runs, signal) : trouble(found));
    return;
  }
  const list = runTable();
  list.element.prepend(h("header", "", h("h2", "grow", "Runs"), list.compareButton));
  fill(main, head, history(runs, automation?.insights), list.element);
  list.show(runs, empty("This Automation has no Runs"));
  useKeys(list.keys);
}
