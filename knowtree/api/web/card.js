// What the app adds to an open card: its quotes in their pages, why its wordings merged, and ways to change it.
import { button, h } from "../map/dom.js";
import { placeOf, quoteOf, section } from "../map/panel.js";
import { wording } from "../map/text.js";
import { get, session } from "./api.js";
import { edit, reword } from "./edits.js";
import { action, field, load, prompt } from "./parts.js";
import { showSource } from "./source.js";

const MOST_OFFERED = 500; // topics, as one types

export function cardDetails(leaf, tree, reload) {
  const own = leaf.wording;
  const split = (label, id) => session.mayWrite && action(label, () => edit({ kind: "split", target: id }, "Split.", reload));
  const quotes = ({ sources }) => sources.map((source) => quoteOf(
    source.quote,
    button(placeOf(tree.documents.get(source.document)?.name ?? "", source.page), () => showSource(source), ".in-page"),
  ));
  const variant = (one) => h("div.variant",
    h("p", wording(one)), quotes(one), h("div.row", h("small", reasonFor(one)), one.reason !== "first" && split("Split off", one.id)));

  const details = load(h("div"), async () => {
    const variants = await get(`~/cards/${own.id}/wordings`);
    const shown = variants.find((one) => one.id === own.id);
    const isRepeated = new Set(shown.sources.map((source) => source.document)).size > 1;
    shown.sources.sort((a, b) => (b.document === leaf.source.id) - (a.document === leaf.source.id));
    return [
      section("Source", quotes(shown)),
      isRepeated && h("small", "These documents gave the very same card."),
      shown.reason !== "first" && h("div.row", h("small", reasonFor(shown)), split("Split off", shown.id)),
      section("Merged with", variants.filter((one) => one !== shown).map(variant)),
    ];
  });
  const changes = session.mayWrite && h("div.row",
    button("Edit", () => reword(own, reload)),
    button("Move", () => move(leaf, tree, reload)),
    action("Hide", () => edit({ kind: "hide", target: own.id }, "The card is hidden.", reload)));
  return [changes, details];
}

function reasonFor({ reason, judge, similarity }) {
  if (reason === "first") return "You had this wording first, so it leads.";
  if (reason === "by hand") return "Merged by hand.";
  const who = judge.startsWith("builtin") ? "The built-in judge" : `The judge (${judge})`;
  return `${who} called it the same as the first wording, and no number, unit or negation differs. Similarity ${similarity.toFixed(2)}.`;
}

function move(leaf, tree, reload) {
  const topics = [...tree.branches.values()].filter((node) => node.kind === "topic");
  const near = topics.filter((node) => node.source === leaf.source);
  const names = [...new Set([...near, ...topics].map((node) => node.label))].slice(0, MOST_OFFERED);
  const input = field("To the topic", "input", { name: "to", placeholder: "One that is there, or a new name", maxLength: 300 });
  input.control.setAttribute("list", "topics");
  const offered = h("datalist", { id: "topics" }, names.map((value) => h("option", { value })));
  prompt("Move the card", [input, offered], "Move", ({ to }) => edit({ kind: "move", target: leaf.wording.id, to: to.trim() }, "Moved.", reload));
}
