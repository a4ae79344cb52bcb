// The live pane: a Run's screen, and the lease on its mouse and keyboard.
import { fill, h } from "./dom.js";
import { captureInput } from "./live-input.js";

/**
 * What the runner says. See internal/live/messages.go.
 * @typedef {object} LiveState
 * @property {"connecting" | "noStream" | "noFrames" | "fresh" | "stale"} health
 * @property {"free" | "pausing" | "yours" | "held" | "lost"} control
 * @property {string} [trouble]
 * @property {string} [tab]
 * @property {boolean} [mayControl]
 * @property {string} [holder]
 * @property {string} [lease]
 * @property {number} [leaseMs]
 * @property {string} [notice]
 */

const RECONNECT_MS = 1000;
/** The runner speaks every second. */
const SILENCE_MS = 5000;

const HEALTH = {
  connecting: ["plain", "Connecting"],
  noStream: ["plain", "No stream"],
  noFrames: ["warn", "Connected, no frames yet"],
  fresh: ["good", "Live"],
  stale: ["warn", "Stale"],
};

/** @param {LiveState} state */
function describeControl({ control, holder }) {
  return {
    free: undefined,
    pausing: ["warn", "Pausing after this step"],
    yours: ["busy", "You have control"],
    held: ["odd", `Held by ${holder}`],
    lost: ["bad", "Lease lost"],
  }[control];
}

/**
 * Shows a Run's screen in an element, and connects again for as long as it is mounted.
 * @param {HTMLElement} element
 * @param {{metadata: {uid?: string}}} run
 * @returns {() => void} unmounts the pane. A lease is kept for its term, so that a reload does not lose it.
 */
export function mountLive(element, run) {
  const uid = run.metadata.uid ?? "";
  const leaseKey = `lease ${uid}`;
  /** @type {LiveState} */
  let state = { health: "connecting", control: "free" };
  /** @type {WebSocket} */
  let socket;
  let [heardAt, renewedAt, retry, resuming] = [0, 0, 0, false];
  let painting = Promise.resolve();

  const status = h("div", { class: "row grow", role: "status" });
  const action = h("button", { type: "button", onclick: toggle });
  const screen = h("canvas", { role: "img", "aria-label": "The Run's screen", hidden: true });
  const keys = h("textarea", { "aria-label": "Keyboard of the Run's browser. Shift+Escape leaves it", autocomplete: "off", spellcheck: "false" });
  const empty = h("div", "empty");
  const note = h("p", { class: "live-note", role: "status" });
  const pane = h("section", "panel live", h("header", "", status, action), h("div", "live-stage", screen, keys, empty), note);
  fill(element, pane);

  /** @param {object} command */
  function send(command) {
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(command));
  }

  function toggle() {
    if (!state.lease) return send({ type: "acquire", reason: "Take control, in the viewer" });
    sessionStorage.removeItem(leaseKey);
    send({ type: "release", lease: state.lease, reason: "Release, in the viewer" });
  }

  function renew() {
    const lease = sessionStorage.getItem(leaseKey);
    renewedAt = performance.now();
    if (lease) send({ type: "renew", lease });
    return Boolean(lease);
  }

  /** @param {LiveState} next */
  function show(next) {
    const [before, control, [tone, label]] = [state, describeControl(next), HEALTH[next.health]];
    if (JSON.stringify(next) === JSON.stringify(before) && status.hasChildNodes()) return;
    state = next;
    Object.assign(pane.dataset, { health: state.health, control: state.control });
    fill(status, h("span", `badge ${tone}`, label), control && h("span", `badge ${control[0]}`, control[1]), state.tab && h("span", "quiet clip", `Tab ${state.tab}`));
    fill(action, state.lease ? "Release" : "Take control");
    action.className = state.lease ? "primary" : "";
    action.disabled = !state.mayControl || state.control === "held";
    keys.disabled = state.control !== "yours";
    if (state.control === "yours" && before.control !== "yours") keys.focus({ preventScroll: true });

    screen.hidden = state.health !== "fresh" && state.health !== "stale";
    empty.hidden = !screen.hidden;
    fill(empty, h("strong", "", label), state.trouble);
    const hint = state.control === "yours" ? "The Run is paused until you release it. Shift+Escape leaves the keyboard." : "";
    const watchOnly = state.mayControl === false && !screen.hidden ? "You may watch this Run, but not control it." : "";
    const words = [state.notice, !screen.hidden && state.trouble].filter(Boolean).join("; ");
    fill(note, words || hint || watchOnly);
    note.className = words ? "live-note toned warn" : "live-note quiet";
  }

  /** @param {Blob} picture @param {WebSocket} from */
  async function paint(picture, from) {
    const bitmap = await createImageBitmap(picture).catch(() => undefined);
    if (bitmap) {
      [screen.width, screen.height] = [bitmap.width, bitmap.height];
      screen.getContext("2d")?.drawImage(bitmap, 0, 0);
      bitmap.close();
    }
    if (from === socket) send({ type: "seen" });
  }

  /** @param {LiveState} told */
  function hear(told) {
    // A new connection's first word may predate the renewal.
    if (resuming && told.control === "held" && performance.now() - renewedAt < RECONNECT_MS) return;
    if (told.lease && told.lease !== state.lease) sessionStorage.setItem(leaseKey, told.lease);
    else if (!told.lease && told.health !== "noStream" && (!resuming || told.control === "lost" || told.notice)) sessionStorage.removeItem(leaseKey);
    if (told.lease) resuming = false;
    if (told.leaseMs && performance.now() - renewedAt > told.leaseMs / 3) renew();
    show(told);
  }

  function connect() {
    const address = new URL(`api/runs/${encodeURIComponent(uid)}/live`, document.baseURI);
    address.protocol = "ws:";
    const own = new WebSocket(address);
    [socket, heardAt] = [own, performance.now()];
    own.onopen = () => (resuming = renew());
    own.onmessage = ({ data }) => {
      heardAt = performance.now();
      if (typeof data === "string") hear(JSON.parse(data));
      else painting = painting.then(() => paint(data, own));
    };
    own.onclose = ({ reason }) => {
      if (reason || state.health !== "noStream") show({ health: "noStream", control: "free", trouble: reason || "The connection broke. Trying again." });
      retry = setTimeout(connect, RECONNECT_MS);
    };
  }

  function drop() {
    socket.onclose = socket.onmessage = null;
    socket.close();
  }

  // Leases are renewed on the runner's heartbeat, since a tab in the background gets its timers late.
  const watchdog = setInterval(() => {
    if (socket.readyState !== WebSocket.OPEN || performance.now() - heardAt < SILENCE_MS) return;
    if (state.health === "fresh") show({ health: "stale", control: "free", trouble: "the runner has gone silent; connecting again" });
    drop();
    connect();
  }, RECONNECT_MS);

  captureInput(screen, keys, () => state.control === "yours", (input) => send({ type: "input", input }), () => action.focus());
  show(state);
  connect();
  return () => {
    clearInterval(watchdog);
    clearTimeout(retry);
    drop();
    pane.remove();
  };
}
