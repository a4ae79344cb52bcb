// The two ends of an attempt: what started it, and what it left.
import { h } from "./dom.js";
import { eventList, part, spent } from "./events.js";
import { asText, inline, size, when } from "./format.js";
import { block, facts, stateBadge, table } from "./parts.js";
import { ofKind } from "./trace.js";

/** @typedef {import("./dom.js").Child} Child */

const callers = new Map([["cli", "the command line"], ["sdk", "a Go program"], ["trigger", "its Automation"], ["object", "a Run object"]]);

/** @param {Trace} trace */
export function opening(trace) {
  const event = trace.events.find(({ kind }) => kind === "start");
  const { call = {}, time, mode, dryRun, url, prompt, tasks, script, inputs, secrets, files } = event?.data ?? {};
  const before = ofKind(trace.events.filter(({ step }) => !step), "lifecycle", "note", "live", "model", "console", "network");
  /** @param {string[] | undefined} names @param {string} kind @returns {[string, Child][]} */
  const named = (names, kind) => (names ?? []).map((name) => [name, h("span", "quiet", kind)]);
  return [
    part("Call", event, facts([
      ["Started by", [callers.get(call.by), call.client && `(${call.client})`].filter(Boolean).join(" ")], ["At", when(call.time ?? time)], ["Retry of", call.retryOf],
      ["Mode", mode && `${mode}${dryRun ? ", as a dry run" : ""}`], ["URL", url && h("code", "", url)], ["Prompt", prompt],
      ...(tasks ?? []).map((/** @type {any} */ task) => [`Task ${task.name ?? ""}`, task.prompt]), ["Script", script && h("code", "", script)],
    ])),
    part("Inputs", undefined, facts([
      ...Object.entries(inputs ?? {}).map(([name, value]) => /** @type {[string, Child]} */ ([name, h("code", "", inline(value))])),
      ...named(secrets, "secret"), ...named(files, "a file"),
    ])),
    part("Before the first step", undefined, before.length > 0 && eventList(before)),
  ];
}

/**
 * @param {Run} run
 * @param {Trace} trace
 * @param {Child} stored the output and the files, where they can be fetched
 */
export function closing({ status = {} }, trace, stored) {
  const event = trace.events.findLast(({ kind }) => kind === "end");
  const { failure, outcome, usage } = event?.data ?? {};
  const after = ofKind(trace.events, "lifecycle").filter(({ step }) => step);
  const last = trace.attempt >= (trace.attempts?.at(-1) ?? 0);
  const repairs = Object.entries(status.recoveries ?? {}).flatMap(([rung, n]) => (n ? `${n} by ${rung}` : []));
  return [
    part("Result", event, facts([
      ["Attempt", last ? stateBadge(status.phase) : stateBadge("Failed")], ["Reason", failure?.reason], ["Message", failure?.message], ["Outcome", outcome],
      ["Spent", event && spent(usage)], ["Repairs", last && repairs.join(", ")], ["Script", status.script?.name], ["Learned", last && status.learned?.name],
    ])),
    ...(last ? [stored ?? [
      part("Output", undefined, hasOutput(status.output) && block(status.output)),
      part("Downloads, which are not in this file", undefined, status.files?.length ? table(["Name", "#Size"], status.files.map((file) => [file.name, size(file.size)])) : null),
    ]].flat(2) : []),
    part("After the last step", undefined, after.length > 0 && eventList(after)),
  ];
}

/** @param {unknown} output */
export function hasOutput(output) {
  return output != null && asText(output).trim() !== "{}";
}
