// Numbers, times and names as people read them.

/** @param {number} ms */
export function duration(ms) {
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (ms < 59_950) return `${Number((ms / 1000).toFixed(1))} s`;
  const seconds = Math.round(ms / 1000);
  return seconds < 3600 ? `${Math.floor(seconds / 60)} min ${seconds % 60} s` : `${Math.floor(seconds / 3600)} h ${Math.floor(seconds / 60) % 60} min`;
}

/** A Run's status keeps its times to the second. @param {number | undefined} seconds */
export function took(seconds) {
  if (seconds === undefined) return "";
  return seconds < 1 ? "< 1 s" : duration(seconds * 1000);
}

/** @param {number} bytes */
export function size(bytes) {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

/** @param {number} n @param {string} thing */
export function count(n, thing) {
  return `${n.toLocaleString("en")} ${thing}${n === 1 ? "" : "s"}`;
}

const clock = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" });

/** @param {number | string | null | undefined} time seconds since 1970, or RFC 3339 */
export function when(time) {
  const ms = typeof time === "number" ? time * 1000 : Date.parse(time ?? "");
  return ms > 0 ? clock.format(ms) : "";
}

/** @param {string} text */
export function capital(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @param {string} automation as namespace/name */
export function shortName(automation) {
  return automation.replace(/^default\//, "");
}

/** @param {unknown} value */
export function asText(value) {
  return typeof value === "string" ? value : (JSON.stringify(value, null, 2) ?? "");
}

/** A value on one line, as a manifest would have it. @param {unknown} value @returns {string} */
export function inline(value) {
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  if (!value || typeof value !== "object") return JSON.stringify(value) ?? "";
  const fields = Object.entries(value).filter(([name]) => name !== "fingerprint");
  return `{${fields.map(([name, field]) => `${name}: ${inline(field)}`).join(", ")}}`;
}

/** @param {unknown} error */
export function messageOf(error) {
  return capital(error instanceof Error ? error.message : String(error));
}
