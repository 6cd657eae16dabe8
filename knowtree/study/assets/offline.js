// The exported file: the map, on data that the file holds.
import { h } from "./dom.js";
import { MindMap } from "./mindmap.js";
import { placeOf, quoteOf, section } from "./panel.js";
import { typeset, wording } from "./text.js";

const held = JSON.parse(document.getElementById("data").textContent);
const quotes = new Map(held.map.cards.map(([[id]], n) => [id, held.quotes[n]]));
typeset.known = new Map(held.typeset);

const map = new MindMap({
  empty: h("p", "No documents yet. Add some with: knowtree add FOLDER"),
  describe: ({ card, wording: own }) => [
    section("Quotes", quotes.get(card.id).map(([id, quote, page]) => quoteOf(quote, placeOf(map.tree.documents.get(id).name, page)))),
    section("Also worded as", card.wordings.filter((one) => one !== own).map((one) => h("p", wording(one)))),
  ],
});
document.querySelector("main").append(map.element);
map.show(held.map);
