// A quote where it stands: in the document's text, and for a PDF or a scan on the page itself.
import { button, fill, h, styled } from "../map/dom.js";
import { text } from "../map/text.js";
import { send } from "./api.js";
import { dialog, load, table } from "./parts.js";

const ENDS_WIDE = /[\u3000-\u9fff\uff00-\uffef]$/;

/** For a card's source, or for a citation, which also has a version. */
export function showSource({ document, version, quote, page }) {
  const title = h("span", "Source");
  const [reader, sheet] = [h("section.reader", { tabIndex: 0, ariaLabel: "Text" }), h("section.sheet", { hidden: true, tabIndex: 0, ariaLabel: "Page" })];
  const shown = dialog(title, h("div.source", sheet, reader), ".wide");

  const read = (part) => load(reader, async () => {
    const found = await send("POST", "~/excerpt", { json: { document, version, quote, page, part } });
    const isLost = !part && !found.lines.some((line) => line.quoted);
    fill(title, text(found.title), " ", h("small", `${found.name}, version ${found.version}`));
    const pictured = part ? found.lines.find((line) => line.page)?.page : page;
    if (found.pictured && pictured) picture(found, pictured);
    const turn = (label, to) => Object.assign(button(label, () => read(to)), { disabled: to < 1 || to > found.parts });
    return [
      isLost && h("p.failed", "This version no longer holds the quote."),
      blocks(found.lines),
      found.parts > 1 && h("div.row.pager", turn("Earlier", found.part - 1), h("small", `Part ${found.part} of ${found.parts}`), turn("Later", found.part + 1)),
    ];
  }).loaded.then(() => {
    reader.focus();
    reader.scrollTop = 0;
    centre(reader, reader.querySelector("mark, .marked"));
  });

  const picture = (found, number) => load(Object.assign(sheet, { hidden: false }), async () => {
    shown.classList.add("pictured");
    const at = { document, version: found.version, page: number, quote: number === page ? quote : "" };
    const { url, marks } = await send("POST", "~/picture", { json: at });
    const image = h("img", { src: url, alt: `Page ${number} of ${found.name}` });
    await image.decode();
    const percent = (share) => `${100 * share}%`;
    return h("figure", image, marks.map(([left, top, right, bottom]) =>
      styled(h("i.mark"), { left: percent(left), top: percent(top), width: percent(right - left), height: percent(bottom - top) })));
  }, `Drawing page ${number}`).loaded.then(() => centre(sheet, sheet.querySelector(".mark")));

  read();
}

function centre(pane, mark) {
  if (mark) pane.scrollTop += mark.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 3;
}

/** Sentences become paragraphs, lists and tables again. */
function blocks(lines) {
  const groups = [];
  lines.forEach((line, n) => {
    const before = lines[n - 1];
    const goesOn = before && !line.opens && line.page === before.page;
    if (goesOn) groups.at(-1).lines.push(line);
    else groups.push({ before, lines: [line] });
  });
  return groups.map(({ before, lines: own }) => {
    const [{ page, headings }] = own;
    const shared = headings.findIndex((heading, depth) => heading !== before?.headings[depth]);
    return [
      page && page !== before?.page && h("small.page-number", `Page ${page}`),
      shared >= 0 && headings.slice(shared).map((heading) => text(heading, "h3")),
      block(own),
    ];
  });
}

function block(lines) {
  const [{ kind, columns }] = lines;
  if (kind === "code") return h("pre", lines.map((line) => line.text).join("\n"));
  if (kind === "row") {
    const row = (line) => h(line.quoted ? "tr.marked" : "tr", (line.cells.length ? line.cells : [line.text]).map((cell) => text(cell, "td")));
    return table(columns.some(Boolean) ? columns.map((one) => text(one)) : [], lines.map(row));
  }
  return h(`p.${kind}`, lines.map((line) => [text(line.text, line.quoted ? "mark" : "span"), !ENDS_WIDE.test(line.text) && " "]));
}
