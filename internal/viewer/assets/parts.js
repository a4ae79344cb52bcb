// The small parts that several pages show.
import { fill, h, svg } from "./dom.js";
import { asText, count, messageOf } from "./format.js";

/** @typedef {import("./dom.js").Child} Child */

const ring = "M8 1.8a6.2 6.2 0 1 0 0 12.4A6.2 6.2 0 0 0 8 1.8";
const shapes = {
  tick: "M3.5 8.5l3 3 6-7",
  cross: "M4 4l8 8M12 4l-8 8",
  barred: `${ring}M3.7 3.7l8.6 8.6`,
  clock: `${ring}M8 5v3.2l2 1.3`,
  alert: "M8 2.2l6.3 11.3H1.7zM8 6.6v3M8 11.6v.1",
  person: "M8 2.2a2.7 2.7 0 1 0 0 5.4 2.7 2.7 0 0 0 0-5.4M2.8 13.8c.5-5 9.9-5 10.4 0",
  skip: "M4 4l4 4-4 4M9 4l4 4-4 4",
  play: "M5 3.2v9.6L12.5 8z",
  loop: "M13 8a5 5 0 1 1-1.8-3.8M12 1.6v3.2H8.8",
  theme: `${ring}v12.4M8 5h5M8 8h6M8 11h5`,
  help: `${ring}M6.2 6.4c.2-2.2 3.8-2 3.6.1C9.7 7.7 8 7.7 8 9M8 11.4v.1`,
  columns: "M2 3h12v10H2zM8 3v10",
  down: "M8 2.5v8M4.8 7.5L8 10.7l3.2-3.2M3 13.5h10",
};

/** @param {keyof typeof shapes} name */
export function icon(name) {
  return svg("svg", { class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: shapes[name] }));
}

/** @typedef {{ tone: string, shape: keyof typeof shapes, label: string }} Look */

/** How each phase of a Run, and each class of step, is shown. @type {Map<string, Look>} */
const looks = new Map([
  ["Succeeded", { tone: "good", shape: "tick", label: "Succeeded" }],
  ["Failed", { tone: "bad", shape: "cross", label: "Failed" }],
  ["Cancelled", { tone: "plain", shape: "barred", label: "Cancelled" }],
  ["Running", { tone: "busy", shape: "play", label: "Running" }],
  ["Waiting", { tone: "odd", shape: "person", label: "Waiting" }],
  ["passed", { tone: "good", shape: "tick", label: "Passed" }],
  ["skipped", { tone: "plain", shape: "skip", label: "Skipped" }],
  ["wrong", { tone: "bad", shape: "alert", label: "Confident, allowed and wrong" }],
  ["blocked", { tone: "warn", shape: "barred", label: "Blocked" }],
  ["escalated", { tone: "odd", shape: "person", label: "Escalated" }],
  ["running", { tone: "busy", shape: "play", label: "Under way" }],
  ["failed", { tone: "bad", shape: "cross", label: "Failed" }],
]);

/** @param {string | undefined} state @returns {Look} */
export function lookOf(state) {
  return looks.get(state ?? "") ?? { tone: "plain", shape: "clock", label: state || "Pending" };
}

/** @param {string | undefined} state a phase, or a step's class */
export function stateBadge(state) {
  const { tone, shape, label } = lookOf(state);
  return h("span", { class: `badge ${tone}`, title: label }, icon(shape), state === "wrong" ? "Wrong" : label);
}

/** @param {string | undefined} state */
export function stateMark(state) {
  const { tone, shape, label } = lookOf(state);
  return h("span", { class: `row toned mark ${tone}`, role: "img", title: label, "aria-label": label }, icon(shape));
}

/** @param {string} tone @param {Child[]} content */
export function badge(tone, ...content) {
  return h("span", `badge ${tone}`, ...content);
}

/** @param {string} title @param {Child} [more] */
export function empty(title, more) {
  return h("div", "empty", h("strong", "", title), more && h("p", "", more));
}

/** @param {unknown} error */
export function trouble(error) {
  return h("div", { class: "notice bad", role: "alert" }, messageOf(error));
}

/** @param {Child} title @param {Child[]} content */
export function panel(title, ...content) {
  return h("section", "panel", h("header", "", typeof title === "string" ? h("h2", "", title) : title), ...content);
}

/** Names with their values, but for the empty ones. @param {[string, Child][]} pairs */
export function facts(pairs) {
  const given = pairs.filter(([, value]) => (Array.isArray(value) ? value.length > 0 : value || value === 0));
  return given.length > 0 && h("dl", "facts", given.map(([name, value]) => [h("dt", "", name), h("dd", "", value)]));
}

/** A heading that starts with # is that of a column of numbers. @param {string[]} headings @param {Child[][]} rows */
export function table(headings, rows) {
  const kinds = headings.map((heading) => (heading.startsWith("#") ? "number" : ""));
  return h("table", "",
    h("thead", "", h("tr", "", headings.map((heading, i) => h("th", kinds[i], heading.replace("#", ""))))),
    h("tbody", "", rows.map((cells) => h("tr", "", cells.map((cell, i) => h("td", kinds[i], cell))))));
}

/** Text of any length, of which the page lays out only the start until it is asked for more. @param {unknown} value */
export function block(value) {
  const most = 20_000;
  const text = asText(value);
  const shown = h("pre", "", text.slice(0, most));
  if (text.length > most) shown.append("\n", h("button", { onclick: () => fill(shown, text) }, `Show all ${count(text.length, "character")}`));
  return shown;
}

/**
 * One of several, as a row of buttons.
 * @param {string} label
 * @param {{ value: string, label: string, count?: number, title?: string }[]} options
 * @param {string} chosen
 * @param {(value: string) => void} choose
 */
export function choices(label, options, chosen, choose) {
  return h("div", { class: "choices", role: "group", "aria-label": label }, options.map((option) =>
    h("button", { "aria-pressed": String(option.value === chosen), "data-focus": `${label} ${option.value}`, title: option.title, onclick: () => choose(option.value) },
      option.label, option.count !== undefined && h("span", "count", option.count.toLocaleString("en")))));
}

/**
 * @param {string} label
 * @param {[value: string, label: string][]} options
 * @param {string} chosen
 * @param {(value: string) => void} choose
 */
export function menu(label, options, chosen, choose) {
  return h("select", { "aria-label": label, "data-focus": label, onchange: (event) => choose(event.target.value) },
    options.map(([value, text]) => h("option", { value, selected: value === chosen }, text)));
}

/** Draws anew, and gives the focus to what has taken the place of its holder. @param {() => void} draw */
export function keepingFocus(draw) {
  const holder = document.activeElement;
  const name = holder?.getAttribute("data-focus");
  draw();
  if (name && !holder?.isConnected) /** @type {HTMLElement | null} */ (document.querySelector(`[data-focus="${CSS.escape(name)}"]`))?.focus();
}
