"""From pages of placed text to Markdown."""

import re
from collections.abc import Iterator, Sequence

from knowtree.documents import grid, markup
from knowtree.documents.markup import END_SUP, SUP
from knowtree.documents.pages import (
    columns,
    fractions,
    headings,
    listings,
    mending,
    notes,
    paragraphs,
    running,
)
from knowtree.documents.pages.geometry import Page, Table, common_size, share
from knowtree.documents.pages.headings import Bookmarks
from knowtree.documents.pages.hyphens import Vocabulary
from knowtree.documents.pages.lines import BULLET
from knowtree.documents.pages.paragraphs import Block, Paragraph
from knowtree.documents.pages.tables import Tables

_UNKNOWN_SIGN = re.compile(r"(?<!\w)\ufffd+(?!\w)")  # most often a formula's large bracket
_RAISED = re.compile(f"{SUP}([^{END_SUP}]+){END_SUP}")


def compose(pages: Sequence[Page], bookmarks: Bookmarks) -> Iterator[str]:
    vocabulary = Vocabulary(piece.text for page in pages for piece in page.pieces)
    finders = [Tables(page, vocabulary) for page in pages]
    for finder in finders:
        finder.take_ruled()
    body_size = _body_size(pages)
    slides = share([page.width > page.height and body_size > page.height / 42 for page in pages]) > 0.8
    running.strip(pages, body_size, slides=slides)

    blocks: list[Block] = []
    for page, finder in zip(pages, finders, strict=True):
        fractions.flatten(page)
        by_column = [list(paragraphs.blocks(column, page, finder)) for column in columns.order(page)]
        own = [block for column in by_column for block in column]
        if slides:
            headings.find_slide_title(own, body_size)
            own.sort(key=lambda block: not (isinstance(block, Paragraph) and block.role == "heading"))
        else:
            for column in by_column:
                notes.find(column, body_size)
        blocks += own
    blocks = list(listings.with_code(listings.without_contents(blocks)))
    if not slides:
        headings.find(blocks, body_size, bookmarks)
        blocks = headings.set_levels(mending.mend(blocks), body_size)
    return _markdown(blocks, vocabulary)


def _body_size(pages: Sequence[Page]) -> float:
    """Of the running text, which a cover or a page of tables has little of."""
    pieces = [piece for page in pages for piece in page.pieces]
    return common_size([piece for piece in pieces if piece.width > 8 * piece.size] or pieces)


def _markdown(blocks: Sequence[Block], vocabulary: Vocabulary) -> Iterator[str]:
    footnotes = [block for block in blocks if isinstance(block, Paragraph) and block.role == "footnote"]
    marks = {(note.page.number, notes.mark_of(note)) for note in footnotes}
    title = ""
    for block in blocks:
        if isinstance(block, Table):
            yield from grid.blocks(block.rows, block.header_rows)
            continue
        start, text = markup.page(block.page.number), _inline(block, vocabulary, marks)
        if block.role == "code":
            yield start + markup.code([line.text for line in block.lines])
        elif block.role == "heading":
            if text != title:  # a slide that is built up keeps its title
                yield start + markup.heading(block.level, text)
            title = text
        elif not re.search(r"[^\W\d]" if block.role == "aside" else r"\w", text):  # as on a chart's axis
            continue
        elif block.role == "footnote" and notes.mark_of(block):
            yield start + _footnote(block, text)
        elif bullet := BULLET.match(text):
            yield start + markup.item(text[bullet.end() :])
        else:
            yield start + markup.paragraph(text)


def _inline(paragraph: Paragraph, vocabulary: Vocabulary, marks: set[tuple[int, str]]) -> str:
    lines, page = [], paragraph.page
    for line in paragraph.lines:
        text = _linked(line.text, {m for m in _RAISED.findall(line.text) if (line.page.number, m) in marks})
        lines.append(text if line.page is page else markup.page(line.page.number) + text)
        page = line.page
    return markup.literal(_UNKNOWN_SIGN.sub("", vocabulary.mend(lines)))


def _linked(text: str, marks: set[str]) -> str:
    """A raised number marks a footnote if the page has that one, unless it raises a unit or a number."""

    def replace(found: re.Match[str]) -> str:
        power = re.search(r"(?:^|[\s\d/(])(?:10|[ckm]?m|ft|in|s|[a-zA-Z])$", text[: found.start()][-6:])
        return f"[^{_label(found[1])}]" if found[1] in marks and not power else found[0]

    return _RAISED.sub(replace, text) if marks else text


def _label(mark: str) -> str:
    return mark if mark.isalnum() else f"note-{sum(map(ord, mark)) % 97}"


def _footnote(paragraph: Paragraph, text: str) -> str:
    label = _label(notes.mark_of(paragraph))
    found = re.match(r"\[\^[\w-]+\] ?|<sup>.*?</sup> ?|\\?\* ?", text) or notes.MARK.match(text)
    return markup.footnote(label, text[found.end() if found else 0 :])
