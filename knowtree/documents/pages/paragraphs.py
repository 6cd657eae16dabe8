"""Gather a column's lines into paragraphs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low
from typing import Literal

from knowtree.documents.markup import SCRIPT, SUP
from knowtree.documents.pages.columns import Column
from knowtree.documents.pages.geometry import Page, Piece, Table, common_size, rows, shared_width
from knowtree.documents.pages.lines import BULLET, GAP, NUMBER, join, knit, tidy
from knowtree.documents.pages.tables import CAPTION, LEADER, Tables
from knowtree.shared.text import HAN, SENTENCE_END, has_han

Role = Literal["body", "heading", "caption", "footnote", "aside", "code"]

SECTION = re.compile(
    rf"\d\d?(?:\.\d\d?)+\.?(?: [A-Z]| ?(?![万亿元个倍米年])[{HAN}])|第[一二三四五六七八九十百\d]+[章节编篇]"
)


@dataclass(eq=False, slots=True)
class Line:
    piece: Piece
    page: Page
    indent: float
    """From its column's left, in letters' heights."""
    room: float
    """What is left of it, in letters' heights."""

    @property
    def text(self) -> str:
        return self.piece.text

    @property
    def ends_sentence(self) -> bool:
        text = SCRIPT.sub("", self.text[-60:]).rstrip()
        return bool(SENTENCE_END.search(text)) or text.endswith((":", "："))

    def is_full_before(self, other: "Line") -> bool:
        """Ragged text breaks early only when the next word would not have fitted."""
        word = other.text.split()[0]
        needed = 1 if has_han(word[:2]) else 0.56 * min(len(word), 30)
        return self.room < needed + 1.2 and self.piece.width > 6 * self.piece.size


@dataclass(eq=False)
class Paragraph:
    lines: list[Line]
    role: Role = "body"
    level: int = 0
    """Of a heading."""

    @property
    def first(self) -> Piece:
        return self.lines[0].piece

    @property
    def page(self) -> Page:
        return self.lines[0].page

    @property
    def size(self) -> float:
        return max(self.lines, key=lambda line: len(line.text)).piece.size

    @property
    def is_pictured(self) -> bool:
        """Whether it stands in a figure, as against on the page or its background."""
        most = 0.7 * self.page.width * self.page.height
        return any(
            b.holds(self.first) and b.height > 4 * self.size and b.area < most for b in self.page.pictures
        )

    @property
    def text(self) -> str:
        """For telling what it is. Its words are not mended."""
        return " ".join(line.text for line in self.lines)


Block = Paragraph | Table


def same_size(a: float, b: float, page: Page) -> bool:
    return abs(a - b) <= (0.16 if page.scanned else 0.06) * max(a, b)


def blocks(column: Column, page: Page, tables: Tables) -> Iterator[Block]:
    found = [*tables.among([knit(row, GAP) for row in rows(column.pieces)]), *column.tables]
    entries = [entry if isinstance(entry, Table) else join(entry) for entry in found]
    entries.sort(key=lambda entry: entry.y)
    pieces = [entry for entry in entries if isinstance(entry, Piece)]
    lines = dict(zip(pieces, _measured(pieces, page), strict=True))
    leading = _leading(pieces)
    current: Paragraph | None = None
    for entry in entries:
        if current and isinstance(entry, Piece) and _continues(current, lines[entry], leading):
            current.lines.append(lines[entry])
            continue
        if current:
            yield current
        if isinstance(entry, Table):
            current = None
            yield entry
        else:
            role: Role = "aside" if column.aside else "caption" if CAPTION.match(entry.text) else "body"
            current = Paragraph([lines[entry]], role)
    if current:
        yield current


def _measured(pieces: Sequence[Piece], page: Page) -> Iterator[Line]:
    """Text may be narrower than its column, as beside a picture; then its neighbours give its margins."""
    widest = max((piece.right for piece in pieces), default=0)
    for n, piece in enumerate(pieces):
        piece.text = tidy(piece.text)
        near = [other for other in pieces[max(n - 4, 0) : n + 5] if shared_width(piece, other) > 0] or [piece]
        beside = pieces[max(n - 2, 0) : n + 3]
        flush = sum(abs(other.right - piece.right) < 0.3 * piece.size for other in beside) > 2
        *_, third, second, right = [0, 0, *sorted(other.right for other in near)]
        right = second if len(near) > 4 and second - third < 0.3 * piece.size else right  # one may stick out
        right = widest if right - piece.left < 0.6 * (widest - piece.left) else right
        room = 0 if flush and piece.width > 9 * piece.size else (right - piece.right) / piece.size
        yield Line(piece, page, (piece.left - min(other.left for other in near)) / piece.size, room)


def _leading(pieces: Sequence[Piece]) -> float:
    """The usual step from a line to the next of its paragraph, in letters' heights."""
    size, widest = common_size(pieces), max((piece.right for piece in pieces), default=0)
    steps = [
        (b.y - a.y) / size
        for a, b in pairwise(pieces)
        if abs(a.size - size) + abs(b.size - size) < 0.2 * size
        and a.right > widest - 4 * size
        and not SENTENCE_END.search(a.text)
    ]
    return median_low([step for step in steps if 0.8 < step < 3] or [1.4])


def _continues(paragraph: Paragraph, line: Line, leading: float) -> bool:
    last = paragraph.lines[-1]
    above, below = last.piece, line.piece
    size = max(above.size, below.size)
    step = (below.y - above.y) / size
    if above.typed != below.typed and not last.is_full_before(line):
        return False
    if shared_width(above, below) < -size or BULLET.match(line.text) or LEADER.search(last.text):
        return False
    ended, full = last.ends_sentence, last.is_full_before(line)
    mid_sentence = not ended and (line.text[0].islower() or last.text.endswith(("-", ",")))
    alike = min(above.size, below.size) > (0.7 if line.page.scanned else 0.87) * size
    alike &= full or not above.bold or below.bold
    if mid_sentence and alike and not NUMBER.match(line.text) and not line.text.startswith(SUP):
        return step < max(1.3 * leading, 1.75) or (full and step < 2.6)
    unsure = line.page.scanned and len(line.text) < 8 and full and not ended  # too short to be measured
    if not (unsure or same_size(above.size, below.size, line.page)) or step > max(1.22 * leading, 1.3):
        return _is_tall(above, below, step) and full and not ended
    return _follows_on(paragraph, line, ended=ended, full=full)


def _is_tall(above: Piece, below: Piece, step: float) -> bool:
    """Large type has a leading of its own."""
    alike = abs(above.size - below.size) < 0.02 * above.size and above.text.isupper() == below.text.isupper()
    return alike and above.bold and below.bold and step < 2.4


def _follows_on(paragraph: Paragraph, line: Line, *, ended: bool, full: bool) -> bool:
    """For a line at the usual distance, in the same size."""
    last = paragraph.lines[-1]
    above, below = last.piece, line.piece
    shift = (below.left - above.left) / below.size
    centred = abs(above.x - below.x) < 0.5 * below.size and abs(shift) > 0.5 and last.indent > 1
    opens = NUMBER.match(line.text) or SECTION.match(line.text) or line.text.startswith(SUP)
    if opens and (ended or not full or shift < -0.5 or re.search(r"[;；]( and| or)?$", last.text)):
        return False
    if paragraph.role == "caption" and (
        CAPTION.match(line.text) or has_han(line.text) > has_han(paragraph.text)
    ):
        return False
    if above.bold != below.bold and not line.page.scanned:
        return full and not ended and (not above.bold or len(paragraph.lines) > 3 or last.room < 0.2)
    if ended:
        hangs = len(paragraph.lines) == 1 and bool(BULLET.match(last.text) or NUMBER.match(last.text))
        outdent = shift < -0.5 and len(paragraph.lines) > 1
        return full and not outdent and (shift < 0.6 or hangs) and not CAPTION.match(line.text)
    if above.bold and below.bold and abs(shift) < 0.5 and last.room < 8 and not opens:
        return True
    return full or (centred and above.bold == below.bold)
