// What a document shows while a picture of it is taken. Go reads the page before and after the
// picture; the witness looks at each frame that is painted in between. It is told no secret.

/** How many nodes of what has changed the witness reads for one frame. */
const WITNESS_NODES = 4000;

/** @typedef {[left: number, top: number, right: number, bottom: number]} Edges */

/**
 * Grows some edges to take in a node as it is drawn now.
 * @param {Edges | undefined} edges
 * @param {Node} node
 */
function stretch(edges, node) {
  const range = document.createRange();
  range.selectNodeContents(node);
  for (const box of [range.getBoundingClientRect(), ...(node instanceof Element ? [node.getBoundingClientRect()] : [])]) {
    if (!box.width && !box.height) continue;
    const [left, top, right, bottom] = edges ?? [box.left, box.top, box.right, box.bottom];
    edges = [Math.min(left, box.left), Math.min(top, box.top), Math.max(right, box.right), Math.max(bottom, box.bottom)];
  }
  return edges;
}

/**
 * Where a frame's document starts, unless the frame is drawn scaled or turned.
 * @param {Element} frame
 */
function frameCorner(frame) {
  const bent = closest(frame, (at) => {
    const { transform, rotate, scale, zoom, offsetPath } = styleOf(at);
    return !/^(none|matrix\(1, 0, 0, 1,)/.test(transform) || rotate !== 'none' || scale !== 'none' || offsetPath !== 'none' || zoom !== '1';
  });
  const [box, style] = [frame.getBoundingClientRect(), styleOf(frame)];
  return bent ? undefined : [box.left + frame.clientLeft + parseFloat(style.paddingLeft), box.top + frame.clientTop + parseFloat(style.paddingTop)];
}

/** The elements that the compositor moves, which it can do while this script sees no frame. */
function gliding(/** @type {(Document | ShadowRoot)[]} */ roots) {
  return roots.flatMap((root) => root.getAnimations()).flatMap(({ effect, playState }) => {
    if (playState !== 'running' || !(effect instanceof KeyframeEffect) || !effect.target) return [];
    const moves = effect.getKeyframes().some((frame) => ['transform', 'translate', 'rotate', 'scale'].some((name) => name in frame));
    return moves ? [effect.target] : [];
  });
}

/** @param {Element} element */
function fieldText(element) {
  return element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement ? element.value : '';
}

/** @typedef {{text: string, opaque: boolean, framed: boolean, left: number}} Reading */

/**
 * Adds all that a node could show to a reading, until that has no nodes left to spend.
 * @param {Node} node
 * @param {Reading} reading
 */
function readDrawn(node, reading) {
  if (--reading.left < 0) return;
  if (node instanceof Text) reading.text += node.data;
  if (!(node instanceof Element) || node.matches('script, style')) return;
  /** @type {(pseudo: string) => string} */
  const generated = (pseudo) => getComputedStyle(node, pseudo).content.replace(/^(none|normal)$|"/g, '');
  reading.opaque ||= node.matches('canvas, video, embed, object, img[src^="blob:"], img[src^="data:"]');
  reading.framed ||= isFrame(node);
  reading.text += generated('::before') + fieldText(node) + ['placeholder', 'alt', 'label'].map((name) => node.getAttribute(name) ?? '').join('');
  for (const child of childrenOf(node)) readDrawn(child, reading);
  reading.text += generated('::after');
}

class Witness {
  frames = 0;
  unsure = false;
  /** @type {{node: Node, edges?: Edges, corner?: number[], moved?: boolean, gliding?: boolean}[]} */
  followed = [];
  /** @type {{text: string, edges?: Edges, opaque?: boolean, cover?: boolean}[]} */
  seen = [];
  /**
   * The nodes that have changed, each with whether it is new or only styled anew.
   * @type {Map<Node, boolean>}
   */
  changed = new Map();
  /** @type {(Document | ShadowRoot)[]} */
  roots = [];
  /** @type {Map<Element, string>} */
  values = new Map();
  // A witness that Go has lost sight of ends by itself.
  until = performance.now() + 30_000;
  mutations = new MutationObserver((records) => this.note(records));
  // An observer of size is called after the page's own animation callbacks, just before the paint.
  painting = new ResizeObserver(() => this.look());

  constructor() {
    this.enter(document);
    const tick = () => {
      this.painting.disconnect();
      if (performance.now() > this.until) return this.mutations.disconnect();
      if (document.documentElement) this.painting.observe(document.documentElement);
      requestAnimationFrame(tick);
    };
    requestAnimationFrame(tick);
  }

  /** @param {Document | ShadowRoot | Element} scope */
  enter(scope) {
    if (!(scope instanceof Element)) {
      this.roots.push(scope);
      this.mutations.observe(scope, { subtree: true, childList: true, characterData: true, attributes: true });
    }
    for (const element of [...(scope instanceof Element ? [scope] : []), ...scope.querySelectorAll('*')]) {
      if (element.shadowRoot && !this.roots.includes(element.shadowRoot)) this.enter(element.shadowRoot);
      if (element.localName === 'input' || element.localName === 'textarea') this.values.set(element, fieldText(element));
    }
  }

  /** @param {MutationRecord[]} records */
  note(records) {
    for (const { type, target, addedNodes } of records) {
      if (type !== 'childList') this.changed.set(target, type === 'characterData' || Boolean(this.changed.get(target)));
      for (const node of addedNodes) {
        this.changed.set(node, true);
        if (node instanceof Element) this.enter(node);
      }
    }
  }

  look() {
    this.frames++;
    this.note(this.mutations.takeRecords());
    this.lookAtFollowed();
    this.lookAtChanged();
    for (const field of entrusted) {
      if (field.isConnected) this.seen.push({ text: '', edges: stretch(undefined, field), cover: true });
      else entrusted.delete(field);
    }
    // Chrome's own complaint about a field quotes its value, in a bubble above or below it.
    const field = focused();
    if (field instanceof HTMLInputElement && field.validationMessage && field.matches(':user-invalid')) {
      const { left, top, right, bottom } = field.getBoundingClientRect();
      this.seen.push({ text: field.validationMessage, edges: [left - 600, top - 150, right + 600, bottom + 150] });
    }
  }

  lookAtFollowed() {
    const moving = this.followed.length ? gliding(this.roots) : [];
    for (const one of this.followed) {
      const [element, before] = [one.node instanceof Element ? one.node : one.node.parentElement, one.edges];
      one.edges = stretch(before, one.node);
      one.moved ||= Boolean(before) && String(before) !== String(one.edges);
      one.gliding ||= moving.some((outer) => encloses(outer, element));
      if (element && isFrame(element)) one.corner = frameCorner(element);
    }
  }

  lookAtChanged() {
    for (const [field, value] of this.values) if (fieldText(field) !== value) this.changed.set(field, true);
    let left = WITNESS_NODES;
    for (const [node, fresh] of this.changed) {
      const parent = node.parentElement;
      const drawn = parent?.closest('select, textarea') ?? node;
      const edges = node.isConnected ? stretch(undefined, drawn) : undefined;
      if (!edges) continue;
      const reading = { text: '', opaque: false, framed: false, left: fresh ? left : 200 };
      readDrawn(drawn, reading);
      this.seen.push({ text: reading.text, edges, opaque: fresh && reading.opaque, cover: fresh && reading.framed });
      if (!fresh) continue;
      this.unsure ||= (left = reading.left) < 0;
      // What has changed may complete a secret that runs over its neighbours.
      const line = closest(parent, (at) => !styleOf(at).display.startsWith('inline'));
      if (line && line !== document.body && (line.textContent ?? '').length < 1000) this.seen.push({ text: line.textContent ?? '', edges: stretch(undefined, line) });
    }
  }

  /** Waits for a whole frame, so that what a process of its own painted earlier is off the screen. */
  async repaint() {
    const seen = this.frames;
    await Promise.race([
      (async () => { for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame); })(),
      new Promise((done) => setTimeout(done, 250)),
    ]);
    this.unsure ||= this.frames < seen + 2;
  }

  /** @param {Node[]} nodes */
  follow(...nodes) {
    this.followed = nodes.map((node) => ({ node }));
    // Nothing that was painted until now is in the picture.
    this.seen = [];
    this.frames = 0;
    this.lookAtFollowed();
  }

  end() {
    const unsure = this.unsure || !this.frames || performance.now() > this.until;
    this.look();
    this.until = 0;
    return JSON.stringify({ unsure: unsure || this.unsure, seen: this.seen, followed: this.followed.map((one) => ({ ...one, node: undefined })) });
  }
}

Object.assign(Reflect.get(globalThis, 'rote'), { Witness });
