// The card that is open, beside the map.
import { button, h } from "./dom.js";
import { quoted, text, wording } from "./text.js";
import { nearest } from "./tree.js";

export const section = (title, items, selector = "") => items.length > 0 && [h(`h2${selector}`, title), items];

export const placeOf = (name, page) => name + (page ? `, page ${page}` : "");

export const quoteOf = (quote, ...place) => h("blockquote", quoted(quote), h("small", place));

/** `details` is what the map itself does not hold, such as quotes. */
export function panelOf(leaf, details, { jumpTo, close }) {
  const path = ({ source, parent }) => h("small", text(source.title), " › ", text(parent.label));
  const link = (card) => {
    const other = nearest(card, leaf.source.id);
    return button([wording(other.wording), path(other)], () => jumpTo(other), ".link");
  };
  return [
    Object.assign(button("×", close, ".close"), { ariaLabel: "Close the card" }),
    path(leaf),
    h("p.lead", wording(leaf.wording)),
    section("Conflicts with", leaf.card.conflicts.map(link), ".conflict"),
    details,
    section("Related", leaf.card.related.map(link)),
  ];
}
