// Calls to the viewer's server. Addresses are relative, and so carry its token.

/** @param {string} path @param {RequestInit} init */
async function call(path, init) {
  const reply = await fetch(`api/${path}`, init).catch((/** @type {unknown} */ cause) => {
    throw new Error("the viewer does not answer; if rote view has ended, start it again and open its new link", { cause });
  });
  if (!reply.ok) throw new Error((await reply.text()).trim());
  return reply;
}

/** @param {string} path @param {AbortSignal} signal */
export async function get(path, signal) {
  const value = await (await call(path, { signal })).json();
  signal.throwIfAborted();
  return value;
}

/** @param {string} path @param {number} most bytes */
export async function getText(path, most) {
  return (await call(`${path}?most=${most}`, {})).text();
}

/** @param {string} path @param {unknown} [body] */
export async function post(path, body) {
  await call(path, { method: "POST", body: JSON.stringify(body) });
}

/** @param {string} uid @param {number} attempt @param {string} name */
export function pictureAddress(uid, attempt, name) {
  return `api/runs/${encodeURIComponent(uid)}/picture?${new URLSearchParams({ attempt: String(attempt), name })}`;
}

/**
 * Calls refresh again and again while the page is in view, until it returns false. The slower it is, the longer the pause.
 * @param {AbortSignal} signal
 * @param {number} pause in milliseconds
 * @param {() => Promise<boolean>} refresh
 * @param {(error: unknown) => void} report is given each error, and null once a call has succeeded
 */
export async function poll(signal, pause, refresh, report) {
  for (let going = true, spent = 0; going; ) {
    await new Promise((resume) => setTimeout(resume, Math.max(pause, Math.min(10 * spent, 30_000))));
    if (signal.aborted) return;
    if (document.hidden) continue;
    const start = performance.now();
    try {
      going = await refresh();
      report(null);
    } catch (error) {
      if (!signal.aborted) report(error);
    }
    spent = performance.now() - start;
  }
}
