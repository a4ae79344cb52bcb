// Two Runs side by side, aligned by step.
import { link, remember, runLink, setting } from "./address.js";
import { get, pictureAddress } from "./api.js";
import { fill, h } from "./dom.js";
import { capital, when } from "./format.js";
import { badge, choices, empty, keepingFocus, stateBadge, stateMark, table } from "./parts.js";
import { picture } from "./picture.js";
import { gaps } from "./run-why.js";
import { useKeys } from "./shell.js";
import { titleOf } from "./trace.js";
import { windowed } from "./windowed.js";

/** @typedef {NonNullable<RunComparison["rows"]>[number]} Row */

/** @param {Row} row */
const diverges = (row) => row.differences.some((difference) => difference.diverges);
/** @param {Row} row */
const stepOf = (row) => /** @type {Step} */ (row.b ?? row.a);

/** @param {HTMLElement} main @param {AbortSignal} signal @param {string} a @param {string} b */
export async function showComparison(main, signal, a, b) {
  /** @type {RunComparison} */
  const comparison = await get(`runs/${a}/compare/${b}`, signal);
  const { first, sides } = comparison;
  const rows = comparison.rows ?? [];
  const detail = h("div", "stack compared");
  const sideChoice = h("div", "row");
  const list = windowed("Steps", 32, (/** @type {Row} */ row, i) => h("button", { class: "step", tabindex: -1, onclick: () => choose(i) },
    [row.a, row.b].map((step) => (step ? stateMark(step.class) : h("span", { class: "mark quiet", title: "Not taken" }, "–"))),
    h("span", "clip grow", titleOf(stepOf(row))), diverges(row) && badge(i === first ? "bad" : "plain", i === first ? "First" : "Differs")));

  const current = () => (rows[Number(setting("row")) - 1] ? Number(setting("row")) - 1 : Math.max(0, first));
  const side = () => (setting("picture") === "before" ? "before" : "after");
  /** @param {Record<string, string | number>} settings */
  function set(settings) {
    remember(settings);
    keepingFocus(draw);
  }
  /** @param {number} i */
  function choose(i) {
    if (rows[i]) set({ row: i + 1 });
  }
  function draw() {
    const row = rows[current()];
    list.mark(current());
    fill(sideChoice, choices("Picture", [{ value: "before", label: "Before" }, { value: "after", label: "After" }], side(), (value) => set({ picture: value })));
    fill(detail,
      h("div", "pair", [row.a, row.b].map((step, i) => h("section", "panel stage",
        h("header", "", h("a", { class: "clip", href: runLink(sides[i].run.uid, { step: step?.step }) }, h("b", "", sides[i].run.name)), h("span", "quiet clip grow", when(sides[i].run.created)), step && stateBadge(step.class)),
        h("div", "pictures", step ? picture(step, side(), (name) => pictureAddress(sides[i].run.uid, sides[i].attempt, name)) : empty("This Run did not take the step"))))),
      h("section", "panel differences", row.differences.length === 0 ? empty("This step went the same way in both") : table(["", sides[0].run.name, sides[1].run.name],
        row.differences.map((each) => [badge(each.diverges ? "bad" : "plain", capital(each.what)), ...[each.a, each.b].map((text) => h("code", text ? "" : "quiet", text || "none"))]))));
  }

  document.title = `${sides[0].run.name} and ${sides[1].run.name} · Rote`;
  fill(main,
    h("div", "row wrap", sides.map(({ run }, i) => [i > 0 && h("span", "quiet", "against"), stateBadge(run.phase), h("h1", "clip", run.name)]), h("span", "grow"),
      sideChoice, h("a", { class: "button", href: link(`compare/${b}/${a}`) }, "Swap")),
    rows.length > 0 && h("p", `notice why ${first < 0 ? "good" : "bad"}`, first < 0 ? h("strong", "toned", "The Runs took the same path") : h("span", "row wrap", h("strong", "toned", "First divergence"),
      h("button", { class: "link", onclick: () => choose(first) }, `at step ${stepOf(rows[first]).step}`), titleOf(stepOf(rows[first])))),
    sides.map(({ run, missing }) => gaps(missing, `The trace of ${run.name} is incomplete.`)),
    rows.length > 0 ? h("div", "inspect", h("section", "panel steps", list.element), detail) : empty("Neither Run took a step"));
  if (rows.length === 0) return;
  list.show(rows);
  draw();
  useKeys([
    { keys: ["j", "ArrowDown"], does: "Next step", act: () => choose(current() + 1) },
    { keys: ["k", "ArrowUp"], does: "Previous step", act: () => choose(current() - 1) },
    { keys: ["f"], does: "Back to the first divergence", act: () => choose(first) },
    { keys: ["n"], does: "Next divergence", act: () => choose(rows.findIndex((row, i) => i > current() && diverges(row))) },
    { keys: ["b"], does: "Before or after", act: () => set({ picture: side() === "before" ? "" : "before" }) },
  ]);
}
