// Reading what a drop-down that is not native holds: from its face, its options' marks, or the select behind it.

/**
 * What the face shows as its choice.
 * @param {Element[]} lists
 */
function shownChoice(lists) {
  const { control, face, standing } = choosing;
  if (standing) return [];
  /** @type {Element[]} */
  const labels = labelsOf(control);
  const own = face.getBoundingClientRect();
  /** @type {(element: Element) => boolean} */
  const skip = (element) => {
    if (lists.includes(element) || labels.includes(element) || element.matches('select, legend') || styleOf(element).opacity === '0') return true;
    const box = element.getBoundingClientRect();
    const hangs = box.bottom > own.bottom + 4 || box.top < own.top - 24;
    const aside = isFloating(element) || styleOf(element).overflowY !== 'visible';
    return aside && (hangs || !seenIn(element).size);
  };
  const inputs = [face, ...queryAll(face, 'input')].filter((input) => isTextField(input) && isVisible(input) && !isEditable(input) && !isHiddenFromRoles(input));
  return [...phrasesOf(face, skip), ...inputs.map(valueOf)].filter(Boolean);
}

/** The face's own text box, if it has one. */
function faceInput() {
  return [choosing.face, ...queryAll(choosing.face, 'input')].find((one) => isEditable(one) && isVisible(one));
}

/** The text in that box, which may be a choice or only a search. */
function typedChoice() {
  const input = faceInput();
  return input ? valueOf(input) : '';
}

/**
 * Whether one of some shown texts is a value, but for a tag's cross or an arrow.
 * @param {string[]} shown
 * @param {string} value
 */
function showsWhole(shown, value) {
  const test = textTest(value, '');
  return shown.some((text) => test(text) || test(text.replace(/^[×✕✖]|[×✕✖,▾▼▲⌄]$/gu, '')));
}

/** Whether the native select holds the value, if there is one and it has such an option. */
function nativeVerdict() {
  const { native, value } = choosing;
  const options = native?.isConnected ? nativeOptions(native, value) : [];
  return options.length ? options.some((option) => option.selected) : undefined;
}

/**
 * Whether an option is chosen, so that a click would take it away.
 * @param {Element} row
 * @param {Element[]} rows
 */
function isChosen(row, rows) {
  const ticked = rowTicked(row);
  if (ticked !== undefined) return ticked;
  if (!rowMarked(row)) return false;
  const shown = choosing.showed.slice(0, -1);
  if (choosing.standing || showsWhole(shown.flatMap((text) => text.split(/[,;] /)), rowText(row))) return true;
  if (nativeVerdict() !== undefined) return false;
  const lit = /highlight|active|focus|hover/i.test(row.getAttribute('class') ?? '') || speakers().some((one) => referred(one, 'aria-activedescendant').includes(row));
  const alike = rows.filter((other) => rowMarked(other) && other.getAttribute('aria-selected') === row.getAttribute('aria-selected'));
  return showsCount(shown) || (!lit && (alike.length > 1 || Boolean(closest(row, '[aria-multiselectable="true" i]'))));
}

/**
 * Whether a count stands for some of the choices, as in "3 selected" or "+2".
 * @param {string[]} shown
 */
function showsCount(shown) {
  const worded = /^\d+\D.*(s[eé]le[cz]|chosen|wählt|items)|(selected|已选).*\d/i;
  const beside = /^\(?\+ ?\d|^\d+$|\d (more|others)/i;
  return shown.some((text) => (worded.test(text) || (shown.length > 1 && beside.test(text))) && !showsWhole(Array.from(choosing.offered), text));
}

/**
 * How often the value shows around the widget and outside its list, as on a tag beneath it.
 * @param {Element[]} lists
 */
function echoes(lists) {
  const around = parentOf(widgetOf(choosing.face)) ?? choosing.face;
  if ((around.textContent ?? '').length > 5000) return 0;
  const shown = phrasesOf(around, (element) => lists.includes(element) || element.matches('select'));
  const kept = queryAll(around, 'input[type=hidden]').map(valueOf);
  return [...shown, ...kept].filter((text) => wordFit(text, choosing.value) > 0).length;
}

/**
 * Whether the widget took the option that was clicked, once the page's short timers have run.
 * @param {number} horizon
 */
async function choiceTaken(horizon) {
  await timersDone(horizon);
  const { control, face, picked, showed, typed } = choosing;
  if (!picked || !(control.isConnected || face.isConnected)) return { held: true };
  const lists = openLists();
  const open = saysOpen() ?? rowsOf(lists).length > 0;
  // What was typed to find the option shows nothing, until the list has closed on it.
  const text = typedChoice();
  const shown = [...shownChoice(lists), ...(text && (text !== typed || !open) ? [text] : [])];
  const answer = { open, quiet: quietFor(), shows: bounded(shown.join(', ')), marks: picked.row.matches('[aria-checked], [aria-selected]') };
  if (showsWhole(shown, choosing.value)) choosing.confirmed.add(choosing.value);
  const native = nativeVerdict();
  if (native !== undefined) return { ...answer, held: native };
  if (picked.texts.some((one) => showsWhole(shown, one)) && (!open || !showsWhole(showed, choosing.value))) return { ...answer, held: true };
  const news = shown.filter((one) => !showed.includes(one) && one !== typed);
  const same = picked.row.isConnected && showsWhole(picked.texts, rowText(picked.row));
  const unmarked = same && open && picked.marked && !rowMarked(picked.row);
  if (unmarked || news.some((one) => showsWhole(picked.rivals, one) && !showsWhole(picked.texts, one))) return { ...answer, held: false };
  // The face may put the choice in other words: "VA", "Sort: Newest", "2 selected".
  const reworded = (news.length > 0 && showsCount(shown)) || news.some((one) => rewords(one, picked.texts, rowValue(picked.row)));
  const marked = same && (rowTicked(picked.row) ?? (rowMarked(picked.row) && !picked.marked && (choosing.standing || Boolean(closest(picked.row, '[aria-multiselectable="true" i]')))));
  // Other words that have nothing to do with the option may be "Saving…", so they count only once they stay.
  const changed = news.length > 0 && answer.quiet > 40 && !news.some((one) => /^(select|choose|please|none|--)/i.test(one));
  return { ...answer, held: reworded || marked || changed || echoes(lists) > picked.echoes };
}

/**
 * Whether a text that the face has begun to show is plainly about an option.
 * @param {string} shown
 * @param {string[]} texts
 * @param {string | null} value
 */
function rewords(shown, texts, value) {
  return shown === value || texts.some((text) => wordFit(shown, text) > 0 || wordFit(text, shown) > 0);
}

/**
 * Whether the face still shows the values that it showed one by one. A count may stand for some.
 * @param {string} last what it showed after the last of them
 */
function choicesKept(last) {
  if (!choosing.face.isConnected) return { held: true };
  const shown = [...shownChoice(openLists()), typedChoice()].filter(Boolean);
  const shows = bounded(shown.join(', '));
  const lost = Array.from(choosing.confirmed).filter((value) => !showsWhole(shown, value) && !shown.some((text) => /[,;]/.test(text) && wordFit(text, value)));
  const reverted = last !== '' && shows !== last && shows === choosing.showed.filter(Boolean).join(', ');
  return { held: (!lost.length || showsCount(shown)) && !reverted && nativeVerdict() !== false, shows, quiet: quietFor() };
}

/** Whether the option, as the list shows it when opened again, is marked as chosen. */
function markedNow() {
  const [row] = rowsNamed(rowsOf(openLists()), choosing.value);
  return row ? { held: rowTicked(row) ?? rowMarked(row) } : { problem: 'missing' };
}

expose({ choiceTaken, choicesKept, markedNow });
