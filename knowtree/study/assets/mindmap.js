// The mind map, with its tools and its keys. The web app and the exported file each give it their data.
import { Canvas } from "./canvas.js";
import { button, counted, figure, fill, h, isPressed, shortcuts, styled, toggle } from "./dom.js";
import { panelOf } from "./panel.js";
import { text, wording } from "./text.js";
import { Tree, ancestors, below, nearest, neighbour, standIn } from "./tree.js";

const ZOOM_STEP = 1.2;

export class MindMap {
  mastery = {};

  /** `describe` gives the details of a card's leaf, and `empty` stands in for a tree with no documents. */
  constructor({ describe, empty, tools = [], onMove = () => {}, signal }) {
    Object.assign(this, { describe, empty, onMove });
    this.canvas = new Canvas((node) => this.#draw(node));
    this.totals = h("span.totals");
    this.search = h("input", { type: "search", placeholder: "Search cards", ariaLabel: "Search cards" });
    this.conflicts = toggle("", () => this.#filter(), ".conflict");
    this.byTopic = toggle("By topic", () => this.#rearrange());
    this.byTopic.title = "The whole knowledge base: topics across documents, and each card once";
    this.panel = h("aside.panel", { hidden: true, ariaLabel: "Card" });
    this.note = h("div.note");
    const quiz = toggle("Hide answers", (on) => this.element.classList.toggle("quiz", on));
    const zooms = [["−", "Zoom out", 1 / ZOOM_STEP], ["+", "Zoom in", ZOOM_STEP]].map(([sign, ariaLabel, factor]) =>
      Object.assign(button(sign, () => this.canvas.zoomBy(factor)), { ariaLabel }));
    const folds = [button("Unfold", () => this.#unfold(true)), button("Fold", () => this.#unfold(false))];
    this.element = h("div.mindmap",
      h("div.toolbar", this.search, h("div.tools", this.conflicts, this.byTopic, quiz, folds, tools), this.totals),
      h("div.stage", h("div.frame", this.canvas.element, this.note, h("div.zoom", zooms)), this.panel));

    this.search.oninput = () => this.#filter();
    this.search.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && this.#toFirstCard());
    this.canvas.element.onkeydown = (event) => this.#press(event);
    this.panel.addEventListener("keydown", (event) => event.key === "Escape" && this.#close());
    shortcuts({ "/": () => this.search.focus() }, signal);
  }

  /** What was open, selected or in sight stays so, if it is still there. */
  show(data) {
    const [old, { selected, active, element }] = [this.tree, this.canvas];
    const { scrollLeft, scrollTop } = element;
    this.#plant(data);
    for (const [key, node] of this.tree.branches) node.open = old?.branches.get(key)?.open ?? node.open;
    this.canvas.show(this.tree.root);
    element.scrollTo(scrollLeft, scrollTop);
    const leaf = selected && this.tree.find(selected.wording.id, selected.source.id);
    this.canvas.active = this.tree.branches.get((active?.card ? active.parent : active)?.key) ?? this.tree.root;
    if (leaf) this.jumpTo(leaf);
    else this.select(null);
  }

  /** `mastery` says of each reviewed card whether it is due, being learnt or known. */
  showProgress(mastery) {
    this.tree.tally((this.mastery = mastery));
    this.canvas.update();
  }

  jumpTo(node) {
    if (this.tree.isFiltered && !node.size) {
      this.search.value = "";
      this.conflicts.ariaPressed = false;
      this.#filter();
    }
    for (const one of [node, ...ancestors(node)]) one.open = one.kind !== "card";
    this.canvas.update();
    if (node.card) this.select(node, false);
    this.#move(node, true);
  }

  select(leaf, reveal = true) {
    this.canvas.selected = leaf;
    this.panel.hidden = !leaf;
    const actions = { jumpTo: (other) => { this.jumpTo(other); this.canvas.element.focus(); }, close: () => this.#close() };
    fill(this.panel, leaf && panelOf(leaf, this.describe(leaf), actions)).scrollTop = 0;
    styled(this.panel, { "--hue": leaf?.hue });
    this.#refresh(leaf ?? undefined, false);
    if (leaf && reveal) this.canvas.reveal(leaf);
    this.onMove(this.canvas);
  }

  #plant(data) {
    this.data = data;
    this.tree = new Tree(data, isPressed(this.byTopic));
    this.tree.tally(this.mastery);
    const links = data.related.length + data.conflicts.length;
    const cards = [counted(data.cards.length, "card"), counted(links, "link")];
    this.totals.textContent = [counted(data.isPartial || data.documents.length, "document"), ...(data.isPartial ? ["loading cards…"] : cards)].join(" · ");
    Object.assign(this.conflicts, { textContent: counted(data.conflicts.length, "conflict"), hidden: !data.conflicts.length });
    if (!data.conflicts.length) this.conflicts.ariaPressed = false;
    this.#match();
  }

  #match() {
    this.tree.filter(this.search.value, isPressed(this.conflicts));
    if (!this.data.isPartial) this.tree.unfoldWhatFits();
    const isBare = !this.tree.root.shown.length;
    const why = this.data.isPartial ? "Loading cards…" : this.tree.isFiltered ? "No card matches." : "No cards yet.";
    fill(this.note, isBare && (this.data.documents.length ? h("p", why) : this.empty)).hidden = !isBare;
    this.canvas.world.hidden = isBare;
  }

  #filter() {
    this.#match();
    this.#restart();
  }

  #rearrange() {
    const { selected } = this.canvas;
    this.#plant(this.data);
    this.#restart();
    if (selected) this.jumpTo(this.tree.find(selected.wording.id, selected.source.id));
  }

  #restart() {
    Object.assign(this.canvas, { active: this.tree.root, selected: null, links: [] }).element.scrollTo(0, 0);
    this.canvas.show(this.tree.root);
    this.select(null);
    if (this.tree.isFiltered && this.tree.root.size) this.canvas.reveal(this.#firstCard());
  }

  #firstCard(node = this.tree.root) {
    return node.shown.length ? this.#firstCard(node.shown[0]) : node;
  }

  #toFirstCard() {
    this.jumpTo(this.#firstCard());
    this.canvas.element.focus();
  }

  #unfold(open) {
    this.tree.unfold(open);
    this.canvas.active = standIn(this.canvas.active) ?? this.tree.root;
    if (!open) this.canvas.element.scrollTo(0, 0);
    this.#refresh(open ? undefined : null);
  }

  #refresh(anchor, redraw) {
    const { selected } = this.canvas;
    const linked = (kind, cards) => cards.map((card) => [standIn(nearest(card, selected.source.id)), kind]);
    const links = selected ? [...linked("related", selected.card.related), ...linked("conflict", selected.card.conflicts)] : [];
    this.canvas.links = links.filter(([node]) => node);
    this.canvas.update(anchor, redraw);
  }

  #close() {
    this.select(null);
    this.canvas.element.focus();
  }

  #move(node, centre) {
    if (!node) return;
    this.canvas.active = node;
    if (this.canvas.selected && node.card && node !== this.canvas.selected) this.select(node);
    this.canvas.reveal(node, centre);
    this.onMove(this.canvas);
  }

  #act(node) {
    this.canvas.active = node;
    if (node.card) return this.select(node === this.canvas.selected ? null : node);
    if (node.parent) node.open = !node.open;
    this.#refresh(node);
    if (below(node).length) this.canvas.reveal(below(node)[0]);
    this.onMove(this.canvas);
  }

  #press(event) {
    const { active } = this.canvas;
    const last = (node) => (below(node).length ? last(below(node).at(-1)) : node);
    const action = {
      ArrowDown: () => this.#move(neighbour(active, 1)),
      ArrowUp: () => this.#move(neighbour(active, -1)),
      ArrowRight: () => (active.open ? this.#move(active.shown[0]) : active !== this.canvas.selected && this.#act(active)),
      ArrowLeft: () => (active.open && active.parent ? this.#act(active) : this.#move(active.parent)),
      Home: () => this.#move(this.tree.root.shown[0]),
      End: () => this.#move(last(this.tree.root)),
      Enter: () => this.#act(active),
      " ": () => this.#act(active),
      Escape: () => this.select(null),
      "+": () => this.canvas.zoomBy(ZOOM_STEP),
      "=": () => this.canvas.zoomBy(ZOOM_STEP),
      "-": () => this.canvas.zoomBy(1 / ZOOM_STEP),
      0: () => this.canvas.zoomBy(1 / this.canvas.zoom),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  #draw(node) {
    const made = h(`div.node.${node.kind}`, { role: "treeitem", ariaLevel: node.depth + 1 }, node.card ? cardFace(node) : branchFace(node));
    Object.assign(made, { ariaPosInSet: (node.index ?? 0) + 1, ariaSetSize: node.parent?.shown.length ?? 1 });
    made.addEventListener("click", () => {
      const isCopying = !getSelection().isCollapsed && made.contains(getSelection().anchorNode);
      if (!isCopying) this.#act(node);
    });
    if (!node.card) made.ariaExpanded = node.open;
    return styled(made, { "--hue": node.hue ?? 160 });
  }
}

function cardFace({ card, wording: own }) {
  const said = Math.max(card.wordings.length, card.documents.length);
  return [
    h("span.badges",
      card.conflicts.length > 0 && h("b.conflict", "conflict"),
      said > 1 && h("span", `merged ×${said}`),
      card.related.length > 0 && h("span.related", { title: counted(card.related.length, "related card") }, `↔ ${card.related.length}`),
      card.mastery && h(`span.mastery.${card.mastery}`, card.mastery)),
    wording(own),
  ];
}

function branchFace({ kind, label, size, open, source, sources, tally }) {
  const studied = ["known", "learning", "due"].filter((state) => tally[state]);
  const title = `Of ${counted(tally.all, "card")}: ${studied.map((state) => `${tally[state]} ${state}`).join(", ")}`;
  return [
    kind !== "root" && h("span.count", `${figure(source?.cards ?? size)} ${open ? "−" : "+"}`),
    text(label),
    kind === "document" && h("small", source.name, source.status !== "ready" && ` (${source.status})`),
    sources?.size > 1 && h("small", counted(sources.size, "document")),
    studied.length > 0 && h("span.progress", { title, role: "img", ariaLabel: title },
      studied.map((state) => styled(h(`i.${state}`), { width: `${(100 * tally[state]) / tally.all}%` }))),
  ];
}
