// How each kind of event is shown.
import { fill, h } from "./dom.js";
import { asText, count, duration } from "./format.js";
import { badge, block, facts } from "./parts.js";
import { isTrouble } from "./trace.js";

/** @typedef {import("./dom.js").Child} Child */

/** @param {TraceEvent | undefined} event */
export function redactionMark(event) {
  return event?.redacted && h("span", { class: "badge plain redacted", title: "Something was taken out of this part" }, "Redacted");
}

/** @param {Usage | undefined} usage */
export function spent(usage) {
  if (!usage?.modelCalls) return "no model call";
  return [count(usage.modelCalls, "model call"), count((usage.inputTokens ?? 0) + (usage.outputTokens ?? 0), "token"), usage.cost && `cost ${usage.cost}`].filter(Boolean).join(", ");
}

/** A captured address is text, never a link. @param {any} data */
function request({ method, url, status, error, type, ms, headers }) {
  const line = h("span", "mono", h("b", "toned", status || "failed"), " ", method, " ", url);
  return h("details", "", h("summary", "", line), facts([["Type", type], ["Took", duration(ms ?? 0)], ["Error", error],
    ...Object.entries(headers ?? {}).map(([name, value]) => /** @type {[string, Child]} */ ([name, h("code", "", asText(value))]))]));
}

/** @param {any} data */
function exchange({ model, ms, usage, sent, screenshot, text, calls, error }) {
  return h("div", "stack", h("p", "", h("b", "", model || "Model"), h("span", "quiet", ` ${duration(ms ?? 0)}, ${spent(usage)}`)),
    sent?.length > 0 && h("details", "", h("summary", "", screenshot ? "Input, with a picture" : "Input"), block(sent.join("\n\n"))),
    text && [h("h3", "", "Output"), block(text)],
    (calls ?? []).map((/** @type {any} */ call) => [h("h3", "", "Call of ", call.name), block(call.arguments)]),
    error && h("p", "toned bad", error));
}

/** @param {string} what @param {unknown[]} words */
function said(what, ...words) {
  return h("p", "", h("b", "", what), " ", words.filter(Boolean).map(asText).join(" · "));
}

/** @type {Record<string, (data: any) => Child>} */
const views = {
  network: request,
  model: exchange,
  console: ({ level, text }) => h("p", "mono", h("b", level === "warning" ? "toned warn" : "toned", level), " ", text),
  navigation: ({ url, status }) => h("p", "mono", h("b", "toned", status || ""), " went to ", url || "another page"),
  dialog: ({ type, message, accepted }) => said(`Dialog ${accepted ? "accepted" : "dismissed"}`, type, message),
  question: ({ approval, message }) => said(approval ? "Asked for approval" : "Asked a person", message),
  answer: ({ approve }) => said(approve ? "A person let it go on" : "A person refused"),
  choice: ({ question, answer, because }) => said("Choice", question, answer, because && `because of ${because}`),
  live: ({ event, reason, holder, tab, pod }) => said("Live view", event, holder, reason, tab, pod),
  note: ({ text }) => said("Note", text),
  lifecycle: ({ stage, ms, detail, error }) => h("p", "row", badge(error ? "bad" : "good", stage || "stage"), h("span", "grow", error || detail), ms > 0 && h("span", "quiet number", duration(ms))),
};

/** A page can log a great deal, so the events come a few hundred at a time. @param {TraceEvent[]} events */
export function eventList(events) {
  const batch = 200;
  const list = h("ol", "events");
  const more = h("button", { onclick: extend });
  function extend() {
    const next = events.slice(list.childElementCount, list.childElementCount + batch);
    list.append(...next.map((event) => h("li", isTrouble(event) ? "bad" : "plain",
      h("div", "grow", views[event.kind](event.data)), redactionMark(event), event.kind !== "lifecycle" && h("time", "quiet number", "at ", duration(event.at)))));
    fill(more, `Show more of ${events.length.toLocaleString("en")}`).hidden = list.childElementCount === events.length;
  }
  extend();
  return h("div", "", list, more);
}

/** @param {string} title @param {TraceEvent | undefined} event that it comes from @param {Child[]} content */
export function part(title, event, ...content) {
  return content.some(Boolean) && h("section", "part", h("div", "row", h("h3", "grow", title), redactionMark(event)), ...content);
}
