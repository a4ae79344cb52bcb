// Native drop-downs, which are set directly: Chrome draws their lists outside the page.

/**
 * The options of a native drop-down that a value names: by their text, or else by their value.
 * @param {HTMLSelectElement} select
 * @param {string} value
 */
function nativeOptions(select, value) {
  const options = Array.from(select.options);
  const test = textTest(value, '');
  const tiers = [options.filter((option) => collapse(option.label) === value), options.filter((option) => test(option.label)), options.filter((option) => option.value === value)];
  const found = tiers.find((tier) => tier.length) ?? [];
  // A list may repeat its most used entries at the top.
  return found.filter((option, i) => found.findIndex((other) => other.value === option.value) === i);
}

/**
 * Chooses in a native drop-down, if it has every value once.
 * @param {number} handle
 * @param {string[]} values
 */
function chooseNative(handle, values) {
  const select = elementOf(handle);
  if (!(select instanceof HTMLSelectElement)) return { problem: 'gone' };
  if (values.length > 1 && !select.multiple) return { problem: 'single' };
  /** @type {HTMLOptionElement[]} */
  const chosen = [];
  for (const [index, value] of values.entries()) {
    const [option, another] = nativeOptions(select, value);
    const problem = another ? 'several' : !option ? 'missing' : option.matches(':disabled') ? 'disabled' : '';
    if (problem || !option) return { problem, index, options: Array.from(select.options, (one) => bounded(one.label)).slice(0, 12) };
    chosen.push(option);
  }
  noteAction();
  select.focus();
  if (select.multiple) for (const option of select.options) option.selected = chosen.includes(option);
  else if (chosen[0]) chosen[0].selected = true;
  announce(select);
  return {};
}

/**
 * Whether a native drop-down still holds the values, once the page has had its say.
 * @param {number} handle
 * @param {string[]} values
 */
async function nativeHolds(handle, values) {
  await timersDone(500);
  const select = elementOf(handle);
  if (!(select instanceof HTMLSelectElement)) return { holds: true };
  const selected = Array.from(select.selectedOptions);
  const wanted = values.map((value) => nativeOptions(select, value)[0]?.value);
  const holds = wanted.every((value) => selected.some((option) => option.value === value)) && selected.every((option) => wanted.includes(option.value));
  return { holds, shows: bounded(selected.map((option) => option.label).join(', ')) };
}

expose({ chooseNative, nativeHolds });
