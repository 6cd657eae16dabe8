// The path from a question to its answer: a stop for each citation, and the triples that they state as a graph.
import { button, fill, h } from "../map/dom.js";
import { placeOf } from "../map/panel.js";
import { readable, render, text } from "../map/text.js";
import { send } from "./api.js";
import { showSource } from "./source.js";

export function evidencePath({ citations, conflicts, facts, steps }) {
  const quotes = citations.map(({ quote }) => h("span", readable([quote])));
  // A citation is Markdown. If this fails, it stays as it was written.
  send("POST", "/typeset", { json: { texts: citations.map(({ quote }) => quote), markdown: true } })
    .then((found) => found.forEach((rich, n) => fill(quotes[n], readable(render(rich)))), () => {});
  const searches = [...new Set(steps.flatMap((step) => step.queries))];
  const stop = (citation, n) => {
    const against = conflicts.filter((pair) => pair.includes(n)).map(([a, b]) => (a === n ? b : a) + 1);
    return h(against.length ? "li.disputed" : "li",
      h("b.stop", n + 1),
      h("div.grow", quotes[n],
        h("div", button(placeOf(citation.name, citation.page), () => showSource(citation), ".in-page"),
          against.length > 0 && h("small.conflict", ` disagrees with ${against.join(" and ")}`))));
  };
  return h("section.evidence", { ariaLabel: "Evidence" },
    h("ol.path",
      searches.length > 0 && h("li", h("b.stop.start", "?"), h("small.grow", `Searched for: ${searches.join(" → ")}`)),
      citations.map(stop)),
    facts.length > 0 && graphOf(facts, citations));
}

/** Triples in which one's object is the next one's subject make a chain. */
function chainsOf(facts) {
  const same = (a, b) => a.toLowerCase().replace(/^the /, "") === b.toLowerCase().replace(/^the /, "");
  const [left, chains] = [[...facts], []];
  const take = (fits) => (left.some(fits) ? left.splice(left.findIndex(fits), 1)[0] : null);
  while (left.length) {
    const chain = [left.shift()];
    for (let next; (next = take((fact) => same(fact.subject, chain.at(-1).object))); ) chain.push(next);
    for (let next; (next = take((fact) => same(fact.object, chain[0].subject))); ) chain.unshift(next);
    chains.push(chain);
  }
  return chains;
}

function graphOf(facts, citations) {
  const hop = ({ relation, object, condition, source }) => [
    h("small.arrow", `[${citations.findIndex(({ quote }) => quote === source.quote) + 1}] ${relation.replaceAll("_", " ")}`, condition && text(`, if ${condition}`)),
    text(object, "span.entity"),
  ];
  return h("div.graph", chainsOf(facts).map((chain) => h("div.chain", text(chain[0].subject, "span.entity"), chain.map(hop))));
}
