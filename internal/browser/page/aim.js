// Finding a point at which an element can be clicked: in view, still, and not covered.

/** @typedef {{x: number, y: number}} Point */

/**
 * Either a point with the element there, or why there is none.
 * @typedef {{point: Point, hit: Element, obstacle?: undefined} | {obstacle: string, cover?: Element}} Aim
 */

/**
 * @typedef {object} AimOptions
 * @property {Point} [position] from the element's top left corner
 * @property {(hit: Element) => boolean} [accepts] replaces the test that the element itself is hit
 * @property {boolean} [keys] the action uses no pointer, so the element need not be still
 */

const MOVES = /^(transform|translate|scale|rotate|left|right|top|bottom|inset|margin|padding|(max|min)?(width|height)|offsetDistance)/i;

/**
 * @param {Element} element
 * @param {AimOptions} options
 * @returns {Promise<Aim>}
 */
async function aimAt(element, options) {
  if (!options.keys && !(await holdsStill(element))) return { obstacle: 'it keeps moving' };
  let aim = hitTest(element, options);
  // Each alignment gets clear of a different sticky bar.
  for (const block of /** @type {const} */ (['center', 'end', 'start'])) {
    if (!aim.obstacle) break;
    const before = element.getBoundingClientRect();
    element.scrollIntoView({ block, inline: 'center', behavior: 'instant' });
    if (sameBox(before, element.getBoundingClientRect())) continue;
    aim = hitTest(element, options);
    if (aim.obstacle || options.keys) continue;
    // The page hears of the scroll at the next frame, and may then move things or close a menu.
    await nextFrame();
    await nextTask();
    aim = hitTest(element, options);
  }
  return aim;
}

/**
 * @param {DOMRect} a
 * @param {DOMRect} b
 */
function sameBox(a, b) {
  return Math.abs(a.x - b.x) + Math.abs(a.y - b.y) + Math.abs(a.width - b.width) + Math.abs(a.height - b.height) < 0.5;
}

/**
 * Whether an element is at rest. Frames are waited for only when something may be moving it.
 * @param {Element} element
 */
async function holdsStill(element) {
  let suspect = Boolean(closest(element, (at) => performance.now() - (changes.restyledAt.get(at) ?? -1e9) < 40));
  const animations = [document, ...shadowRoots()].flatMap((tree) => tree.getAnimations());
  for (const animation of animations) {
    const { effect } = animation;
    if (animation.playState !== 'running' || !(effect instanceof KeyframeEffect) || effect.pseudoElement) continue;
    if (!effect.target || !encloses(effect.target, element)) continue;
    if (!effect.getKeyframes().some((frame) => Object.keys(frame).some((property) => MOVES.test(property)))) continue;
    // A short transition is skipped to its end. A long one may be a countdown, and one with no end is decoration.
    const end = Number(effect.getComputedTiming().endTime);
    if (end <= 1000 && animation.playbackRate) animation.finish();
    if (Number.isFinite(end)) suspect = true;
  }
  if (!suspect) return true;
  await nextFrame();
  const before = element.getBoundingClientRect();
  await nextFrame();
  return sameBox(before, element.getBoundingClientRect());
}

/** Where in a box to try, as fractions of its size. */
const SPOTS = /** @type {const} */ ([[0.5, 0.5], [0.15, 0.5], [0.85, 0.5], [0.5, 0.15], [0.5, 0.85], [0.02, 0.5]]);

/**
 * @param {Element} element
 * @param {AimOptions} options
 * @returns {Aim}
 */
function hitTest(element, { position, accepts = (hit) => receivesClick(element, hit) }) {
  /** @type {Element | undefined} */
  let cover;
  for (const point of position ? [offsetPoint(element, position)] : pointsIn(element)) {
    const hit = elementAt(point);
    if (hit && accepts(hit)) return { point, hit };
    cover ??= hit ?? undefined;
  }
  return cover ? { obstacle: 'it is covered by', cover } : { obstacle: 'it is outside the window' };
}

/**
 * @param {Element} element
 * @param {Point} position
 */
function offsetPoint(element, position) {
  const box = element.getBoundingClientRect();
  return { x: box.left + element.clientLeft + position.x, y: box.top + element.clientTop + position.y };
}

/**
 * @param {Element} element
 * @returns {Generator<Point>}
 */
function* pointsIn(element) {
  for (const box of boxesOf(element).slice(0, 4)) {
    const [left, right] = [Math.max(box.left, 0), Math.min(box.right, innerWidth)];
    const [top, bottom] = [Math.max(box.top, 0), Math.min(box.bottom, innerHeight)];
    if (right - left < 1 || bottom - top < 1) continue;
    for (const [across, down] of SPOTS) yield { x: left + (right - left) * across, y: top + (bottom - top) * down };
  }
}

/**
 * Whether a click on `hit` is a click on the element.
 * @param {Element} element
 * @param {Element} hit
 */
function receivesClick(element, hit) {
  if (encloses(element, hit)) return true;
  // Text slotted into a button of a shadow tree is hit as its host.
  if (hit.shadowRoot && encloses(hit, element) && element.querySelector('slot')) return true;
  const control = closest(hit, CONTROLS);
  if (control) return control === closest(element, CONTROLS) && styleOf(element).pointerEvents === 'none';
  return labelsOf(element).some((label) => encloses(label, hit));
}

/**
 * Carries a point of a frame out into the document that holds the frame.
 * @param {number} handle the iframe
 * @param {Point} inner
 * @param {boolean} keys
 */
async function throughFrame(handle, inner, keys) {
  const frame = elementOf(handle);
  if (!frame) return { obstacle: 'its frame is gone' };
  if (!keys && !(await holdsStill(frame))) return { obstacle: 'its frame keeps moving' };
  const outer = () => {
    const [box, style] = [frame.getBoundingClientRect(), styleOf(frame)];
    const scale = frame instanceof HTMLElement && frame.offsetWidth ? box.width / frame.offsetWidth : 1;
    return {
      x: box.left + (frame.clientLeft + Number.parseFloat(style.paddingLeft) + inner.x) * scale,
      y: box.top + (frame.clientTop + Number.parseFloat(style.paddingTop) + inner.y) * scale,
    };
  };
  if (elementAt(outer()) !== frame) frame.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' });
  if (elementAt(outer()) !== frame) scrollBy({ left: outer().x - innerWidth / 2, top: outer().y - innerHeight / 2, behavior: 'instant' });
  const point = outer();
  const cover = elementAt(point);
  if (cover === frame) return { point };
  return cover ? { obstacle: 'it is covered by', cover: sketch(cover) } : { obstacle: 'it is outside the window' };
}

expose({ throughFrame });
