// A Run's page with a server behind it: it follows the Run, and can answer, cancel and compare it.
import { link, runLink, setting } from "./address.js";
import { get, getText, pictureAddress, poll, post } from "./api.js";
import { fill, h } from "./dom.js";
import { part } from "./events.js";
import { count, messageOf, shortName, size } from "./format.js";
import { mountLive } from "./live.js";
import { block, icon, menu, table, trouble } from "./parts.js";
import { question } from "./question.js";
import { hasOutput } from "./run-ends.js";
import { showItems } from "./run-items.js";
import { runPage } from "./run.js";
import { showDialog } from "./shell.js";
import { hasEnded } from "./trace.js";

/** @param {string} base the Run's path @param {Run} run @param {AbortSignal} signal */
async function storedFiles(base, run, signal) {
  const [mostText, mostFiles] = [256 << 10, 500];
  /** @type {Record<string, number>} */
  const sizes = await get(`${base}/files`, signal);
  /** @param {string[]} names */
  const listing = (names) => names.length > 0 && table(["Name", "#Size"], names.slice(0, mostFiles).map((name) => [
    h("a", { href: `api/${base}/files/${name.split("/").map(encodeURIComponent).join("/")}`, download: true }, name.replace(/^files\//, "")), size(sizes[name])]));
  const { downloads = [], others = [] } = Object.groupBy(Object.keys(sizes), (name) => (name.startsWith("files/") ? "downloads" : "others"));
  const output = run.status?.output ?? (sizes["output.json"] ? await getText(`${base}/files/output.json`, mostText) : null);
  return [
    part("Output", undefined, hasOutput(output) && block(output), sizes["output.json"] > mostText && h("p", "quiet", "This is its start. All of it is in output.json.")),
    part("Downloads", undefined, listing(downloads), downloads.length > mostFiles && h("p", "quiet", `There are ${count(downloads.length - mostFiles, "more file")} beside these.`)),
    part("Artifacts", undefined, listing(others)),
  ];
}

/** @param {HTMLElement} main @param {AbortSignal} signal @param {string} uid */
export async function showServedRun(main, signal, uid) {
  let base = `runs/${uid}`;
  /** The Run is still worth showing to someone who may not read its trace. @returns {Promise<Trace>} */
  const readTrace = () => get(`${base}/trace?attempt=${encodeURIComponent(setting("attempt"))}`, signal)
    .catch((error) => ({ attempt: 0, events: [], steps: [], failure: 0, missing: [messageOf(error)] }));
  /** @type {[Run, Trace]} */
  let [run, trace] = await Promise.all([get(base, signal), readTrace()]);
  signal.throwIfAborted();
  // The address may have given a name, which another Run can come to have.
  uid = run.metadata.uid ?? uid;
  base = `runs/${uid}`;

  const [actions, asked, live, stored] = [h("div", "row"), h("div", "notices"), h("div", "watch"), h("div")];
  const [refusal, outage] = [h("div", "notices"), h("div", "notices")];
  /** @type {(() => void) | undefined} */
  let unmount;
  /** @type {string | undefined} */
  let questionShown;
  let actionsShown = "";
  signal.addEventListener("abort", () => unmount?.());

  /** @param {() => Promise<unknown>} act */
  const trying = (act) => async () => {
    fill(refusal);
    await act().catch((error) => signal.aborted || fill(refusal, trouble(error)));
  };
  const compare = trying(async () => location.assign(link(`compare/${(await get(`${base}/passing`, signal)).uid}/${uid}`)));
  function confirmCancel() {
    const dialog = showDialog("Cancel this Run?", h("p", "", "This cannot be taken back. If the Run has taken a step that needs approval, it ends as OutcomeUnknown."),
      h("div", "row", h("span", "grow"), h("button", { autofocus: true, onclick: () => dialog.close() }, "Let it run"),
        h("button", { class: "danger", onclick: trying(() => (dialog.close(), post(`${base}/cancel`))) }, "Cancel the Run")));
  }

  if (run.status?.items) return showItems(main, signal, run, confirmCancel, refusal);

  function drawOwn() {
    const [ended, attempts] = [hasEnded(run), trace.attempts ?? []];
    const basis = JSON.stringify([ended, attempts, run.spec.cancel]);
    if (basis !== actionsShown) {
      fill(actions,
        attempts.length > 1 && menu("Attempt", attempts.map((n) => [String(n), `Attempt ${n} of ${attempts.length}`]), String(trace.attempt), (attempt) => location.assign(runLink(uid, { attempt }))),
        ended ? h("button", { onclick: compare }, icon("columns"), "Compare with the last passing Run")
          : h("button", { class: "danger", disabled: run.spec.cancel, onclick: confirmCancel }, run.spec.cancel ? "Cancelling…" : "Cancel"));
      if (ended) storedFiles(base, run, signal).then((parts) => fill(stored, parts), (error) => fill(stored, part("Files", undefined, trouble(error))));
    }
    actionsShown = basis;
    const waiting = ended || run.spec.cancel ? undefined : run.status?.waiting;
    if (waiting?.id !== questionShown) fill(asked, waiting && question(base, waiting));
    questionShown = waiting?.id;
    if (ended) unmount?.();
    unmount = ended ? undefined : (unmount ?? mountLive(live, run));
  }

  const update = runPage(main, {
    picture: ({ attempt }, name) => pictureAddress(uid, attempt, name),
    automation({ metadata, spec }) {
      const name = `${metadata.namespace}/${spec.automationRef.name}`;
      const parent = metadata.labels?.["rote.dev/parent"];
      return [h("a", { href: link(`automations/${name}`) }, shortName(name)), spec.item && h("b", "", spec.item.name), parent && h("a", { href: runLink(parent) }, "All items")];
    },
    actions, notices: [asked, refusal, outage], live, stored,
  }, run, trace);
  drawOwn();
  if (hasEnded(run)) return;

  function redraw() {
    update(run, trace);
    drawOwn();
  }
  /** @param {unknown} error */
  const report = (error) => fill(outage, error ? trouble(error) : null);
  // A long trace is read less often than the Run, so that it does not hold up a question.
  void poll(signal, 500, async () => {
    /** @type {Run} */
    const now = await get(base, signal);
    // A parent that was still Pending has another page.
    if (now.status?.items) location.reload();
    if (hasEnded(now)) trace = await readTrace();
    signal.throwIfAborted();
    run = now;
    redraw();
    return !hasEnded(run);
  }, report);
  void poll(signal, 1000, async () => {
    const now = await readTrace();
    if (hasEnded(run) || signal.aborted) return false;
    trace = now.attempt > 0 ? now : trace;
    redraw();
    return true;
  }, () => {});
}
