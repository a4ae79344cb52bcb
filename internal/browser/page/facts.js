// The facts about a live element from which Go works out a step's risk.

/**
 * @param {Element} element
 * @param {Element | undefined} hit where the click would land
 * @param {Need} need
 */
function factsOf(element, hit, need) {
  // A click on a button's icon is a click on the button, and so is one on a label for it.
  const start = hit && encloses(element, hit) ? hit : element;
  const owner = closest(start, `${CONTROLS}, label`) ?? closest(start, '[onclick]:not(body)') ?? element;
  const control = (owner instanceof HTMLLabelElement && owner.control) || owner;
  const acts = need === 'click' || need === 'keys' || (need !== 'look' && /^(button|link)$/.test(roleOf(control)));
  const form = acts ? formOf(control) : undefined;
  const submits = isSubmitButton(control);
  const textual = isEditable(control);
  return {
    tag: control.localName,
    type: control instanceof HTMLInputElement ? control.type : undefined,
    role: roleOf(control),
    name: bounded(captionOf(control)),
    text: acts && !textual && control !== document.body ? bounded(otherCaptions(control, element)) : undefined,
    href: control instanceof HTMLAnchorElement ? control.href : undefined,
    method: control.getAttribute('data-method') ?? control.getAttribute('data-turbo-method') ?? undefined,
    editable: textual,
    opens: control.matches('[aria-haspopup]:not([aria-haspopup=false])'),
    submits: submits && form instanceof HTMLFormElement,
    form: form && formFacts(form, submits ? control : undefined),
  };
}

/**
 * An element's name, or the text of one that has none.
 * @param {Element} element
 */
function captionOf(element) {
  const name = once(nameOf, element);
  return name || isEditable(element) || (element.textContent ?? '').length > 400 ? name : shownText(element);
}

/**
 * What else a control says. An aria-label may differ from the words on the button.
 * @param {Element} control
 * @param {Element} element
 */
function otherCaptions(control, element) {
  const short = (control.textContent ?? '').length <= 400;
  const captions = [short ? shownText(control) : '', control.getAttribute('title') ?? '', element === control ? '' : once(nameOf, element)];
  return captions.filter((caption) => caption && caption !== captionOf(control)).join(' ');
}

/** @param {Element} element */
function isSubmitButton(element) {
  return (element instanceof HTMLButtonElement || element instanceof HTMLInputElement) && /^(submit|image)$/.test(element.type);
}

/**
 * The form around a control. Where a page has none, the nearest box with fields serves as one.
 * @param {Element} control
 */
function formOf(control) {
  const owner = 'form' in control && control.form instanceof HTMLFormElement ? control.form : closest(control, 'form, [role=form], [role=search]');
  if (owner || control.matches('a[href]:not([href^="#"], [href^="javascript:" i])')) return owner;
  let levels = 0;
  return closest(parentOf(control), (at) => levels++ < 5 && at.querySelector('input:not([type=hidden], [type=checkbox], [type=radio]), iframe'));
}

/**
 * @param {Element} form
 * @param {Element} [submitter]
 */
function formFacts(form, submitter) {
  const real = form instanceof HTMLFormElement;
  // A field named "elements" would hide the form's own property.
  const members = /** @type {Element[]} */ (real ? Array.from(Reflect.get(HTMLFormElement.prototype, 'elements', form)) : []);
  const parts = Array.from(new Set([...members, ...queryAll(form, 'input, select, textarea, button, iframe')]));
  const button = submitter ?? parts.find(isSubmitButton) ?? parts.find((part) => roleOf(part) === 'button');
  /** @type {(name: string) => string} */
  const setting = (name) => button?.getAttribute(`form${name}`) ?? form.getAttribute(name) ?? '';
  const fields = parts.filter((part) => part.matches('input, select, textarea, iframe') && roleOf(part) !== 'button');
  return {
    method: real ? setting('method').toLowerCase() || 'get' : '',
    action: real ? (URL.parse(setting('action'), document.baseURI)?.href ?? '') : '',
    search: Boolean(closest(form, 'search, [role=search]')),
    button: button ? bounded(captionOf(button)) : '',
    fields: fields.slice(0, 300).map((field) => ({
      type: field instanceof HTMLInputElement ? field.type : field.localName,
      name: field.getAttribute('name') ?? field.getAttribute('id') ?? '',
      autocomplete: field.getAttribute('autocomplete') ?? '',
      label: bounded(labelsOf(field)[0]?.textContent ?? field.getAttribute('aria-label') ?? placeholderOf(field) ?? field.getAttribute('title') ?? ''),
      hidden: !field.checkVisibility(),
    })),
  };
}
