// Turns a person's mouse and keyboard into the live view's input.

/** @typedef {Record<string, string | number | boolean>} Input */

/** @param {MouseEvent | KeyboardEvent} event */
function modifiersOf(event) {
  return Number(event.altKey) + 2 * Number(event.ctrlKey) + 4 * Number(event.metaKey) + 8 * Number(event.shiftKey);
}

/**
 * @param {HTMLElement} screen the picture, in its own proportions
 * @param {HTMLTextAreaElement} keys takes the focus, since only a field gets pasted and composed text
 * @param {() => boolean} active
 * @param {(input: Input) => void} send
 * @param {() => void} leave is called for Shift+Escape, as Tab belongs to the remote page
 */
export function captureInput(screen, keys, active, send, leave) {
  /** @type {Input | undefined} */
  let move;
  let pressed = false;
  const flush = () => {
    if (move) send(move);
    move = undefined;
  };
  /** @param {string} kind @param {MouseEvent} event */
  const at = (kind, event) => {
    const box = screen.getBoundingClientRect();
    const fraction = (/** @type {number} */ offset, /** @type {number} */ size) => Math.min(Math.max(offset / size, 0), 1);
    return { kind, x: fraction(event.clientX - box.left, box.width), y: fraction(event.clientY - box.top, box.height), modifiers: modifiersOf(event) };
  };
  /** @param {string} kind @param {MouseEvent} event */
  const button = (kind, event) => {
    event.preventDefault();
    flush();
    pressed = kind === "down";
    send({ ...at(kind, event), right: event.button === 2, clicks: event.detail });
  };

  // With the pointer captured, a drag that leaves the picture still ends.
  screen.addEventListener("pointerdown", (event) => active() && screen.setPointerCapture(event.pointerId));
  screen.addEventListener("mousedown", (event) => {
    if (!active() || (event.button !== 0 && event.button !== 2)) return;
    keys.focus({ preventScroll: true });
    button("down", event);
  });
  screen.addEventListener("mouseup", (event) => pressed && button("up", event));
  screen.addEventListener("mousemove", (event) => {
    if (!active()) return;
    if (!move) setTimeout(flush, 30);
    move = at("move", event);
  });
  screen.addEventListener("contextmenu", (event) => active() && event.preventDefault());
  screen.addEventListener("wheel", (event) => {
    if (!active()) return;
    event.preventDefault();
    const unit = [1, 40, 600][event.deltaMode] ?? 1;
    send({ ...at("wheel", event), deltaX: event.deltaX * unit, deltaY: event.deltaY * unit });
  }, { passive: false });

  /** @param {string} kind @param {KeyboardEvent} event */
  const key = (kind, event) => {
    const pastes = ((event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "v") || (event.shiftKey && event.key === "Insert");
    // AltGr and Option make characters, which arrive as the field's text.
    const composes = event.isComposing || ["Dead", "Process", "Unidentified"].includes(event.key) || (event.altKey && [...event.key].length === 1);
    event.stopPropagation();
    if (!active() || pastes || composes) return;
    event.preventDefault();
    if (event.shiftKey && event.key === "Escape") leave();
    else send({ kind, key: event.key, modifiers: modifiersOf(event) });
  };
  const text = () => {
    if (keys.value && active()) send({ kind: "text", text: keys.value.slice(0, 20000) });
    keys.value = "";
  };
  keys.addEventListener("keydown", (event) => key("keyDown", event));
  keys.addEventListener("keyup", (event) => key("keyUp", event));
  keys.addEventListener("input", (event) => (event instanceof InputEvent && event.isComposing) || text());
  keys.addEventListener("compositionend", text);
}
