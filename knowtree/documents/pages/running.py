"""Take running headers, footers and page numbers off the pages."""

import re
from bisect import bisect, insort
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from knowtree.documents.pages.geometry import Page, Piece, rows
from knowtree.shared.text import SENTENCE_END

DEPTH = 3  # rows at each edge
NEAR = 4  # pages: a header changes with the chapter

_PAGE_NUMBER = re.compile(
    r"[-–—·\[( ]*(?:(?:page|p\.) ?)?(?:\d{1,5}|[ivx]{1,6}|[\dA-Z]{1,2}-\d{1,3})"
    r"(?: ?(?:of|/) ?\d+)?[-–—·\]) ]*|第 ?\d+ ?页[ ,，/]*(?:共 ?\d+ ?页)?",
    re.IGNORECASE,
)

Edge = list[list[Piece]]
"""Rows, from the page's edge inwards."""


def strip(pages: Sequence[Page], body_size: float, *, slides: bool) -> None:
    edges = [(page, edge) for page in pages for edge in _edges(page)]
    finder = _Finder(body_size, slides, len(pages))
    for page, edge in edges:
        for piece in (piece for row in edge[:DEPTH] for piece in row):
            for key in _keys(piece, page):
                finder.seen[key][page.number] = piece.y / page.height
    for page, edge in edges:
        for (piece, *_), inner in pairwise(edge):
            close = abs(inner[0].y - piece.y) < 1.6 * piece.size and piece.width > 10 * piece.size
            if close and not finder.recurs(piece, page):
                insort(finder.prose, piece.y / page.height)
    for page, edge in edges:
        gone = finder.running(edge, page)
        page.pieces = [piece for piece in page.pieces if piece not in gone]


@dataclass
class _Finder:
    body_size: float
    slides: bool
    pages: int
    seen: dict[Hashable, dict[int, float]] = field(default_factory=lambda: defaultdict(dict))
    """The height at which each page has a line."""
    prose: list[float] = field(default_factory=list)
    """The heights near the pages' edges at which there is running text, in order."""

    def running(self, edge: Edge, page: Page) -> set[Piece]:
        """Rows that come again, or number the page, as far in as a gap parts them from the text."""
        running: list[Piece] = []
        gone: set[Piece] = set()
        for row, inner in zip(edge[:DEPTH], [*edge[1:], None], strict=False):
            # Larger type is a heading, unless it is far out in a margin, which slides do not have.
            largest = 1 if self.slides else 1.4 if _margin(row[0], page) < 0.08 else 1.12
            small = [piece for piece in row if piece.size < largest * self.body_size]
            found = [
                piece for piece in small if self.recurs(piece, page) and not self._amid_prose(piece, page)
            ]
            numbered = sum(bool(_PAGE_NUMBER.fullmatch(piece.text)) for piece in small) == 1
            if not (found or numbered) or len(row) > 4 or _margin(row[0], page) > 0.2:
                break
            # Beside a page's number stands a chapter's name, which need not come again.
            running += small if numbered and _is_slight(row, page) else found
            if inner is None or abs(inner[0].y - row[0].y) > 1.6 * min(row[0].size, self.body_size):
                gone = set(running)
        # One that says "page" needs no gap, and may stand amid a letterhead.
        outer = (p for row in edge for p in row if _margin(p, page) < 0.1 and re.search("页|age", p.text))
        return gone | {p for p in outer if _PAGE_NUMBER.fullmatch(p.text) and self.recurs(p, page)}

    def _amid_prose(self, piece: Piece, page: Page) -> bool:
        """A few pages may well begin with the same words, at the height where others begin with prose."""
        above, below = (bisect(self.prose, (piece.y + d * piece.size) / page.height) for d in (-0.5, 0.5))
        times = max(len(self.seen[key]) for key in _keys(piece, page))
        return below - above >= times / 2

    def recurs(self, piece: Piece, page: Page) -> bool:
        for key in _keys(piece, page):
            near = (self.seen[key].get(page.number + step) for step in range(-NEAR, NEAR + 1) if step)
            times = sum(y is not None and abs(y - piece.y / page.height) < 0.025 for y in near)
            if times >= (1 if self.pages < 6 or _margin(piece, page) < 0.08 else 2):
                return True
        return False


def _edges(page: Page) -> Iterator[Edge]:
    found = rows(page.pieces)
    yield [row for row in found if row[0].y < page.height / 2][: DEPTH + 1]
    yield [row for row in reversed(found) if row[0].y >= page.height / 2][: DEPTH + 1]


def _margin(piece: Piece, page: Page) -> float:
    return min(piece.y, page.height - piece.y) / page.height


def _is_slight(row: Sequence[Piece], page: Page) -> bool:
    return _margin(row[0], page) < 0.1 and len(row) <= 3 and sum(len(piece.text) for piece in row) < 90


def _keys(piece: Piece, page: Page) -> Iterator[Hashable]:
    """A running line stays the same, but for a number that counts the pages."""
    text = re.sub(r"[\W_]", "", piece.text).lower()
    yield text
    if not SENTENCE_END.search(piece.text):
        for number in re.findall(r"\d{1,6}", piece.text):
            yield re.sub(r"\d", "", text), int(number) - page.number
