// Questions that the pages ask of a Run and its trace.

/** @param {Run} run */
export function hasEnded(run) {
  return ["Succeeded", "Failed", "Cancelled"].includes(run.status?.phase ?? "");
}

/** @param {Step} step */
export function titleOf(step) {
  return step.intent || step.action || "Unknown step";
}

/** @param {TraceEvent[]} events @param {string[]} kinds */
export function ofKind(events, ...kinds) {
  return events.filter((event) => kinds.includes(event.kind) && event.data);
}

/** @param {Trace} trace @param {Step} step */
export function eventsOf(trace, step) {
  return (step.events ?? []).flatMap((index) => trace.events[index] ?? []);
}

/** A request that failed, or an error of the page. @param {TraceEvent} event */
export function isTrouble({ kind, data }) {
  if (kind === "console") return data?.level === "error";
  return (kind === "network" || kind === "navigation") && (data?.status >= 400 || Boolean(data?.error));
}

/** The action that a failed step has shown to be wrong, if that is an earlier one. @param {Trace} trace */
export function suspectOf(trace) {
  const at = trace.steps.findIndex((step) => step.step === trace.failure);
  const acted = trace.steps.slice(0, Math.max(0, at)).findLast((step) => step.class === "wrong" || step.result?.dispatched);
  return acted?.class === "wrong" ? acted : undefined;
}

/** The last errors of the page from the action before the failure on: often its cause. @param {Trace} trace */
export function cluesOf(trace) {
  if (!trace.failure) return [];
  const since = suspectOf(trace)?.step ?? trace.failure - 1;
  const errors = trace.events.filter((event) => isTrouble(event) && (event.step ?? 0) >= since && (event.step ?? 0) <= trace.failure);
  return ["network", "console"].flatMap((kind) => errors.findLast((event) => event.kind === kind && !String(event.data.url).endsWith("/favicon.ico")) ?? []);
}

/** @param {PageElement} element */
export function describe({ role, tag, name }) {
  return `${role || tag || "element"}${name ? ` “${name}”` : ""}`;
}
