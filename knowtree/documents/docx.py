"""Word documents, with tracked changes accepted. Pages are as Word last laid them out, if it says."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from knowtree.documents import charts, grid, limits, markup, omml, plain, symbols
from knowtree.documents.archive import (
    Archive,
    Element,
    attribute,
    find,
    find_all,
    link_id,
    number,
    tag,
    value,
)
from knowtree.documents.grid import Cell
from knowtree.documents.numbering import BULLET, Numbering
from knowtree.documents.parsed import Parsed
from knowtree.shared.text import MATH, clean, unwrap

_UNSEEN = {"del", "moveFrom", "Fallback", "instrText", "pPr", "rPr", "sdtPr", "rt", "sectPr"}
_SPECIAL = set("oMath sym lastRenderedPageBreak txbxContent chart footnoteReference endnoteReference".split())
_SIGNS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_LEADING = re.compile(rf"(?:\s|{markup.PAGE_MARK.pattern})*")


@dataclass(frozen=True)
class _Style:
    name: str = ""
    level: int = 0
    list_id: str = ""
    depth: int = 0
    bold: bool = False

    def under(self, paragraph: Element | None) -> "_Style":
        """As a paragraph's own settings, or a derived style's, change it."""
        outline = value(paragraph, "outlineLvl")
        return replace(
            self,
            level=(number(outline, 9) + 2) % 11 if outline else self.level,  # 9 is body text
            list_id=value(paragraph, "numPr/numId") or self.list_id,
            depth=number(value(paragraph, "numPr/ilvl"), self.depth),
        )


@dataclass(frozen=True)
class _Run:
    text: str
    bold: bool
    ready: bool = False
    """It is Markdown already."""


@dataclass(frozen=True)
class _Paragraph:
    text: str
    style: _Style
    page: str
    label: str = ""


def parse(data: bytes) -> Parsed:
    archive = Archive(data, "DOCX")
    part, document = archive.main("document")
    reader = _Reader(archive, part, document)
    blocks = list(reader.blocks(document))
    styled = sum(isinstance(block, _Paragraph) and block.style.level > 1 for block in blocks) > 1
    following = [block.text if isinstance(block, _Paragraph) else block for block in blocks[1:]]
    return Parsed.paged(
        block if isinstance(block, str) else _markdown(block, after, first=n == 0, guess=not styled)
        for n, (block, after) in enumerate(zip(blocks, [*following, ""], strict=False))
    )


def _markdown(paragraph: _Paragraph, following: str, *, first: bool, guess: bool) -> str:
    """Many people make a heading by hand, with bold type or with nothing but a line of its own."""
    if paragraph.label == BULLET:
        return paragraph.page + markup.item(paragraph.text, paragraph.style.depth)
    if not paragraph.label and not paragraph.style.level and MATH.fullmatch(paragraph.text):
        return f"{paragraph.page}${paragraph.text}$"
    text, level = f"{paragraph.label} {paragraph.text}", paragraph.style.level
    if not level and (guess or paragraph.style.bold) and not paragraph.style.name.startswith("caption"):
        bare = markup.PAGE_MARK.sub("", unwrap(text))
        level = plain.heading_level(bare, following, first=first, stands_out=paragraph.style.bold, sure=True)
        level = level if guess or level < 2 else 6
    return paragraph.page + (
        markup.heading(level, text) if level and len(text) < 300 else markup.paragraph(text)
    )


class _Reader:
    def __init__(self, archive: Archive, part: str, document: Element) -> None:
        styles = (style for found in archive.linked(part, "styles") for style in find_all(found, "style"))
        self._definitions = {attribute(style, "styleId"): style for style in styles}
        self._styles: dict[str, _Style] = {}
        self._numbering = Numbering(archive.linked(part, "numbering"))
        self._notes = {
            (f"{kind}Reference", attribute(note, "id")): note
            for kind in ("footnote", "endnote")
            for found in archive.linked(part, f"{kind}s")
            for note in found
        }
        self._archive, self._links = archive, archive.links(part)
        self._cited = 0
        self._asides: list[tuple[str, Element]] = []
        self._page = None if find(document, ".//lastRenderedPageBreak") is None else 1

    def blocks(self, parent: Element) -> Iterator[_Paragraph | str]:
        for child in parent:
            name = tag(child)
            if name == "p":
                yield from self._paragraph(child)
            elif name == "tbl":
                yield from self._table(child)
            elif name not in _UNSEEN and value(child, "sdtPr//docPartGallery") != "Table of Contents":
                yield from self.blocks(child)

    def _style(self, id: str, depth: int = 0) -> _Style:
        if id not in self._styles and depth < 20 and (found := self._definitions.get(id)) is not None:
            base, name = self._style(value(found, "basedOn"), depth + 1), value(found, "name").lower()
            style = replace(base.under(find(found, "pPr")), name=name, bold=_is_on(found, "rPr/b", base.bold))
            titled = re.fullmatch(r"title|heading (\d)", name)
            self._styles[id] = replace(style, level=1 + int(titled[1] or 0)) if titled else style
        return self._styles.get(id, _Style())

    def _paragraph(self, element: Element) -> Iterator[_Paragraph | str]:
        settings, page = find(element, "pPr"), self._page
        style = self._style(value(settings, "pStyle")).under(settings)
        runs = list(self._runs(element, style.bold))
        stretches = groupby(runs, lambda run: run.ready)
        texts = (("".join(run.text for run in stretch), ready) for ready, stretch in stretches)
        text = "".join(text if ready else markup.literal(text) for text, ready in texts).replace("~~~~", "")
        bold = {run.bold for run in runs if run.text.strip() and not run.ready} == {True}
        label = self._numbering.next(style.list_id, style.depth) if text.strip() else ""
        # A line break parts paragraphs, unless it only wraps a sentence or a heading.
        for line in [text] if style.level else re.split(r"\n+(?!\s*[a-z])", text):
            leading = _LEADING.match(line)
            assert leading is not None
            page, line = number(leading[1] or "") or page, line[leading.end() :]
            if line and not re.match(r"toc |table of figures", style.name):
                yield _Paragraph(line, replace(style, bold=bold), markup.page(page) if page else "", label)
                page, label = max(map(int, markup.PAGE_MARK.findall(line)), default=page), ""
        asides, self._asides = self._asides, []
        for mark, aside in asides:
            if tag(aside) == "chartSpace":
                yield from charts.blocks(aside)
            else:
                yield from [markup.footnote(mark, self._text(aside))] if mark else self.blocks(aside)

    def _runs(self, element: Element, bold: bool) -> Iterator[_Run]:
        for child in element:
            name = tag(child)
            if name == "t" or name in _SIGNS:
                yield _Run(_SIGNS.get(name) or clean(child.text or "").replace("\n", " "), bold)
            elif name == "r":
                yield from self._run(child, bold)
            elif name in _SPECIAL:
                yield _Run(self._special(child, name), bold, ready=name != "sym")
            elif name not in _UNSEEN:
                yield from self._runs(child, bold)

    def _run(self, run: Element, bold: bool) -> Iterator[_Run]:
        settings = run[0] if len(run) and tag(run[0]) == "rPr" else None
        if _is_on(settings, "vanish", False):
            return
        script = markup.SCRIPTS.get(value(settings, "vertAlign"), "{}")
        script = f"~~{script}~~" if _is_on(settings, "strike", False) else script
        for part in self._runs(run, _is_on(settings, "b", bold)):
            yield part if part.ready or not part.text.strip() else _Run(script.format(part.text), part.bold)

    def _special(self, element: Element, name: str) -> str:
        if name == "oMath":
            return omml.formula(element)
        if name == "sym":
            code = re.fullmatch(r"(?:F0|00)([0-9A-F]{2})", attribute(element, "char").upper())
            known = symbols.SYMBOL if attribute(element, "font") == "Symbol" else symbols.BULLETS
            return known.get(symbols.PRIVATE + int(code[1], 16), "") if code else ""
        if name == "lastRenderedPageBreak":
            self._page = (self._page or 0) + 1
            return markup.page(self._page)
        if name == "txbxContent":
            self._asides.append(("", element))
        elif name == "chart" and (link := self._links.get(link_id(element))):
            self._asides.append(("", self._archive.xml(link.part)))
        elif (note := self._notes.pop((name, attribute(element, "id")), None)) is not None:
            self._cited += 1
            self._asides.append((str(self._cited), note))
            return f"[^{self._cited}]"
        return ""

    def _text(self, parent: Element) -> str:
        """Several paragraphs on one line."""
        found = (b if isinstance(b, str) else f"{b.label} {b.text}" for b in self.blocks(parent))
        return unwrap(markup.PAGE_MARK.sub("", " ".join(found)))

    def _table(self, table: Element) -> Iterator[_Paragraph | str]:
        lines = [row for row in _own(table, "tr") if find(row, "trPr/del") is None]
        cells = [_own(row, "tc") for row in lines]
        # One that holds another, or has one column, only lays text out.
        if find(table, ".//tbl") is not None or all(len(row) == 1 for row in cells):
            yield from (block for row in cells for cell in row for block in self.blocks(cell))
            return
        rows: list[list[Cell]] = []
        for line, own in zip(lines, cells, strict=True):
            row, page = [Cell() for _ in range(min(number(value(line, "trPr/gridBefore")), 63))], self._page
            for element in own:
                cell = Cell(self._text(element), page)
                merged = (
                    find(element, "tcPr/vMerge") is not None and value(element, "tcPr/vMerge") != "restart"
                )
                cell = rows[-1][len(row)] if merged and rows and len(row) < len(rows[-1]) else cell
                row += [cell] * min(number(value(element, "tcPr/gridSpan"), 1) or 1, 63)
            # Word notes a page's end once in every cell of the row that it falls in.
            self._page = page and self._page and min(self._page, page + 1)
            rows.append(row)
            limits.require_cells(len(rows) * len(row))
        yield from grid.blocks(rows)


def _own(parent: Element, name: str) -> list[Element]:
    """Its rows or cells, which a content control may wrap."""
    return [
        found
        for child in parent
        for found in ([child] if tag(child) == name else _own(child, name) if tag(child) != "tbl" else [])
    ]


def _is_on(settings: Element | None, path: str, inherited: bool) -> bool:
    found = find(settings, path)
    return inherited if found is None else attribute(found, "val") not in ("0", "false", "off")
