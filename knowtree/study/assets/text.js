// Users' text, with its formulas typeset. Python does that, and gives each as [tag, attributes, children].
import { fill, foreign, h } from "./dom.js";

const BLANK = "____";

export const typeset = {
  known: new Map(),
  /** Resolves once these texts are known. A file that holds all of its own has none. */
  fetch: null,
};

export function render(rich) {
  if (typeof rich === "string") return [rich];
  return rich.map((part) => {
    if (typeof part === "string") return part;
    const [tag, attributes, children] = part;
    return tag === "code" ? h("code", render(children)) : foreign("math", tag, attributes, render(children));
  });
}

const pieces = (source) => render(typeset.known.get(source) ?? source);

/** It is shown as written at once, and again when its formulas have come. */
function live(selector, sources, build) {
  const made = h(selector, build());
  const missing = sources.filter((source) => /[$`]/.test(source) && !typeset.known.has(source));
  if (missing.length) typeset.fetch?.(missing).then(() => fill(made, build()));
  return made;
}

export const text = (source, selector = "span") => live(selector, [source], () => pieces(source));

/** The parts of a quote. A table's row has dots between its cells, and not bars. */
export function readable(parts) {
  if (!String(parts[0]).startsWith("|")) return parts;
  const trimmed = (part, n) => part.replace(n ? "" : /^[|\s]+/, "").replace(n < parts.length - 1 ? "" : /[|\s]+$/, "");
  return parts.map((part, n) => (typeof part === "string" ? trimmed(part, n).replace(/ (\| +)+/g, " · ") : part));
}

export const quoted = (source) => live("span", [source], () => readable(pieces(source)));

/** A question with its answer in its blank, or else below it. */
export function wording({ question, answer }) {
  return live("span.wording", [question, answer], () => {
    const parts = pieces(question);
    const at = parts.findIndex((part) => typeof part === "string" && part.includes(BLANK));
    if (at < 0) return [parts, h("span.answer.apart", pieces(answer))];
    const [before, ...after] = parts[at].split(BLANK);
    return [parts.slice(0, at), before, h("span.answer", pieces(answer)), after.join(BLANK), parts.slice(at + 1)];
  });
}
