// What is known about one step: what Rote meant to do, why it might, and what came of it.
import { h } from "./dom.js";
import { eventList, part } from "./events.js";
import { capital, count, duration, inline } from "./format.js";
import { badge, block, empty, facts } from "./parts.js";
import { describe, eventsOf, isTrouble, ofKind } from "./trace.js";

/** @typedef {import("./dom.js").Child} Child */

/** @param {PageElement} element */
function about(element) {
  const more = [element.near && `in “${element.near}”`, element.score && `score ${element.score.toFixed(2)}`, element.why].filter(Boolean);
  return [describe(element), more.length > 0 && h("span", "quiet", " ", more.join(", "))];
}

/** @param {Step["proposal"]} proposal */
function proposed(proposal) {
  if (!proposal) return null;
  const { action, target, values, element, rivals = [], candidates, confidence, evidence, rung } = proposal;
  const grounds = [evidence, candidates && count(candidates, "candidate")].filter(Boolean).join("; ");
  return facts([
    ["Action", h("code", "", action, " ", target ? inline(target) : "")],
    ["Values", values?.length ? h("code", "", values.map(inline).join(", ")) : ""],
    ["Element", element && about(element)],
    ...rivals.map((rival, i) => /** @type {[string, Child]} */ ([`Rival ${i + 1}`, about(rival)])),
    confidence ? ["Confidence", [`${Math.round(100 * confidence)}% `, h("span", "quiet", grounds)]] : ["Evidence", grounds],
    ["Repaired by", rung],
  ]);
}

/** @param {Step["decision"]} decision */
function decided(decision) {
  if (!decision) return null;
  const { verdict = "", because, risk, why, checks } = decision;
  return facts([
    ["Verdict", verdict && [badge({ allowed: "good", blocked: "warn" }[verdict] ?? "odd", capital(verdict)), " ", because]],
    ["Risk", risk && [risk, " ", h("span", "quiet", why)]],
    ["Checks", checks?.join(", ")],
  ]);
}

/** @param {Step} step */
function resulted({ result, class: state }) {
  if (!result) return h("p", "quiet", state === "running" ? "The step is under way." : "The trace stops before this step's result.");
  const sent = result.dispatched ? "Input was sent to the page" : "No input was sent";
  return facts([
    ["Error", result.error && !result.outcome && h("span", "toned bad", h("b", "", result.reason), " ", result.error)],
    ["Outcome", result.outcome && [h("b", "", result.outcome), " ", result.error]],
    ["Effect", result.skipped ? "Skipped" : `${sent}; ${result.repeatable ? "safe" : "not safe"} to repeat`],
    ["Changed", result.changed?.join(", ")],
    ["Took", duration(result.ms ?? 0)],
  ]);
}

/** @param {Step} step @param {TraceEvent[]} events */
function summary(step, events) {
  /** @param {string} kind */
  const last = (kind) => events.findLast((event) => event.kind === kind);
  const remarks = ofKind(events, "question", "answer", "choice", "dialog", "live", "note");
  const earlier = ofKind(events, "proposal").slice(0, -1).filter(({ data }) => data.element || inline(data.target) !== inline(step.proposal?.target));
  return [
    part("Proposal", last("proposal"), proposed(step.proposal)),
    part("Decision", last("decision"), decided(step.decision)),
    part("Result", last("result"), resulted(step)),
    part("Meanwhile", undefined, remarks.length > 0 && eventList(remarks)),
    ...earlier.slice(-10).map((event) => part("Earlier proposal", event, proposed(event.data))),
    part("Place", undefined, facts([["In the Script", step.position], ["Task", step.task], ["Tab", step.tab], ["Frame", step.frame !== "main" && step.frame]])),
  ];
}

/** @param {Trace} trace @param {Step} step */
function structure(trace, step) {
  const event = step.structure ? trace.events[step.structure] : undefined;
  if (!event?.data?.outline) return empty("No outline of the page", "One is taken at a failure, a repair or a question, and when the page has changed.");
  return part(event.step === step.step ? "At this step" : `As it was at step ${event.step ?? 0}`, event,
    h("p", "mono quiet", event.data.url), block(event.data.outline), event.data.cut && h("p", "quiet", "The page has more than this."));
}

/**
 * The tabs beside a step's picture.
 * @param {Trace} trace
 * @param {Step} step
 * @returns {{ name: string, count?: number, troubled?: boolean, draw: () => Child }[]}
 */
export function evidence(trace, step) {
  const events = eventsOf(trace, step);
  /** @param {string} name @param {string} none @param {string[]} kinds */
  function log(name, none, ...kinds) {
    const own = ofKind(events, ...kinds);
    return { name, count: own.length, troubled: own.some(isTrouble), draw: () => (own.length > 0 ? eventList(own) : empty(none)) };
  }
  return [
    { name: "Step", draw: () => summary(step, events) },
    { name: "Structure", draw: () => structure(trace, step) },
    log("Console", "The page logged nothing in this step", "console"),
    log("Network", "No request ended in this step", "network", "navigation"),
    log("Model", "No model was called in this step", "model"),
  ];
}
