// What the page shows is in its address, after the #, so that each view has a link.

export function here() {
  const [path, query] = location.hash.replace(/^#\/?/, "").split("?");
  return { path, query: new URLSearchParams(query) };
}

/** @param {string} name */
export function setting(name) {
  return here().query.get(name) ?? "";
}

/** @param {string} path @param {Record<string, string | number | undefined>} [settings] empty ones are left out */
export function link(path, settings = {}) {
  const query = new URLSearchParams(Object.entries(settings).flatMap(([name, value]) => (value ? [[name, String(value)]] : []))).toString();
  return `#/${path}${query && "?"}${query}`;
}

/** Changes settings, and adds nothing to the history. @param {Record<string, string | number | undefined>} settings */
export function remember(settings) {
  const { path, query } = here();
  history.replaceState(null, "", link(path, { ...Object.fromEntries(query), ...settings }));
}

/** @param {string} uid @param {Record<string, string | number | undefined>} [settings] */
export function runLink(uid, settings) {
  return link(`runs/${encodeURIComponent(uid)}`, settings);
}
