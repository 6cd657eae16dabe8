"""Put a page in reading order, by cutting it along the gutters between its columns."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, groupby, pairwise
from statistics import median

from knowtree.documents.pages.geometry import (
    Box,
    Page,
    Piece,
    Table,
    around,
    common_size,
    is_level,
    rows,
    share,
    shared_height,
)

MAX_DEPTH = 12
MAX_GUTTERS = 8  # tried at each depth
SECTION_LINES = 5  # fewer may be a table's cell
PROSE = 9  # letters' heights: the least width of a column of running text

_LABEL = re.compile(r"\W|\(?(?:[\d.]+|[a-zA-Z]|[IVXivx]+)[.)]?")  # of a section or an item, hanging out


@dataclass
class Column:
    pieces: list[Piece]
    tables: list[Table] = field(default_factory=list)
    aside: bool = False
    """It is set into the text, or beside it in the margin."""


@dataclass
class _Cut:
    left: list[Box]
    right: list[Box]
    insets: list[Box]

    @property
    def height(self) -> float:
        """How far down the text of its sides stands side by side, in letters' heights."""
        left, right = _text(self.left), _text(self.right)
        if not (left and right):
            return 0
        return shared_height(Box(*around(left)), Box(*around(right))) / common_size(left)

    @property
    def worth(self) -> float:
        return self.height + len(self.left + self.right) / 10 - 3 * len(_text(self.insets))


def order(page: Page) -> Iterator[Column]:
    blank = [box for box in page.pictures if not any(map(box.holds, page.pieces))]
    wide = [rule for rule in page.rules if is_level(rule) and rule.width > page.width / 2]
    return _order([*page.pieces, *page.tables, *blank[:50], *wide[:50]], page.scanned, 0)


def _order(boxes: list[Box], scanned: bool, depth: int) -> Iterator[Column]:
    cuts = [cut for cut in _cuts(boxes, scanned) if _parts_columns(cut, scanned)] if depth < MAX_DEPTH else []
    if not cuts:
        tables = [box for box in boxes if isinstance(box, Table)]
        if tables or _text(boxes):
            yield Column(_text(boxes), tables)
        return
    cut = max(cuts, key=lambda cut: cut.worth)
    inside = {*cut.left, *cut.right, *cut.insets}
    middle = Box(*around([*_text(cut.left), *_text(cut.right)])).y
    yield from _order([box for box in boxes if box not in inside and box.y < middle], scanned, depth + 1)
    for side, other in ((cut.left, cut.right), (cut.right, cut.left)):
        if _is_margin(_text(side), _text(other)):
            yield Column(_text(side), [box for box in side if isinstance(box, Table)], aside=True)
        else:
            yield from _order(side, scanned, depth + 1)
    if _text(cut.insets):
        yield Column(_text(cut.insets), aside=True)
    yield from _order([box for box in boxes if box not in inside and box.y >= middle], scanned, depth + 1)


def _text(boxes: Sequence[Box]) -> list[Piece]:
    return [box for box in boxes if isinstance(box, Piece)]


def _cuts(boxes: Sequence[Box], scanned: bool) -> Iterator[_Cut]:
    """Each stretch of the page where nothing crosses the line just left of where several pieces begin."""
    pieces = _text(boxes)
    if len(pieces) < 3:
        return
    size, start = common_size(pieces), min(piece.right for piece in pieces)
    starts = Counter[int]()
    for piece in pieces:
        starts[round(piece.left / size * 2)] += len(piece.text) * (piece.left > start)
    for at, _ in (+starts).most_common(MAX_GUTTERS):
        x = (at / 2 - 0.45) * size
        crossing = {box: None for box in boxes if _crosses(box, x, size)}
        sides = [box for box in boxes if box not in crossing]
        insets = _insets(list(crossing), _text(sides))
        bars = sorted((box.top, box.bottom) for box in crossing if box not in insets)
        tops = accumulate((bottom for _, bottom in bars), max, initial=float("-inf"))
        for top, bottom in zip(tops, [*(top for top, _ in bars), float("inf")], strict=True):
            within = (
                [b for b in sides if top < b.top + size / 4 and b.y < bottom] if bottom - top > size else []
            )
            cut = _Cut([b for b in within if b.x < x], [b for b in within if b.x > x], [])
            if cut.height > 0.5:
                if scanned or not _keep_drawn_section(cut):
                    _trim(cut, bottom)
                cut.insets = [box for box in insets if top < box.y < bottom]
                yield cut


def _crosses(box: Box, x: float, size: float) -> bool:
    """A picture's shadow or blank edge may reach a little way into the next column."""
    reach = 0 if isinstance(box, Piece | Table) else 5 * size
    return box.left + reach < x < box.right - reach


def _insets(crossing: Sequence[Box], sides: Sequence[Piece]) -> set[Box]:
    """Those that have running text on both sides, if they are few."""
    if len(crossing) > len(sides) / 4:
        return set()
    prose = [piece for piece in sides if piece.width > PROSE * piece.size]
    return {
        box
        for box in crossing
        if not isinstance(box, Table)
        and len({p.x < box.x for p in prose if shared_height(p, box) > -p.size / 2}) == 2
    }


def _keep_drawn_section(cut: _Cut) -> bool:
    """Narrow it to two columns that are drawn in turn, if they have their height to themselves."""
    on_left = set(cut.left)
    pieces = sorted(_text(cut.left + cut.right), key=lambda piece: piece.drawn)
    runs = [list(run) for _, run in groupby(pieces, on_left.__contains__)]
    pairs = (
        pair for pair in pairwise(runs) if pair[0][0] in on_left and min(map(len, pair)) >= SECTION_LINES
    )
    left, right = max(pairs, key=lambda pair: len(pair[0] + pair[1]), default=([], []))
    if not left or len(runs) == 2:
        return False
    own, (_, top, _, bottom) = {*left, *right}, around(left + right)
    if any(top < piece.y < bottom for piece in pieces if piece not in own):
        return False
    cut.left, cut.right = ([box for box in side if top < box.y < bottom] for side in (cut.left, cut.right))
    return True


def _trim(cut: _Cut, bar: float) -> None:
    """A heading under one column belongs to the full-width text below, if it is nearer to that."""
    end = min(max(piece.bottom for piece in _text(side)) for side in (cut.left, cut.right))
    tail = rows(box for box in (*cut.left, *cut.right) if box.top > end)
    if not tail or bar == float("inf"):
        return
    heights = [end, *(row[0].y for row in tail), bar]
    above, _ = max(list(pairwise(heights))[-4:], key=lambda gap: gap[1] - gap[0])
    below = {box for row in tail if row[0].y > above for box in row}
    cut.left, cut.right = ([box for box in side if box not in below] for side in (cut.left, cut.right))


def _parts_columns(cut: _Cut, scanned: bool) -> bool:
    """A table has gutters too, but its rows are read across."""
    left, right = _text(cut.left), _text(cut.right)
    inner, outer = [row[-1] for row in rows(left)], [row[0] for row in rows(right)]
    if _is_margin(left, right) or _is_margin(right, left):
        return True
    fewest = min(len(inner), len(outer))
    if not scanned:
        on_left = set(left)
        drawn = [piece in on_left for piece in sorted(left + right, key=lambda piece: piece.drawn)]
        if sum(a != b for a, b in pairwise(drawn)) <= 1 + fewest // 8:
            wide = all(max(piece.width / piece.size for piece in side) > 4 for side in (left, right))
            return wide and cut.height > 1.5
    level = share([any(abs(a.y - b.y) < a.size / 4 for b in outer) for a in inner[:40]])
    prose = _is_prose(inner) + _is_prose(outer)
    return fewest > 1 and (prose == 2 or (prose == 1 and fewest > 3 and level < 0.35))


def _is_prose(lines: Sequence[Piece]) -> bool:
    """Whether most lines run as far as their neighbours do, and into the next one."""
    full = []
    for n, line in enumerate(lines[:-1]):
        near = lines[max(n - 1, 0) : n + 2]
        runs_on = not lines[n + 1].text[0].isupper() or line.text[-1].islower()
        wide = line.width > max(PROSE * line.size, 0.8 * median(other.width for other in near))
        full.append(wide and runs_on and lines[n + 1].top - line.bottom < 1.2 * line.size)
    return share(full) > 0.45


def _is_margin(notes: Sequence[Piece], text: Sequence[Piece]) -> bool:
    """Whether these are a few short notes beside running text, or the numbers of its lines."""
    if len(text) < 12 or Box(*around(notes)).width > Box(*around(text)).width / 5:
        return False
    numbers = [int(note.text) for note in notes if note.text.isdecimal() and len(note.text) < 6]
    counted = len(numbers) == len(notes) >= 20 and all(b == a + 1 for a, b in pairwise(sorted(numbers)))
    lines = rows(text)
    sparse = len(notes) <= len(lines) / 8 and not any(_LABEL.fullmatch(note.text) for note in notes)
    return (counted or sparse) and len(lines) > 0.8 * len(text) and _is_prose([row[0] for row in lines])
