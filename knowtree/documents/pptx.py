"""PowerPoint decks. A slide is a page, and its title a heading."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from knowtree.documents import charts, grid, limits, markup, omml
from knowtree.documents.archive import Archive, Element, attribute, find, find_all, link_id, number, tag
from knowtree.documents.grid import Cell
from knowtree.documents.parsed import Parsed
from knowtree.shared.errors import BadDocument, TooLarge
from knowtree.shared.text import clean, count_words, unwrap
from knowtree.shared.types import TEXTLESS_PAGE, UNREAD_PAGE, Problem

ROW = 200_000  # Office's units, about half a centimetre: shapes this close in height are read across

_FURNITURE = ("sldNum", "dt", "ftr", "hdr", "sldImg")


def parse(data: bytes) -> Parsed:
    archive = Archive(data, "PPTX")
    part, deck = archive.main("presentation")
    links, slides = archive.links(part), find_all(deck, "sldIdLst/sldId")
    limits.require_pages(len(slides))
    blocks, problems, last_title = [], [], ""
    for page, entry in enumerate(slides, 1):
        try:
            slide = _Slide(archive, link.part if (link := links.get(link_id(entry))) else "")
            title, body = slide.read()
        except TooLarge:
            raise
        except BadDocument:
            problems.append(Problem(UNREAD_PAGE, f"slide {page} is damaged"))
            continue
        if page == 1 and not title and body and count_words(body[0]) < 20 and "\n" not in body[0]:
            title = body.pop(0).removeprefix("- ")
        if title and title != last_title:  # a slide that is built up keeps its title
            body.insert(0, markup.heading(1 if page == 1 else 2, title))
        if not (title or body):
            problems.append(Problem(TEXTLESS_PAGE, f"slide {page} shows no text"))
        blocks += [markup.page(page) + block for block in body]
        last_title = title or last_title
    return Parsed.paged(blocks, problems=problems)


@dataclass(frozen=True)
class _Slide:
    archive: Archive
    part: str

    def read(self) -> tuple[str, list[str]]:
        """Its title, and its text with the speaker's notes."""
        shapes = list(_shapes(find(self.archive.xml(self.part), "cSld/spTree")))
        titles = [shape for shape in shapes if _role(shape).endswith(("title", "ctrTitle"))]
        titles = titles or [shape for shape in shapes[:1] if _is_heading(shape)]
        body = [block for shape in shapes if shape not in titles for block in self._blocks(shape)]
        if sum(map(count_words, body)) < 5:
            body += [block for shape in shapes if tag(shape) == "pic" for block in self._picture(shape)]
        for notes in self.archive.linked(self.part, "notesSlide"):
            spoken = (shape for shape in _shapes(find(notes, "cSld/spTree")) if _role(shape) == "body")
            body += [markup.paragraph(text) for shape in spoken for _, text in _paragraphs(shape)]
        return unwrap("\n".join(text for shape in titles for _, text in _paragraphs(shape))), body

    def _blocks(self, shape: Element) -> Iterator[str]:
        if (table := find(shape, ".//tbl")) is not None:
            yield from _table(table)
        elif (chart := find(shape, ".//chart")) is not None:
            yield from charts.blocks(self._linked(link_id(chart)))
        elif (diagram := find(shape, ".//relIds")) is not None:
            yield from (markup.item(text) for _, text in _paragraphs(self._linked(attribute(diagram, "dm"))))
        else:
            for element, text in _paragraphs(shape):
                marked = any(tag(one) in ("buChar", "buAutoNum") for one in find_all(element, "pPr/*"))
                listed = marked or (_role(shape) == "body" and find(element, "pPr/buNone") is None)
                depth = number(attribute(find(element, "pPr"), "lvl"))
                yield markup.item(text, depth) if listed else markup.paragraph(text)

    def _linked(self, id: str) -> Element | None:
        link = self.archive.links(self.part).get(id)
        return self.archive.xml(link.part) if link else None

    def _picture(self, shape: Element) -> list[str]:
        """A slide may be nothing but a picture of its text."""
        link = self.archive.links(self.part).get(attribute(find(shape, ".//blip"), "embed"))
        if link is None or number(attribute(find(shape, "spPr/xfrm/ext"), "cx")) < 20 * ROW:
            return []
        from knowtree.documents import image

        data = self.archive.read(link.part)
        text = image.parse(data).markdown if image.shows_print(data) else ""
        return [re.sub(r"^#+ ", "", block) for block in text.strip().split("\n\n") if block]


def _shapes(group: Element | None) -> Iterator[Element]:
    """From the top down. A group stays together."""
    own = [
        find(child, "Choice/*") if tag(child) == "AlternateContent" else child
        for child in find_all(group, "*")
    ]
    for shape in sorted((shape for shape in own if shape is not None), key=_place):
        if tag(shape) == "grpSp":
            yield from _shapes(shape)
        elif tag(shape) in ("sp", "pic", "graphicFrame") and _role(shape) not in _FURNITURE:
            yield shape


def _place(shape: Element) -> tuple[int, int]:
    corner = find(shape, ".//off")  # a placeholder that was never moved has none, and comes first
    return number(attribute(corner, "y")) // ROW, number(attribute(corner, "x"))


def _role(shape: Element) -> str:
    placeholder = find(shape, "*/nvPr/ph")
    return "" if placeholder is None else attribute(placeholder, "type") or "body"


def _is_heading(shape: Element) -> bool:
    """Whether a plain text box does a title's work."""
    texts = [text for _, text in _paragraphs(shape)]
    return len(texts) == 1 and count_words(texts[0]) < 12 and _place(shape)[0] < 5 and not _role(shape)


def _paragraphs(parent: Element | None) -> list[tuple[Element, str]]:
    found = ((element, unwrap("".join(_inline(element)))) for element in find_all(parent, ".//p"))
    return [(element, text) for element, text in found if re.search(r"\w", text)]


def _characters(run: Element) -> str:
    return clean("".join(part.text or "" for part in find_all(run, "t"))) or "\n" * (tag(run) == "br")


def _inline(paragraph: Element) -> Iterator[str]:
    text = ""
    for child in paragraph:
        own, shift = _characters(child), attribute(find(child, "rPr"), "baseline")
        if formulas := find_all(child, ".//oMath"):
            yield markup.literal(text) + " ".join(map(omml.formula, formulas))
            text = ""
        elif shift.strip("0%") and own.strip():
            text += markup.SCRIPTS["subscript" if shift.startswith("-") else "superscript"].format(own)
        else:
            text += own
    yield markup.literal(text)


def _table(table: Element) -> Iterator[str]:
    rows: list[list[Cell]] = []
    for line in find_all(table, "tr"):
        row: list[Cell] = []
        for element in find_all(line, "tc"):
            if attribute(element, "hMerge") in ("1", "true") and row:
                row.append(row[-1])
            elif attribute(element, "vMerge") in ("1", "true") and rows and len(row) < len(rows[-1]):
                row.append(rows[-1][len(row)])
            else:
                row.append(Cell(" ".join(text for _, text in _paragraphs(element))))
        rows.append(row)
    return grid.blocks(rows)
