// What dragging, scrolling and paging need to know of the page.

/** @type {Event | undefined} */
let dragStart;

addEventListener('dragstart', (event) => (dragStart = event), true);

/** Whether the page has begun a drag that the browser carries, since the last call. */
async function dragBegan() {
  await nextTask();
  const began = dragStart !== undefined && !dragStart.defaultPrevented;
  dragStart = undefined;
  return began;
}

/** @param {Element} element */
function scrolls(element) {
  const { overflowX, overflowY } = styleOf(element);
  return (/auto|scroll/.test(overflowY) && element.scrollHeight > element.clientHeight) || (/auto|scroll/.test(overflowX) && element.scrollWidth > element.clientWidth);
}

/**
 * How far an element, or with handle 0 the page, is scrolled, and where a wheel would turn it.
 * @param {number} handle
 */
function scrollState(handle) {
  const middle = { x: innerWidth / 2, y: innerHeight / 2 };
  const root = document.scrollingElement ?? document.documentElement;
  // An application may keep the page still, and scroll a pane in it.
  const page = () => (root.scrollHeight > root.clientHeight ? root : (closest(elementAt(middle), scrolls) ?? root));
  const element = handle ? elementOf(handle) : page();
  if (!element) return null;
  const box = element === document.body || element === document.documentElement ? root : element;
  const spots = [middle, { x: 2, y: middle.y }, { x: innerWidth - 3, y: middle.y }, { x: 2, y: 2 }];
  const clear = spots.find((spot) => {
    const hit = elementAt(spot);
    return hit && !isFrame(hit) && (closest(hit, scrolls) ?? root) === box;
  });
  return {
    scrolls: box === root || scrolls(box),
    point: clear ?? middle,
    left: box.scrollLeft,
    top: box.scrollTop,
    view: box.clientHeight,
    below: box.scrollHeight - box.clientHeight - box.scrollTop,
  };
}

/**
 * Waits until a turn of the wheel has moved something, or plainly will not.
 * @param {number} handle
 * @param {{left: number, top: number}} before
 */
async function afterWheel(handle, before) {
  for (let frames = 0; frames < 10; frames++) {
    await nextFrame();
    const now = scrollState(handle);
    if (now?.left !== before.left || now.top !== before.top) break;
  }
  await nextFrame();
  await nextTask();
}

/**
 * Whether a pager's control is there to be clicked, and a digest of what its document shows.
 * @param {Level[]} path
 */
function pagerState(path) {
  const { matches, level, frame } = resolve(path);
  if (frame && matches[0]) return { state: 'frame', level, handle: handleOf(matches[0]) };
  /** @type {(element: Element | null) => boolean} */
  const greyed = (element) => Boolean(element && (element.hasAttribute('disabled') || /(^|[\s_-])disabled($|\s)/i.test(element.getAttribute('class') ?? '')));
  const usable = matches.some((element) => !isDisabled(element) && !greyed(element) && !greyed(parentOf(element)));
  let digest = 0;
  for (const tree of [document.documentElement, ...shadowRoots()]) {
    const text = tree.textContent ?? '';
    for (let i = 0; i < text.length; i++) digest = (digest * 31 + text.charCodeAt(i)) % 281474976710597;
  }
  return { state: usable ? 'found' : 'missing', level, actual: `${digest} ${location.href.replace(/#$/, '')}` };
}

/** @param {number} handle */
function takesSeveral(handle) {
  return Boolean(elementOf(handle)?.hasAttribute('multiple'));
}

expose({ dragBegan, scrollState, afterWheel, pagerState, takesSeveral });
