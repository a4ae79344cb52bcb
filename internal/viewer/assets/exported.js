// A shared file: one Run's page, from the data beside this script.
import { h } from "./dom.js";
import { runPage } from "./run.js";
import { openShell } from "./shell.js";

/** @type {{ run: Run, trace: Trace, pictures: Record<string, string> | null, leftOut: string[] | null }} */
const { run, trace, pictures, leftOut } = JSON.parse(document.getElementById("shared")?.textContent ?? "");
const main = openShell(h("span", "quiet clip", "A shared Run"), []);

function show() {
  runPage(main, {
    picture: (_, name) => `data:image/jpeg;base64,${pictures?.[name] ?? ""}`,
    automation: ({ spec }) => spec.automationRef.name,
    actions: trace.attempt > 1 && h("span", "quiet", `Attempt ${trace.attempt}`),
    notices: leftOut?.length ? h("p", "notice plain gaps", h("b", "", "Left out of this file: "), leftOut.join("; "), ".") : null,
  }, run, trace);
}

addEventListener("hashchange", show);
show();
