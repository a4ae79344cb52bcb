// The served viewer: shows the page that the address names.
import { here } from "./address.js";
import { showAutomation, showAutomations } from "./automations.js";
import { showComparison } from "./compare.js";
import { fill, h } from "./dom.js";
import { messageOf } from "./format.js";
import { empty } from "./parts.js";
import { showServedRun } from "./run-served.js";
import { showRuns } from "./runs.js";
import { openShell, useKeys } from "./shell.js";

/** @type {[RegExp, (main: HTMLElement, signal: AbortSignal, ...parts: string[]) => Promise<void>][]} */
const pages = [
  [/^(?:runs)?$/, showRuns],
  [/^runs\/([\w-]+)$/, showServedRun],
  [/^compare\/([\w-]+)\/([\w-]+)$/, showComparison],
  [/^automations$/, showAutomations],
  [/^automations\/(\w[\w.-]*\/\w[\w.-]*)$/, showAutomation],
];

const links = [h("a", { href: "#/runs" }, "Runs"), h("a", { href: "#/automations" }, "Automations")];
const main = openShell(links, [
  { keys: ["r"], does: "Go to the Runs", act: () => links[0].click() },
  { keys: ["a"], does: "Go to the Automations", act: () => links[1].click() },
]);
let showing = new AbortController();

async function show() {
  showing.abort();
  showing = new AbortController();
  const { signal } = showing;
  const { path } = here();
  links.forEach((each, i) => (each.ariaCurrent = i === Number(path.startsWith("automations")) ? "page" : null));
  useKeys([]);
  fill(main, h("div", "empty loading", "Loading…"));
  try {
    const page = pages.find(([pattern]) => pattern.test(path));
    if (!page) throw new Error("the viewer has no page at this address");
    await page[1](main, signal, ...(page[0].exec(path)?.slice(1) ?? []));
  } catch (error) {
    if (signal.aborted) return;
    const notice = empty("This cannot be shown", `${messageOf(error)}.`);
    notice.role = "alert";
    notice.append(h("p", "row padded", h("button", { onclick: show }, "Try again"), h("a", { class: "button", href: "#/runs" }, "All Runs")));
    fill(main, notice);
  }
}

addEventListener("hashchange", show);
void show();
