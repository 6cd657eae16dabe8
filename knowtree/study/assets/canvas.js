// Draw the part of the tree that is in sight. However large the tree, the page holds a screenful of nodes.
import { clamp, fill, h, styled, svg } from "./dom.js";
import { listenForGestures } from "./gestures.js";
import { Layout } from "./layout.js";
import { below } from "./tree.js";

const [LEAST_ZOOM, MOST_ZOOM] = [0.3, 2];
const BEYOND = 300; // pixels that are drawn past each edge, ready for the next frame

export class Canvas {
  zoom = 1;
  /** The node that the keys act on, the card that is open, and that card's links as [node, kind]. */
  active = null;
  selected = null;
  links = [];
  #elements = new Map();
  #frame = 0;

  /** `draw` makes a node's element. */
  constructor(draw) {
    this.draw = draw;
    this.lines = svg("svg", { class: "lines", "aria-hidden": true });
    this.nodes = h("div", { role: "none" });
    this.world = h("div.world", this.lines, this.nodes);
    this.extent = h("div.extent", this.world);
    this.element = h("div.viewport", { role: "tree", ariaLabel: "Mind map", tabIndex: 0 }, this.extent);
    this.element.onscroll = () => this.#paint();
    this.resizes = new ResizeObserver(() => (this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      this.update(undefined, false);
    })));
    this.resizes.observe(this.element);
    listenForGestures(this.element, (...how) => this.zoomBy(...how));
  }

  /** After the tree has changed. The anchor, by default the first node in sight, stays where it is. */
  update(anchor = this.#firstInSight(), redraw = true) {
    if (!this.root || !this.element.clientWidth) return;
    if (redraw) this.#keepOnly(new Set());
    this.#lay(anchor);
    this.#paint(anchor);
  }

  show(root) {
    [this.root, this.layout] = [root, null];
    this.update();
  }

  reveal(node, centre = false) {
    if (!this.layout) return;
    for (let pass = 0; pass < 2; pass++) { // the first has the heights around it measured
      const box = this.layout.box(node, ...this.#sight());
      const { clientWidth, clientHeight, scrollLeft, scrollTop } = this.element;
      const [left, top, width, height] = [box.left, box.top, box.width, box.height].map((n) => n * this.zoom);
      const within = (now, start, size, room, margin) => Math.min(start - 12, Math.max(now, start + size + margin - room));
      const isOut = top < scrollTop || top + height > scrollTop + clientHeight;
      this.element.scrollTo(
        within(scrollLeft, left, width, clientWidth, node.kind === "card" ? 70 : 12),
        centre && isOut ? top - Math.max(12, (clientHeight - height) / 2) : within(scrollTop, top, height, clientHeight, 12),
      );
      this.#paint();
    }
  }

  /** The point stays under the pointer. */
  zoomBy(factor, clientX, clientY) {
    const frame = this.element.getBoundingClientRect();
    const [x, y] = [(clientX ?? frame.left) - frame.left, clientY === undefined ? frame.height / 2 : clientY - frame.top];
    const [before, { scrollLeft, scrollTop }, rootTop] = [this.zoom, this.element, this.root.top];
    this.zoom = clamp(before * factor, LEAST_ZOOM, MOST_ZOOM);
    this.#lay();
    const top = ((scrollTop + y) / before + this.root.top - rootTop) * this.zoom - y;
    this.element.scrollTo(((scrollLeft + x) / before) * this.zoom - x, top);
    this.#paint();
  }

  #sight() {
    const { scrollTop, clientHeight } = this.element;
    return [scrollTop / this.zoom, (scrollTop + clientHeight) / this.zoom];
  }

  #firstInSight() {
    const [from] = this.#sight();
    return this.layout && [...this.#elements.keys()].find((node) => !below(node).length && node.top >= from);
  }

  #lay(anchor) {
    const before = anchor && this.layout?.box(anchor, ...this.#sight()).top;
    const { clientWidth, clientHeight, scrollTop } = this.element;
    this.layout = new Layout(this.root, clientWidth, clientHeight / this.zoom);
    styled(this.extent, { width: `${this.layout.width * this.zoom}px`, height: `${this.layout.height * this.zoom}px` });
    this.world.style.transform = `scale(${this.zoom})`;
    const moved = before ? (this.layout.box(anchor).top - before) * this.zoom : 0;
    // An open branch is followed by its top, so that its first children come into sight.
    const by = before && below(anchor).length ? Math.min(moved, anchor.top * this.zoom - scrollTop) : moved;
    if (Math.abs(by) >= 0.5) this.element.scrollTop = scrollTop + by;
  }

  #paint(anchor) {
    if (!this.layout) return;
    for (let pass = 0; pass < 4 && this.#mount(); pass++) this.#lay(below(anchor ?? this.root).length ? this.#firstInSight() : anchor);
    const sight = this.#sight();
    const boxOf = (node) => this.layout.box(node, ...sight);
    const kinds = new Map(this.links);
    const paths = [];
    for (const [node, element] of this.#elements) {
      const box = boxOf(node);
      element.style.translate = `${box.left}px ${box.top}px`;
      element.id = node === this.active ? "active-node" : "";
      element.ariaSelected = node === this.selected;
      element.dataset.link = kinds.get(node) ?? "";
      if (node.parent) paths.push(styled(svg("path", { d: this.layout.branch(boxOf(node.parent), box) }), { "--hue": node.hue }));
    }
    for (const [node, kind] of this.#elements.has(this.selected) ? this.links : []) {
      paths.push(svg("path", { d: this.layout.link(boxOf(this.selected), boxOf(node)), class: kind }));
    }
    fill(this.lines, paths);
    this.element.setAttribute("aria-activedescendant", this.#elements.has(this.active) ? "active-node" : "");
  }

  /** Put the nodes in sight on the page, in order. True if one is not as high as the layout took it to be. */
  #mount() {
    const [from, to] = this.#sight();
    const nodes = [...this.layout.between(from - BEYOND, to + BEYOND)];
    this.#keepOnly(new Set(nodes));
    this.#elements = new Map(nodes.map((node) => [node, this.#elements.get(node) ?? this.draw(node)]));
    let next = this.nodes.firstChild;
    for (const [node, element] of this.#elements) {
      element.style.width = `${this.layout.columns[node.depth].width}px`;
      if (element === next) next = next.nextSibling;
      else this.resizes.observe(this.nodes.insertBefore(element, next));
    }
    const wrong = nodes.filter((node) => node.height !== this.#elements.get(node).offsetHeight);
    for (const node of wrong) node.height = this.#elements.get(node).offsetHeight;
    return wrong.length > 0;
  }

  #keepOnly(nodes) {
    for (const [node, element] of this.#elements) {
      if (nodes.has(node)) continue;
      this.resizes.unobserve(element);
      element.remove();
      this.#elements.delete(node);
    }
  }
}
