// The page that lists Runs.
import { remember, setting } from "./address.js";
import { get, poll } from "./api.js";
import { fill, h } from "./dom.js";
import { count, shortName } from "./format.js";
import { choices, empty, keepingFocus, menu, trouble } from "./parts.js";
import { runTable } from "./run-table.js";
import { useKeys } from "./shell.js";

/** @type {Record<string, (run: RunRow) => boolean>} */
const states = {
  All: () => true,
  Failed: (run) => run.phase === "Failed",
  Active: (run) => ["Pending", "Running", "Waiting"].includes(run.phase),
  Succeeded: (run) => run.phase === "Succeeded",
  Repaired: (run) => Boolean(run.repairs),
  Cancelled: (run) => run.phase === "Cancelled",
};

/** The Runs that the address asks for, whatever their state. @param {RunRow[]} runs */
function matching(runs) {
  const words = setting("q").toLowerCase().split(/\s+/).filter(Boolean);
  const automation = setting("automation");
  const since = Number(setting("hours")) ? Date.now() / 1000 - Number(setting("hours")) * 3600 : -Infinity;
  return runs.filter((run) => {
    if (run.created < since || (automation && run.automation !== automation)) return false;
    const text = words.length > 0 ? [run.name, run.uid, run.automation, run.phase, run.reason, run.outcome, run.mode, run.message].join(" ").toLowerCase() : "";
    return words.every((word) => text.includes(word));
  });
}

/** @param {HTMLElement} main @param {AbortSignal} signal */
export async function showRuns(main, signal) {
  /** @type {RunRow[]} */
  let runs = await get("runs", signal);
  const table = runTable();
  const [total, stateChoice, menus, problem] = [h("span", { class: "quiet grow", role: "status" }), h("div", "row"), h("div", "row wrap"), h("div", { hidden: true })];
  /** @type {HTMLInputElement} */
  const search = h("input", {
    type: "search", class: "search", placeholder: "Search names, reasons and messages", "aria-label": "Search", value: setting("q"),
    oninput: () => set("q")(search.value), onkeydown: (event) => event.key === "Enter" && search.blur(),
  });

  /** @param {string} name */
  function set(name) {
    return (/** @type {string} */ value) => {
      remember({ [name]: value === "All" && name === "state" ? "" : value });
      keepingFocus(draw);
    };
  }
  function draw() {
    const found = matching(runs);
    const state = Object.hasOwn(states, setting("state")) ? setting("state") : "All";
    const shown = found.filter(states[state]);
    fill(total, shown.length < runs.length && `${shown.length.toLocaleString("en")} of `, count(runs.length, "Run"));
    fill(stateChoice, choices("State", Object.entries(states).map(([value, holds]) => ({ value, label: value, count: found.filter(holds).length })), state, set("state")));
    // Drawing a menu anew would close it under the pointer.
    if (!menus.contains(document.activeElement)) {
      const automations = [...new Set(runs.map((run) => run.automation).concat(setting("automation") || []))].sort();
      fill(menus,
        menu("Automation", [["", "Any Automation"], ...automations.map((name) => /** @type {[string, string]} */ ([name, shortName(name)]))], setting("automation"), set("automation")),
        menu("Period", [["", "Any time"], ["1", "Last hour"], ["24", "Last day"], ["168", "Last week"]], setting("hours"), set("hours")));
    }
    table.show(shown, runs.length > 0
      ? empty("No Run matches", h("a", { href: "#/runs" }, "Clear the search and the filters"))
      : empty("There are no Runs yet", ["Start one with ", h("code", "", "rote run -f FILE"), ", or try ", h("code", "", "rote demo"), "."]));
  }

  document.title = "Runs · Rote";
  fill(main, h("div", "row", h("h1", "", "Runs"), total, table.compareButton), h("div", "row wrap", search, stateChoice, menus), problem, table.element);
  draw();
  useKeys([{ keys: ["/"], does: "Search", act: () => search.focus() }, ...table.keys]);
  void poll(signal, 3000, async () => {
    const now = await get("runs", signal);
    if (JSON.stringify(now) !== JSON.stringify(runs)) {
      runs = now;
      keepingFocus(draw);
    }
    return true;
  }, (error) => (fill(problem, trouble(error)).hidden = !error));
}
