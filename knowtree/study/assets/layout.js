// Where each node goes. Only those in sight are ever measured; the heights of the others are guessed.
import { clamp } from "./dom.js";
import { below } from "./tree.js";

const WIDTHS = { root: 130, document: 230, topic: 200, card: 540 };
const LEAST_CARD = 330;
const MARGIN = 24;
const COLUMN_GAP = 44;
const ROW_GAP = 7;
const INDENT = 14;
const NARROW = 700; // below it the columns would not fit, and the map is an indented list

export class Layout {
  constructor(root, viewWidth, viewHeight) {
    this.root = root;
    this.isStacked = viewWidth < NARROW;
    const kinds = root.children[0]?.kind === "topic" ? ["root", "topic", "card"] : ["root", "document", "topic", "card"];
    let left = MARGIN;
    this.columns = kinds.map((kind, depth) => {
      if (this.isStacked) return { left: 12 + depth * INDENT, width: viewWidth - 36 - depth * INDENT };
      const width = kind === "card" ? clamp(viewWidth - left - 70, LEAST_CARD, WIDTHS.card) : WIDTHS[kind];
      return { left: (left += width + COLUMN_GAP) - width - COLUMN_GAP, width };
    });
    this.deepest = 0;
    const extent = this.#measure(root);
    this.height = Math.max(viewHeight, extent + 2 * MARGIN);
    this.#place(root, this.isStacked ? MARGIN / 2 : (this.height - extent) / 2);
    const last = this.columns[this.deepest];
    this.width = this.isStacked ? viewWidth : last.left + last.width + 70;
  }

  #measure(node) {
    node.height ??= guess(node, this.columns[node.depth].width);
    this.deepest = Math.max(this.deepest, node.depth);
    node.inner = below(node).reduce((sum, child) => sum + this.#measure(child), 0);
    const own = node.height + ROW_GAP;
    return (node.extent = this.isStacked ? own + node.inner : Math.max(own, node.inner && node.inner + 2 * ROW_GAP));
  }

  #place(node, top) {
    node.top = top;
    let next = top + (this.isStacked ? node.height + ROW_GAP : (node.extent - node.inner) / 2);
    below(node).forEach((child, index) => {
      child.index = index;
      this.#place(child, next);
      next += child.extent;
    });
  }

  /** A long branch's own node slides along it, to stay between `from` and `to`. */
  box(node, from = -Infinity, to = Infinity) {
    const slack = node.extent - node.height - ROW_GAP;
    const margin = node.parent ? MARGIN : Math.min((to - from) / 2.5, 400);
    const wanted = clamp(node.top + slack / 2, from + margin, to - node.height - margin);
    const top = this.isStacked ? node.top : clamp(wanted, node.top, node.top + slack);
    return { ...this.columns[node.depth], top, height: node.height };
  }

  /** The nodes whose branches reach between two heights, each before its children. */
  *between(from, to, node = this.root) {
    yield node;
    const children = below(node);
    let [first, end] = [0, children.length];
    while (first < end) {
      const middle = (first + end) >> 1;
      if (children[middle].top + children[middle].extent < from) first = middle + 1;
      else end = middle;
    }
    for (let n = first; children[n]?.top < to; n++) yield* this.between(from, to, children[n]);
  }

  /** The path from a node's box to its child's. */
  branch(parent, child) {
    const y = child.top + Math.min(child.height / 2, this.isStacked ? 18 : Infinity);
    if (this.isStacked) return `M${parent.left + 6} ${Math.max(parent.top + parent.height, y - 3000)}V${y}H${child.left}`;
    return curve(parent.left + parent.width, parent.top + parent.height / 2, child.left, y, child.left - COLUMN_GAP / 2);
  }

  /** The path between the right sides of two boxes. One that is far away is only pointed at. */
  link(one, other) {
    const [right, y] = [one.left + one.width, one.top + one.height / 2];
    const drop = clamp(other.top + other.height / 2 - y, -4000, 4000);
    return curve(right, y, other.left + other.width, y + drop, right + Math.min(this.isStacked ? 28 : 85, 30 + Math.abs(drop) / 5));
  }
}

const curve = (x1, y1, x2, y2, bend) => `M${x1} ${y1}C${bend} ${y1} ${bend} ${y2} ${x2} ${y2}`;

function guess(node, width) {
  const lines = (source) => Math.ceil((source.length * (/[\u3400-\u9fff]/.test(source) ? 15 : 7.5)) / (width - 30));
  if (node.kind !== "card") return 12 + 22.5 * lines(node.label) + (node.kind === "document" ? 20 : 0);
  return 14 + 22.5 * (lines(node.wording.question) + lines(node.wording.answer));
}
