// The map page: the exported file's map, with the user's progress, and cards that can be changed.
import { button, fill, h, shortcuts } from "../map/dom.js";
import { MindMap } from "../map/mindmap.js";
import { get, session, watch } from "./api.js";
import { cardDetails } from "./card.js";
import { showEdits } from "./edits.js";
import { address, attempt, blank, link, remember } from "./parts.js";

const MANY_CARDS = 2000;

export async function mapPage(query, signal) {
  const working = h("a.working", { href: address("documents"), hidden: true }, "Working…");
  const study = button("Review", () => { location.hash = address("review", scopeOf(map.canvas.active)); });
  const reload = async () => {
    const [data, mastery] = await Promise.all([get("~/map", {}, signal), get("~/reviews", {}, signal)]);
    map.mastery = mastery;
    map.show(data);
  };
  const map = new MindMap({
    signal,
    empty: blank("No documents yet", session.mayWrite && [h("p", "Drop files anywhere on this page."), link("Add documents", "documents", {}, ".button.primary")]),
    tools: [study, button("Edits", () => showEdits(reload)), working],
    describe: (leaf) => cardDetails(leaf, map.tree, reload),
    onMove({ active, selected }) {
      const { document, topic } = scopeOf(active);
      fill(study, topic ? "Review topic" : document ? "Review document" : "Review");
      if (isReady) remember("map", { card: selected?.wording.id, document: selected?.source.id });
    },
  });
  shortcuts({ r: () => study.click(), s: () => map.panel.querySelector(".in-page")?.click() }, signal);

  // The tree of a large knowledge base takes a while to build, and its documents do not.
  let isReady = false;
  const summary = await get("~", {}, signal);
  if (summary.cards > MANY_CARDS) {
    const documents = (await get("~/documents", { limit: 100 }, signal)).items.map((one) => ({ ...one, topics: [] }));
    map.show({ title: summary.name, documents, cards: [], related: [], conflicts: [], isPartial: summary.documents });
  } else await reload();

  map.element.addEventListener("shown", () => attempt(async () => {
    map.canvas.update();
    if (map.data.isPartial) await reload();
    const target = query.card ? map.tree.find(query.card, query.document) : map.tree.branches.get(query.document);
    isReady = true;
    if (target) map.jumpTo(target);
    if (document.activeElement === document.body || target) map.canvas.element.focus();
    let wasBusy = Object.keys(summary.jobs).length > 0;
    watch((activity) => {
      if (activity instanceof Error) return;
      working.hidden = activity.finished;
      if (wasBusy && activity.finished) attempt(reload);
      wasBusy = !activity.finished;
    }, signal);
  }));
  return map.element;
}

function scopeOf(node) {
  const branch = node?.card ? node.parent : node;
  return { document: branch?.source?.id, topic: branch?.kind === "topic" ? branch.id : undefined };
}
