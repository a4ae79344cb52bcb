// An Automation's Scripts, and what each revision changed.
import { link, runLink, setting } from "./address.js";
import { get } from "./api.js";
import { h } from "./dom.js";
import { capital, count, inline, when } from "./format.js";
import { badge, block, empty, menu, panel, trouble } from "./parts.js";

/** @param {AutomationView["status"]} status @param {Revision} revision */
function standing(status, revision) {
  if (status.activeScript?.name === revision.name) return badge("good", "Active");
  if (revision.source !== status.source) return badge("plain", "Retired");
  if (revision.review) return badge("odd", "In review");
  return revision.rolledBack ? badge("warn", "Rolled back") : badge("plain", "Superseded");
}

/** One side of a changed field, with the words marked that the other lacks. @param {string} sign @param {string} name @param {unknown} value @param {unknown} other */
function side(sign, name, value, other) {
  if (value == null) return null;
  const [words, others] = [value, other].map((each) => inline(each).split(/([^\p{L}\p{N}]+)/u));
  const shared = new Set(others);
  return h("div", `diff mono ${sign === "+" ? "good" : "bad"}`, h("b", "toned", sign),
    h("span", "", `${name}: `, words.map((word, i) => (other != null && i % 2 === 0 && word && !shared.has(word) ? h("mark", "", word) : word))));
}

/** @param {ScriptComparison} comparison */
function changes({ reasons, changes: all }) {
  const real = all.filter(({ kind }) => kind !== "fingerprinted");
  return [
    reasons.length > 0 && h("div", "notice busy", h("h3", "", "Why"), reasons.map((reason) => h("p", "", capital(reason)))),
    ...real.map(({ kind, where, fields }) => h("div", "panel", h("header", "", h("b", "grow", capital(where.replaceAll('\\"', '"'))), badge({ added: "good", removed: "bad" }[kind] ?? "busy", capital(kind))),
      (fields ?? []).map((field) => [side("−", field.name, field.old, field.new), side("+", field.name, field.new, field.old)]))),
    real.length < all.length && h("p", "quiet", `Only the fingerprints differ in ${count(all.length - real.length, "place")}.`),
    all.length === 0 && h("p", "quiet", "No step differs."),
  ];
}

/** @param {string} name @param {AutomationView["status"]} status @param {RunRow[]} runs @param {AbortSignal} signal */
export async function revisions(name, status, runs, signal) {
  const all = status.revisions?.toReversed() ?? [];
  const chosen = setting("revision") || all[0]?.name || status.activeScript?.name;
  if (!chosen) return h("section", "panel", empty("There is no Script yet", "The next Run that passes learns one."));
  /** @type {{ yaml?: string, comparison?: ScriptComparison, uncompared?: string, error?: unknown }} */
  const shown = await get(`automations/${name}/revisions/${encodeURIComponent(chosen)}?from=${encodeURIComponent(setting("from"))}`, signal).catch((error) => ({ error }));
  signal.throwIfAborted();
  /** @param {string} revision @param {string} [from] */
  const to = (revision, from) => link(`automations/${name}`, { tab: "revisions", revision, from });
  const revision = all.find((each) => each.name === chosen);
  const maker = runs.find((run) => run.name === revision?.run);
  const others = [...new Set([shown.comparison?.from.name ?? [], all.map((each) => each.name)].flat())].filter((other) => other !== chosen);
  return h("div", "revisions",
    panel("Revisions", all.length === 0 ? empty("Nothing has been learned") : all.map((each) => h("a", { class: "revision", href: to(each.name), "aria-current": String(each.name === chosen) },
      h("span", "row", h("b", "clip grow", each.name), standing(status, each)), h("span", "quiet clip", when(each.time), " · ", each.run)))),
    panel([h("h2", "clip", chosen), h("span", "quiet clip grow", maker && ["made by ", h("a", { href: runLink(maker.uid) }, maker.name)]), others.length > 0 &&
      menu("Compare with", [["", "Against its parent"], ...others.map((other) => /** @type {[string, string]} */ ([other, `Against ${other}`]))], setting("from"), (from) => location.assign(to(chosen, from)))],
    h("div", "stack padded",
      shown.error !== undefined && trouble(shown.error),
      revision?.review && h("p", "notice odd", `In review: ${revision.review}. Make it active with `, h("code", "", "rote script promote"), "."),
      revision?.rolledBack && h("p", "notice warn", `Rolled back: ${revision.rolledBack}`),
      shown.comparison ? changes(shown.comparison) : shown.uncompared && h("p", "quiet", capital(shown.uncompared), "."),
      shown.yaml && h("details", { open: !shown.comparison }, h("summary", "", "The whole Script"), block(shown.yaml)))));
}
