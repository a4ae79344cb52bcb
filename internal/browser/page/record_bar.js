// The bar with which a person asserts and finishes. It shows no step, so a page can learn none from it.

/** @typedef {'' | 'text' | 'visible'} Asserting */

const bar = {
  /** @type {Asserting} What the next click asserts. */
  asserting: '',
  /** The rest of a click that was the recorder's is kept from the page too. */
  swallowing: false,
  /** @type {Element | undefined} */
  host: undefined,
  /** @type {Map<string, HTMLElement>} */
  buttons: new Map(),
};

const MAX_ASSERTED = 200;

function showBar() {
  if (bar.host?.isConnected || !(document.documentElement instanceof HTMLElement)) return;
  const host = document.createElement('rote-bar');
  const root = host.attachShadow({ mode: 'closed' });
  // Styles that are set this way pass any Content-Security-Policy.
  host.style.cssText = 'all:initial;position:fixed;inset:auto 8px 8px auto;display:flex;border-radius:6px;overflow:hidden;background:#222;font:13px/32px sans-serif';
  for (const [key, label] of Object.entries({ text: 'Assert text', visible: 'Assert it shows', finish: 'Finish' })) {
    const button = document.createElement('span');
    button.textContent = label;
    button.style.cssText = 'width:110px;text-align:center;color:#fff;cursor:pointer;user-select:none';
    bar.buttons.set(key, root.appendChild(button));
  }
  host.popover = 'manual';
  bar.host = document.documentElement.appendChild(host);
  host.showPopover();
}

/** @param {Asserting} asserting */
function setAsserting(asserting) {
  bar.asserting = asserting;
  for (const [key, button] of bar.buttons) button.style.background = key === asserting ? '#c22' : '';
}

/**
 * Goes by place, since a modal dialog makes the bar inert.
 * @param {PointerEvent} event
 */
function barButtonAt({ clientX, clientY }) {
  for (const [key, button] of bar.buttons) {
    const { left, right, top, bottom } = button.getBoundingClientRect();
    if (clientX >= left && clientX < right && clientY >= top && clientY < bottom) return key;
  }
  return undefined;
}

/**
 * @param {Element} element
 * @param {Asserting} asserting
 */
function expectationOf(element, asserting) {
  if (asserting === 'visible' || element.matches('[type=password i]') || recorder.passwords.has(element)) return { visible: true };
  if (isTextField(element)) return { value: element.value };
  if (element.matches(TICKED)) return { checked: checkedState(element) };
  const text = element.matches('select') ? '' : shownText(element);
  if (text.length > MAX_ASSERTED) return { containsText: text.slice(0, MAX_ASSERTED).replace(/ \S*$/, '').toWellFormed() };
  return text ? { text } : { visible: true };
}

/**
 * Handles a click on the bar, or one that asserts, and keeps it from the page.
 * @param {Event} event
 * @param {Element} hit
 */
function takenByBar(event, hit) {
  if (event instanceof PointerEvent && event.type === 'pointerdown') {
    const button = barButtonAt(event);
    const asserting = bar.asserting || (event.altKey ? (event.shiftKey ? 'visible' : 'text') : '');
    bar.swallowing = Boolean(button || asserting);
    if (button === 'finish') {
      tell({ kind: 'finish' });
    } else if (button || asserting) {
      const element = closest(hit, CONTROLS) ?? hit.closest('svg') ?? hit;
      if (!button) tell({ action: 'assert', named: nameNow(element), expect: expectationOf(element, asserting) });
      setAsserting(button && button !== bar.asserting ? /** @type {Asserting} */ (button) : '');
      tell({ kind: 'asserting', value: bar.asserting });
    }
  }
  if (event.type === 'keydown') bar.swallowing = false;
  // A page that redraws its whole document takes the bar with it.
  if (event.type === 'pointerover' && bar.host) showBar();
  if (!bar.swallowing || !(event instanceof MouseEvent) || event.type === 'pointerover') return false;
  event.preventDefault();
  event.stopImmediatePropagation();
  return true;
}
