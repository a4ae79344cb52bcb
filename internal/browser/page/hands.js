// Opening the guard for a person who has taken control.

/**
 * The fields that the person has typed into. They are covered in pictures only afterwards, so that the person sees them.
 * @type {Set<Element>}
 */
const typedByHand = new Set();

/** @param {Event} event */
function noteTyping(event) {
  const [field] = event.composedPath();
  if (event.isTrusted && field instanceof Element) typedByHand.add(field);
}

function openGuard() {
  guard.open = true;
  guard.expected = undefined;
  guard.swallowing = false;
  addEventListener('beforeinput', noteTyping, true);
  // A page that comes back from the history's cache must not find its guard open.
  addEventListener('pagehide', closeGuard, true);
}

/** Returns what the fields that were typed into hold, which is not always what the keys spelled. */
function closeGuard() {
  const held = Array.from(typedByHand, (field) => (isTextField(field) ? field.value : ''));
  guard.open = false;
  removeEventListener('beforeinput', noteTyping, true);
  removeEventListener('pagehide', closeGuard, true);
  for (const field of typedByHand) entrusted.add(field);
  typedByHand.clear();
  noteAction();
  return held;
}

expose({ openGuard, closeGuard });
