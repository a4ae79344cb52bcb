// The page of a fan-out: its counts, and its table of items.
import { remember, runLink, setting } from "./address.js";
import { get, poll } from "./api.js";
import { fill, h } from "./dom.js";
import { count } from "./format.js";
import { choices, icon, keepingFocus, stateBadge, trouble } from "./parts.js";
import { hasEnded } from "./trace.js";
import { windowed } from "./windowed.js";

/** @type {Record<string, (item: Item) => boolean>} */
const states = {
  All: () => true,
  Failed: ({ phase }) => ["Failed", "Cancelled"].includes(phase),
  Active: ({ phase }) => ["Pending", "Running", "Waiting"].includes(phase),
  Succeeded: ({ phase }) => phase === "Succeeded",
  "Not started": ({ phase }) => phase === "NotStarted",
};

/** @param {Item} item */
function itemRow({ item, phase, uid, reason, outcome, message, output, files }) {
  const result = message ?? (output === undefined ? "" : JSON.stringify(output));
  return h("div", "run-row item-row",
    h("span", "row", stateBadge(phase === "NotStarted" ? "Not started" : phase)),
    uid ? h("a", { class: "clip", href: runLink(uid), "data-focus": uid }, item) : h("span", "clip", item),
    h("span", { class: "clip quiet", title: result }, h("b", "", reason ?? outcome), " ", result),
    h("span", "number quiet", files && count(files.length, "file")));
}

/** @param {HTMLElement} main @param {AbortSignal} signal @param {Run} run @param {() => void} cancel @param {HTMLElement} refusal */
export async function showItems(main, signal, run, cancel, refusal) {
  const base = `runs/${run.metadata.uid}`;
  const [heading, tiles, why, stateChoice, problem] = [h("div", "row wrap heading"), h("dl", "panel tiles"), h("div", "notices"), h("div", "row"), h("div", "notices")];
  const list = windowed("Items", 38, itemRow);
  /** @type {Item[]} */
  let items = [];
  /** @type {HTMLInputElement} */
  const search = h("input", { type: "search", class: "search", placeholder: "Search items, reasons and messages", "aria-label": "Search", value: setting("q"), oninput: () => set({ q: search.value }) });
  /** @param {unknown} error */
  const report = (error) => fill(problem, error ? trouble(error) : null);

  /** @param {Record<string, string>} settings */
  function set(settings) {
    remember(settings);
    keepingFocus(draw);
  }
  function draw() {
    const { phase, reason, message, items: counts } = run.status ?? {};
    fill(heading, stateBadge(phase), h("h1", "clip", run.metadata.name), h("span", "quiet grow", run.spec.automationRef.name), hasEnded(run)
      ? ["items.csv", "items.jsonl"].map((name) => h("a", { class: "button", href: `api/${base}/files/${name}`, download: true }, icon("down"), name))
      : h("button", { class: "danger", disabled: run.spec.cancel, "data-focus": "cancel", onclick: cancel }, run.spec.cancel ? "Cancelling…" : "Cancel"));
    fill(why, reason && h("div", "notice bad", h("b", "", reason), " ", message));
    fill(tiles, Object.entries({ Items: counts?.total, Succeeded: counts?.succeeded, Failed: counts?.failed, Active: counts?.active, "Not started": counts?.pending })
      .map(([name, n]) => h("div", "", h("dt", "quiet", name), h("dd", "", (n ?? 0).toLocaleString("en")))));
    const words = setting("q").toLowerCase();
    const found = items.filter((each) => [each.item, each.reason, each.outcome, each.message].join(" ").toLowerCase().includes(words));
    const state = Object.hasOwn(states, setting("state")) ? setting("state") : "All";
    fill(stateChoice, choices("State", Object.entries(states).map(([value, holds]) => ({ value, label: value, count: found.filter(holds).length })), state, (value) => set({ state: value })));
    list.show(found.filter(states[state]));
  }

  // The counts are worth showing to someone who may not read the table.
  items = await get(`${base}/items`, signal).catch((error) => (report(error), []));
  signal.throwIfAborted();
  document.title = `${run.metadata.name} · Rote`;
  fill(main, heading, why, refusal, problem, tiles, h("div", "row wrap", search, stateChoice), h("section", "panel run-table",
    h("div", "run-row item-row headings", h("span", "", "Status"), h("span", "", "Item"), h("span", "", "Result"), h("span", "number", "Files")), list.element));
  draw();
  if (hasEnded(run)) return;
  void poll(signal, 1000, async () => {
    /** @type {Run} */
    const now = await get(base, signal);
    [items, run] = [await get(`${base}/items`, signal), now];
    keepingFocus(draw);
    return !hasEnded(run);
  }, report);
}
