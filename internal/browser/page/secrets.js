// Giving a secret to a field.

/**
 * The fields that a secret was typed into. They may hold a part of it, which cannot be recognised.
 * @type {Set<Element>}
 */
const entrusted = new Set();

/**
 * The origin of a field's document, and the addresses that its form can be sent to.
 * @param {number} handle
 */
function receiversOf(handle) {
  const element = elementOf(handle);
  const form = element && ('form' in element && element.form instanceof HTMLFormElement ? element.form : closest(element, 'form'));
  // A field named "elements" would hide the form's own property.
  const members = /** @type {Element[]} */ (form ? Array.from(Reflect.get(HTMLFormElement.prototype, 'elements', form)) : []);
  const actions = [form && Element.prototype.getAttribute.call(form, 'action'), ...members.map((one) => one.getAttribute('formaction'))];
  return [self.origin, ...actions.map((action) => (action ? URL.parse(action, document.baseURI)?.href : '')).filter((address) => address?.startsWith('http'))];
}

/**
 * Types into the field that has just been readied. Unlike real input, this cannot follow the focus into another frame.
 * @param {number} handle
 * @param {string} text
 */
function insertHere(handle, text) {
  const field = elementOf(handle);
  if (!field || !guard.expected || !encloses(field, focused())) return false;
  guard.expected.state = 'delivered';
  return document.execCommand('insertText', false, text);
}

expose({ receiversOf, insertHere });
