// Where the focus goes as a field is filled, and after.

/** @type {WeakRef<Element> | undefined} */
let lastFilled;
/**
 * The fields whose text was typed, and has not since given way to a chosen option.
 * @type {WeakSet<Element>}
 */
const typedInto = new WeakSet();
/** The field that the last one brought up and gave the focus to, or 0. */
let handedTo = 0;

/**
 * Moves the focus on, as Tab would, when the suggestions or calendar of the field that was filled
 * last cover the next element. They are left open until then, since a step may want one of them.
 * @param {Element} next
 * @param {Element} cover
 */
function leaveFilledField(next, cover) {
  const field = lastFilled?.deref();
  if (!(field instanceof HTMLElement) || field !== focused() || field === next) return;
  const own = field.getBoundingClientRect();
  const popup = closest(cover, (at) => {
    const box = at.getBoundingClientRect();
    return isFloating(at) && Math.min(Math.abs(box.top - own.bottom), Math.abs(box.bottom - own.top)) < 32;
  });
  if (!popup || encloses(popup, next) || encloses(popup, field)) return;
  const control = closest(next, `${CONTROLS}, [tabindex]`);
  if (control instanceof HTMLElement) control.focus({ preventScroll: true });
  if (field === focused()) field.blur();
}

/**
 * Focuses a field and selects its content, so that what is typed next replaces it.
 * @param {number} handle
 * @param {boolean} [secret] whether that holds a secret
 */
async function beginFill(handle, secret) {
  const field = elementOf(handle);
  const unseen = field === focused() ? [] : queryAll(document, TEXT_FIELDS).filter((one) => !one.checkVisibility({ visibilityProperty: true }));
  const since = performance.now();
  handedTo = 0;
  if (!field) return false;
  if (!expectKeys(handle)) {
    // A field that was there all along, such as one in a dialog that traps the focus, is not this one's stand-in.
    await nextTask();
    const active = focused();
    const brought = active && (unseen.includes(active) || closest(active, (at) => (changes.addedAt.get(at) ?? 0) >= since));
    if (active && brought && isEditable(active)) handedTo = handleOf(active);
    return false;
  }
  lastFilled = new WeakRef(field);
  typedInto.add(field);
  if (secret) entrusted.add(field);
  if (isTextField(field)) {
    field.select();
    return true;
  }
  // An editor puts back its own selection as it takes the focus, and learns of a new one by an event.
  await nextTask();
  await yieldTo(60, (done) => {
    document.addEventListener('selectionchange', () => setTimeout(done), { once: true });
    getSelection()?.selectAllChildren(field);
  });
  return true;
}

/** The text field that has the focus, after a click on something that opens one. */
function openedField() {
  const active = focused();
  if (active && active !== (handleOf(active) === worked?.handle ? null : worked?.focus) && isEditable(active) && isVisible(active)) return handleOf(active);
  const [fresh, another] = queryAll(document, TEXT_FIELDS).filter((field) => isEditable(field) && isVisible(field) && isFresh(field) && !field.matches('[type=number]'));
  return fresh && !another ? handleOf(fresh) : 0;
}

expose({ beginFill, handedTo: () => handedTo, openedField });
