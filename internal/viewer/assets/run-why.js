// The lines at the top of a Run's page, which say how it stands and why.
import { h } from "./dom.js";
import { spent } from "./events.js";
import { capital, count, took, when } from "./format.js";
import { cluesOf, suspectOf, titleOf } from "./trace.js";

/** @param {Run} run */
export function particulars({ metadata, spec, status = {} }) {
  const seconds = (Date.parse(status.completionTime ?? "") - Date.parse(status.startTime ?? "")) / 1000;
  const repairs = Object.values(status.recoveries ?? {}).reduce((a, b) => a + b, 0);
  return [status.mode, spec.dryRun && "dry run", when(metadata.creationTimestamp), seconds >= 0 && took(seconds), spent(status.usage), repairs && count(repairs, "repair")]
    .filter(Boolean).join(" · ");
}

/** @param {string} url */
function withoutOrigin(url = "") {
  return url.replace(/^https?:\/\/[^/]+(?=\/.)/, "");
}

/**
 * @param {Run} run
 * @param {Trace} trace
 * @param {(step: number, tab?: string) => void} choose
 */
export function why({ status = {} }, trace, choose) {
  const earlier = trace.attempt < (trace.attempts?.at(-1) ?? 0);
  const { reason, message } = earlier ? (trace.events.findLast(({ kind }) => kind === "end")?.data?.failure ?? {}) : status;
  const heading = reason || (!earlier && status.outcome);
  if (!heading || (!earlier && status.waiting)) return null;
  const failed = trace.steps.find(({ step }) => step === trace.failure);
  const suspect = suspectOf(trace);
  /** @param {number} step @param {string | undefined} tab @param {import("./dom.js").Child[]} words */
  const lead = (step, tab, ...words) => h("button", { class: "lead", onclick: () => choose(step, tab) }, h("span", "clip", ...words));
  const leads = [
    suspect && lead(suspect.step, undefined, h("b", "", "Confident, allowed and wrong"), ` step ${suspect.step}, ${titleOf(suspect)}`),
    ...cluesOf(trace).map(({ kind, step = 0, data }) => (kind === "network"
      ? lead(step, kind, h("b", "", data.status ? `HTTP ${data.status}` : "Request failed"), ` ${data.method ?? ""} ${withoutOrigin(data.url)}`)
      : lead(step, kind, h("b", "", "Console error"), " ", data.text))),
  ].filter(Boolean);
  const tone = earlier || status.phase === "Failed" ? "bad" : ({ Succeeded: "good", Cancelled: "plain" }[status.phase ?? ""] ?? "warn");
  return h("section", { class: `notice why ${tone}`, "aria-label": "Why" },
    h("p", "row wrap", h("strong", "toned", heading), earlier && `in attempt ${trace.attempt}`,
      failed && h("button", { class: "link", onclick: () => choose(failed.step) }, `at step ${failed.step}`),
      status.retryTime && h("span", "quiet", `The next attempt is at ${when(status.retryTime)}.`)),
    message && h("p", "message", capital(message)),
    leads.length > 0 && h("div", "row wrap", leads));
}

/** @param {string[] | null | undefined} missing @param {string} title */
export function gaps(missing, title) {
  if (!missing?.length) return null;
  return h("div", "notice warn gaps", h("b", "toned", title), " ", [...new Set(missing)].join(" "));
}
