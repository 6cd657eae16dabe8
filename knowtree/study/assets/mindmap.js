"use strict";
// Every element is built from data, with text nodes, so that nothing in a document can act as markup.

const BLANK = "____";
const MOST_UNFOLDED = 1500; // cards; laying out more at once makes the page slow
const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);

// ---- Text

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  for (const child of children.flat()) if (child) made.append(child);
  return made;
}

function build(part) {
  if (typeof part === "string") return part;
  const [tag, attributes, children] = part;
  const made = tag === "code" ? element(tag, "") : document.createElementNS("http://www.w3.org/1998/Math/MathML", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.map(build));
  return made;
}

const parts = (rich) => (typeof rich === "string" ? [rich] : rich);
const render = (rich) => parts(rich).map(build);
const textOf = (rich) => parts(rich).map((part) => (typeof part === "string" ? part : textOf(part[2]))).join("");
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// A question with its answer in its blank, or else below it.
function wording(id) {
  const { question, answer } = data.wordings[id];
  const shown = element("span", "answer", render(answer));
  const pieces = render(question);
  const at = pieces.findIndex((piece) => typeof piece === "string" && piece.includes(BLANK));
  if (at < 0) {
    shown.classList.add("apart");
    return [...pieces, shown];
  }
  const [before, ...after] = pieces[at].split(BLANK);
  return [...pieces.slice(0, at), before, shown, after.join(BLANK), ...pieces.slice(at + 1)];
}

// ---- The tree

const documents = new Map(data.documents.map((one) => [one.id, one]));
const leavesOf = new Map(Object.keys(data.cards).map((id) => [id, []]));
const linksOf = new Map(Object.keys(data.cards).map((id) => [id, []]));
for (const [a, b, kind] of data.edges) {
  linksOf.get(a).push({ card: b, kind });
  linksOf.get(b).push({ card: a, kind });
}

function grow(parent, kind, fields) {
  const node = { kind, parent, children: [], open: false, hue: parent?.hue, ...fields };
  parent?.children.push(node);
  return node;
}

const root = grow(null, "root", { label: data.title, open: true });
data.documents.forEach((source, n) => {
  const branch = grow(root, "document", { label: source.title, source, hue: (160 + n * 137) % 360 });
  for (const { name, leaves } of source.topics) {
    const topic = grow(branch, "topic", { label: name });
    for (const leaf of leaves) leavesOf.get(leaf.card).push(grow(topic, "card", leaf));
  }
});

const linksOfKind = (card, kind) => linksOf.get(card).filter((link) => link.kind === kind);
const visible = (node) => node.children.filter((child) => child.size > 0 || !filtering());
const filtering = () => $("search").value.trim() !== "" || $("conflicts").ariaPressed === "true";
let selected = null;

function measure(node, wanted) {
  node.size = node.kind === "card" ? +wanted(node) : node.children.reduce((sum, child) => sum + measure(child, wanted), 0);
  return node.size;
}

// Open documents, and then topics, for as long as the page stays light.
function unfold(budget) {
  let rows = Math.max(budget, 60);
  for (const branch of root.children) branch.open = (rows -= visible(branch).length) >= 0 || branch === root.children[0];
  for (const topic of root.children.flatMap(visible)) topic.open = topic.parent.open && (budget -= topic.size) >= 0;
}

function filter() {
  const words = $("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const onlyConflicts = $("conflicts").ariaPressed === "true";
  measure(root, (leaf) => {
    const { question, answer } = data.wordings[leaf.wording];
    const text = words.length ? (leaf.text ??= [leaf.parent.label, question, answer].map(textOf).join(" ").toLowerCase()) : "";
    return words.every((word) => text.includes(word)) && (!onlyConflicts || linksOfKind(leaf.card, "conflict").length > 0);
  });
  unfold(filtering() ? 300 : 60);
  draw();
}

// ---- Drawing

function face(node) {
  if (node.kind === "card") {
    const { sources, wordings } = data.cards[node.card];
    const said = Math.max(wordings.length, new Set(sources.map((source) => source.document)).size);
    const related = linksOfKind(node.card, "related").length;
    const badges = element("span", "badges",
      linksOfKind(node.card, "conflict").length && element("b", "conflict", "conflict"),
      said > 1 && element("span", "", `merged ×${said}`),
      related && element("span", "related", `↔ ${related}`));
    return [badges, ...wording(node.wording)];
  }
  const state = node.source && node.source.status !== "ready" ? ` (${node.source.status})` : "";
  return [
    node !== root && element("span", "count", `${node.size} ${node.open ? "−" : "+"}`),
    ...render(node.label),
    node.source && element("small", "", node.source.name + state),
  ];
}

function subtree(node) {
  node.button = element("button", `node ${node.kind}`, face(node));
  node.button.onclick = () => (node.kind === "card" ? select(node === selected ? null : node) : toggle(node));
  if (node.kind !== "card") node.button.ariaExpanded = node.open;
  drawn.push(node);
  const made = element("div", "subtree", node.button, node.open && element("div", "children", visible(node).map(subtree)));
  if (node.source) made.style.setProperty("--hue", node.hue);
  return made;
}

let drawn = [];
function draw() {
  for (const node of drawn) node.button = null;
  drawn = [];
  const nothing = filtering() ? "No card matches." : "No documents yet. Add some with: knowtree add FOLDER";
  $("map").replaceChildren(visible(root).length ? subtree(root) : element("p", "empty", nothing));
  connect();
}

// The node itself, or the folded branch that hides it.
const standIn = (node) => (node.button || !node.parent ? node : standIn(node.parent));

function connect() {
  const origin = $("canvas").getBoundingClientRect();
  const boxes = new Map(drawn.map((node) => [node, node.button.getBoundingClientRect()]));
  const point = (node, side) => [boxes.get(node)[side] - origin.left, boxes.get(node).top + boxes.get(node).height / 2 - origin.top];
  const paths = new DocumentFragment();
  const curve = ([x1, y1], [x2, y2], bend, className, hue) => {
    const path = paths.appendChild(document.createElementNS("http://www.w3.org/2000/svg", "path"));
    path.setAttribute("d", `M${x1} ${y1}C${bend} ${y1} ${bend} ${y2} ${x2} ${y2}`);
    path.setAttribute("class", className);
    path.style.setProperty("--hue", hue);
  };
  for (const node of drawn) {
    node.button.classList.remove("selected", "linked", "disputed");
    if (!node.parent) continue;
    const [from, to] = [point(node.parent, "right"), point(node, "left")];
    curve(from, to, to[0] - 22, "", node.hue);
  }
  if (selected?.button) {
    selected.button.classList.add("selected");
    for (const { card, kind } of linksOf.get(selected.card)) {
      const other = standIn(nearestLeaf(card));
      const [from, to] = [point(selected, "right"), point(other, "right")];
      other.button.classList.add(kind === "conflict" ? "disputed" : "linked");
      curve(from, to, from[0] + Math.min(150, 40 + Math.abs(to[1] - from[1]) / 5), kind, 0);
    }
  }
  $("lines").replaceChildren(paths);
}

// ---- Acting

function toggle(node) {
  const before = node.button.getBoundingClientRect().top;
  node.open = !node.open;
  draw();
  $("viewport").scrollTop += node.button.getBoundingClientRect().top - before;
  node.button.focus({ preventScroll: true });
}

function nearestLeaf(card) {
  const leaves = leavesOf.get(card);
  return leaves.find((leaf) => leaf.parent.parent === selected?.parent.parent) ?? leaves[0];
}

function jumpTo(leaf) {
  if (!leaf.size) {
    $("search").value = "";
    $("conflicts").ariaPressed = "false";
    filter();
  }
  for (let node = leaf.parent; node; node = node.parent) node.open = true;
  draw();
  select(leaf);
  leaf.button.scrollIntoView({ block: "center", inline: "nearest" });
  leaf.button.focus({ preventScroll: true });
}

function select(leaf) {
  selected = leaf;
  $("panel").hidden = !leaf;
  if (leaf) {
    $("panel").style.setProperty("--hue", leaf.hue);
    $("panel").replaceChildren(...details(leaf));
    $("panel").scrollTop = 0;
    leaf.button.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
  connect();
}

function details(leaf) {
  const { sources, wordings } = data.cards[leaf.card];
  const section = (title, className, items) => (items.length ? [element("h2", className, title), ...items] : []);
  const place = (node) => element("small", "", render(node.parent.parent.label), " › ", render(node.parent.label));
  const quote = (source) => element("blockquote", "", render(source.quote),
    element("small", "", documents.get(source.document).name + (source.page ? `, page ${source.page}` : "")));
  const link = ({ card }) => {
    const other = nearestLeaf(card);
    return Object.assign(element("button", "link", wording(other.wording), place(other)), { onclick: () => jumpTo(other) });
  };
  const close = Object.assign(element("button", "close", "×"), { ariaLabel: "Close", onclick: () => select(null) });
  return [
    close,
    place(leaf),
    element("p", "", wording(leaf.wording)),
    ...section("Conflicts with", "conflict", linksOfKind(leaf.card, "conflict").map(link)),
    ...section("Quotes", "", sources.map(quote)),
    ...section("Also worded as", "", wordings.filter((id) => id !== leaf.wording).map((id) => element("p", "", wording(id)))),
    ...section("Related", "", linksOfKind(leaf.card, "related").map(link)),
  ];
}

function press(button) {
  button.ariaPressed = button.ariaPressed !== "true";
  return button.ariaPressed === "true";
}

const conflicts = data.edges.filter((edge) => edge[2] === "conflict").length;
$("totals").textContent = [counted(documents.size, "document"), counted(leavesOf.size, "card"), counted(data.edges.length, "link")].join(" · ");
Object.assign($("conflicts"), { textContent: counted(conflicts, "conflict"), hidden: !conflicts });
$("conflicts").onclick = () => { press($("conflicts")); filter(); };
$("quiz").onclick = () => $("map").classList.toggle("quiz", press($("quiz")));
$("search").oninput = filter;
$("unfold").onclick = () => { unfold(MOST_UNFOLDED); draw(); };
$("fold").onclick = () => {
  const anyTopicOpen = drawn.some((node) => node.kind === "card");
  for (const branch of root.children) for (const node of anyTopicOpen ? branch.children : [branch]) node.open = false;
  draw();
};
$("viewport").onpointermove = (event) => {
  if (event.buttons === 1 && event.pointerType === "mouse" && !event.target.closest("button")) {
    getSelection().removeAllRanges();
    $("viewport").scrollBy(-event.movementX, -event.movementY);
  }
};
$("viewport").onscroll = connect; // the root and the documents follow the scroll
onresize = connect;
onkeydown = (event) => {
  if (event.key === "Escape") select(null);
};
filter();
