// The nodes of the map, and which of them are open and match. knowtree/shared/maps.py describes the data.

const MOST_TOPICS = 40; // that are shown before anyone unfolds a document
const MOST_CARDS = 60;

const hueOf = (n) => (160 + n * 137) % 360;
const folded = (source) => source.normalize("NFKC").toLowerCase();

function grow(parent, kind, fields) {
  const node = { kind, parent, depth: parent ? parent.depth + 1 : 0, hue: parent?.hue, children: [], shown: [], ...fields };
  parent?.children.push(node);
  return node;
}

export class Tree {
  /** `byTopic` is the whole knowledge base at once: topics across documents, with each card in one place. */
  constructor(data, byTopic) {
    this.documents = new Map(data.documents.map((one) => [one.id, one]));
    this.cards = data.cards.map((wordings) => ({
      id: wordings[0][0],
      wordings: wordings.map(([id, question, answer]) => ({ id, question, answer })),
      documents: [], leaves: [], related: [], conflicts: [],
    }));
    for (const kind of ["related", "conflicts"]) {
      for (const [a, b] of data[kind]) {
        this.cards[a][kind].push(this.cards[b]);
        this.cards[b][kind].push(this.cards[a]);
      }
    }
    this.root = grow(null, "root", { key: "", label: data.title, open: true });
    this.branches = new Map();
    data.documents.forEach((source, n) => (byTopic ? this.#addTopics(source) : this.#addDocument(source, n)));
    if (byTopic) this.root.children.sort((a, b) => b.sources.size - a.sources.size).forEach((topic, n) => {
      for (const node of [topic, ...topic.children]) node.hue = hueOf(n);
    });
  }

  #addDocument(source, n) {
    const branch = this.#branch(this.root, "document", source.id, { label: source.title, source, hue: hueOf(n) });
    for (const { id, name, leaves } of source.topics) {
      const topic = this.#branch(branch, "topic", `${source.id}/${id}`, { label: name, id, source });
      for (const [card, wording] of leaves) this.#leaf(topic, source, card, wording);
    }
  }

  #addTopics(source) {
    for (const { id, name, leaves } of source.topics) {
      for (const [card, wording] of leaves) {
        if (wording > 0 || this.cards[card].leaves.length) this.cards[card].documents.push(source);
        else this.#leaf(this.branches.get(id) ?? this.#branch(this.root, "topic", id, { label: name, id, sources: new Set() }), source, card, 0);
      }
      this.branches.get(id)?.sources.add(source);
    }
  }

  #branch(parent, kind, key, fields) {
    this.branches.set(key, grow(parent, kind, { key, open: false, ...fields }));
    return this.branches.get(key);
  }

  #leaf(topic, source, index, wording) {
    const card = this.cards[index];
    card.documents.push(source);
    card.leaves.push(grow(topic, "card", { card, source, wording: card.wordings[wording] }));
  }

  /** Where a card stands, given by the id of any wording: in this document if it is there. */
  find(id, document) {
    const card = this.cards.find(({ wordings }) => wordings.some((one) => one.id === id));
    return card && nearest(card, document);
  }

  /** Every node gets the `size` of what matches below it, and `shown`: its children that do. */
  filter(query, onlyConflicts) {
    const words = folded(query).split(/\s+/).filter(Boolean);
    this.isFiltered = words.length > 0 || onlyConflicts;
    const matches = (leaf) => {
      if (onlyConflicts && !leaf.card.conflicts.length) return false;
      if (!words.length) return true;
      leaf.text ??= folded([leaf.source.title, leaf.parent.label, leaf.wording.question, leaf.wording.answer].join(" "));
      return words.every((word) => leaf.text.includes(word));
    };
    const measure = (node) => {
      node.size = node.kind === "card" ? +matches(node) : node.children.reduce((sum, child) => sum + measure(child), 0);
      node.shown = this.isFiltered ? node.children.filter((child) => child.size) : node.children;
      return node.size;
    };
    measure(this.root);
  }

  /** A small tree opens whole, and so does what matches. */
  unfoldWhatFits() {
    let room = MOST_TOPICS;
    for (const node of this.branches.values()) {
      const fits = node.kind === "topic" ? this.root.size <= MOST_CARDS : (room -= node.children.length) >= 0;
      node.open = this.isFiltered || fits || (node.kind === "document" && this.documents.size === 1);
    }
  }

  /** One level further in, or out. */
  unfold(open) {
    const levels = ["document", "topic"].map((kind) => [...this.branches.values()].filter((node) => node.kind === kind));
    const level = (open ? levels : levels.reverse()).find((nodes) => nodes.some((node) => node.open !== open && node.parent.open));
    for (const node of level ?? []) node.open = open;
  }

  /** Every branch gets a `tally` of its cards that are due, being learnt and known. */
  tally(mastery) {
    for (const node of [this.root, ...this.branches.values()]) node.tally = { known: 0, learning: 0, due: 0, all: 0 };
    for (const card of this.cards) {
      card.mastery = mastery[card.id];
      for (const node of new Set(card.leaves.flatMap(ancestors))) {
        node.tally.all += 1;
        if (card.mastery) node.tally[card.mastery] += 1;
      }
    }
  }
}

export const ancestors = (node) => (node.parent ? [node.parent, ...ancestors(node.parent)] : []);
export const nearest = (card, document) => card.leaves.find((leaf) => leaf.source.id === document) ?? card.leaves[0];

/** The node itself, or the folded branch that hides it. Nothing, if it does not match. */
export const standIn = (node) => (node.size ? (ancestors(node).findLast((one) => !one.open) ?? node) : null);

export const below = (node) => (node.open ? node.shown : []);

/** The node that is drawn after this one, or before it, reading each branch to its end. */
export function neighbour(node, step) {
  const last = (one) => (below(one).length ? last(below(one).at(-1)) : one);
  const sibling = (one) => one.parent?.shown[one.index + step];
  if (step < 0) return sibling(node) ? last(sibling(node)) : node.parent;
  return below(node)[0] ?? [node, ...ancestors(node)].map(sibling).find(Boolean);
}
