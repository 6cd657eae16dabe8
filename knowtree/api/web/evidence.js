// The path from a question to its answer: a stop for each citation, and the triples that they state as a graph.
import { button, clamp, fill, h, svg } from "../map/dom.js";
import { placeOf } from "../map/panel.js";
import { readable, render } from "../map/text.js";
import { send } from "./api.js";
import { showSource } from "./source.js";

const [ROW, BOX, LEFT, WIDTH] = [52, 30, 8, 250];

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

/** Entities in a column, in the order in which the citations come to them, and each triple as an arc between two. */
function graphOf(facts, citations) {
  const same = (name) => name.toLowerCase().replace(/^the /, "");
  const names = [...new Map(facts.flatMap((fact) => [fact.subject, fact.object]).map((name) => [same(name), name])).values()];
  const y = (name) => names.findIndex((one) => same(one) === same(name)) * ROW + BOX / 2 + 2;
  const label = (source, room, attributes) => svg("text", attributes, svg("title", {}, source), shortened(source, room));
  const right = LEFT + WIDTH;
  const arcs = facts.map((fact) => {
    const [from, to] = [y(fact.subject) + 5, y(fact.object) - 5];
    const reach = clamp(Math.abs(to - from) / 2, 36, 110);
    const cited = citations.findIndex(({ quote }) => quote === fact.source.quote) + 1;
    const lines = [`[${cited}] ${fact.relation.replaceAll("_", " ")}`, ...(fact.condition ? [`if ${fact.condition}`] : [])];
    const middle = (from + to) / 2 + 4 - 7 * (lines.length - 1);
    return [
      svg("path", { d: `M${right} ${from}C${right + reach} ${from} ${right + reach} ${to} ${right + 2} ${to}m8 -4l-8 4l8 4` }),
      lines.map((line, n) => label(line, 56, { x: right + 0.75 * reach + 8, y: middle + 14 * n, class: "relation" })),
    ];
  });
  const boxes = names.map((name) => [
    svg("rect", { x: LEFT, y: y(name) - BOX / 2, width: WIDTH, height: BOX, rx: 8 }),
    label(name, 30, { x: LEFT + 10, y: y(name) + 5 }),
  ]);
  const described = facts.map((fact) => `${fact.subject} ${fact.relation} ${fact.object}`).join("; ");
  return h("div.table", svg("svg", { class: "graph", width: 700, height: (names.length - 1) * ROW + BOX + 4, role: "img", "aria-label": described }, arcs, boxes));
}

/** A Han character takes the room of two letters. */
function shortened(source, room) {
  const kept = [...source].filter((letter) => (room -= letter > "\u2e80" ? 2 : 1) >= 0).join("");
  return kept === source ? source : `${kept}…`;
}
