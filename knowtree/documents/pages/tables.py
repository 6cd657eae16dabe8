"""Find a page's tables: by their rules before anything else is done, and by alignment within a column."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from knowtree.documents.grid import Cell
from knowtree.documents.markup import literal
from knowtree.documents.pages import aligned, lattice
from knowtree.documents.pages.aligned import Lines
from knowtree.documents.pages.geometry import Box, Page, Piece, Table, around, common_size, is_level, rows
from knowtree.documents.pages.hyphens import Vocabulary
from knowtree.documents.pages.lines import knit

CAPTION = re.compile(
    r"(?:Figure|Fig\.|Table|Exhibit|Chart|Listing|Algorithm|Plate) ?[A-Z]?[\dIVX]+(?:[-.–]\d+)*[a-z]?"
    r"(?:[.:：]|$| (?![a-z]))|[图表圖] ?\d+(?:[-.–]\d+)*(?:[ .:：A-Za-z]|$)",
    re.ASCII,
)
LEADER = re.compile(r" ?(?:[.·…] ?){4,}| \.{2,3}$")
_EQUATION_NUMBER = re.compile(r"\(\d+(?:\.\d+)*[a-z]?\)")


class Tables:
    def __init__(self, page: Page, vocabulary: Vocabulary) -> None:
        self._page, self._vocabulary = page, vocabulary
        self._tolerance = common_size(page.pieces) * (0.4 if page.scanned else 0.25)

    def take_ruled(self) -> None:
        """Move them from the page's pieces to its tables."""
        page = self._page
        page.rules = lattice.long_rules(page.rules, self._tolerance)
        for frame in sorted(lattice.frames(page.rules, self._tolerance), key=lambda f: Box(*around(f)).area):
            box = Box(*around(frame))
            grid = lattice.Lattice(frame, self._within(box), self._tolerance)
            if grid.is_table() and grid.is_whole():
                cells = {
                    at: self._cell([p for line in lines for p in line]) for at, lines in grid.lines.items()
                }
                self._take(Table(*around(frame), grid.grid(cells), grid.xs[1:-1]), box)
            elif grid.is_table() and len(grid.ys) > 2:
                self._take_aligned(box)
        level = [rule for rule in page.rules if is_level(rule)]
        # A rule may be broken between groups of columns.
        bridged = self._stacks(lattice.joined(level, self._tolerance, 9 * self._tolerance))
        for stack in [stack for stack in bridged if len(stack) > 4] + self._stacks(level):
            bands = [Box(a.left, a.y, a.right, b.y) for a, b in pairwise(stack)]
            for tabular, run in groupby(bands, self._is_tabular):
                if tabular:
                    self._take_aligned(Box(*around(run)))

    def among(self, lines: Lines) -> Iterator[Table | Sequence[Piece]]:
        """A column's lines, with each stretch of them that is a table made one."""
        start = 0
        while start < len(lines):
            end = _stretch(lines, start)
            found = lines[start:end]
            if _is_unruled_table(found) and (table := aligned.table(found, [], self._cell)):
                yield table
            else:
                yield from found
            start = end

    def _within(self, box: Box) -> list[Piece]:
        return [piece for piece in self._page.pieces if box.holds(piece)]

    def _cell(self, pieces: Sequence[Piece]) -> Cell:
        texts = (LEADER.sub("", piece.text).strip() for piece in pieces)
        return Cell(literal(self._vocabulary.mend([text for text in texts if text])), self._page.number)

    def _take(self, table: Table, box: Box) -> None:
        page = self._page
        page.tables.append(table)
        page.pieces = [piece for piece in page.pieces if not box.holds(piece)]
        page.rules = [rule for rule in page.rules if not _grown(box, self._tolerance).holds(rule)]

    def _take_aligned(self, box: Box) -> None:
        lines = rows(self._within(box))
        rules = [rule for rule in self._page.rules if _grown(box, self._tolerance).holds(rule)]
        parted = [line for line in lines if len(line) > 1]
        if len(parted) < 2 or not (any(not is_level(r) for r in rules) or _is_aligned(parted)):
            return
        if table := aligned.table(lines, rules, self._cell):
            self._take(table, box)

    def _stacks(self, rules: Sequence[Box]) -> list[list[Box]]:
        """Level rules that begin and end together."""
        reach, stacks = 4 * self._tolerance, list[list[Box]]()
        level = (rule for rule in rules if rule.width > 8 * reach)
        for rule in sorted(level, key=lambda rule: rule.y)[: lattice.MAX_RULES // 10]:
            alike = (
                s for s in stacks if abs(s[0].left - rule.left) + abs(s[0].right - rule.right) < 2 * reach
            )
            if stack := next(alike, None):
                stack.append(rule)
            else:
                stacks.append([rule])
        return sorted(stacks, key=lambda stack: -stack[0].width)

    def _is_tabular(self, band: Box) -> bool:
        lines = [knit(line, 0) for line in rows(self._within(band))]
        if not lines:
            return band.height < 4 * self._tolerance
        prose = sum(sum(piece.width > 12 * piece.size for piece in line) > 1 for line in lines)
        whole = sum(len(line) == 1 and line[0].width > 0.8 * band.width for line in lines)
        captioned = any(CAPTION.match(line[0].text) for line in lines)
        parted = sum(len(line) > 1 for line in lines) >= len(lines) / 3 or len(lines) == 1
        walled = any(
            not is_level(r) and band.holds(r) and band.left + 9 < r.x < band.right - 9
            for r in self._page.rules
        )
        return parted and not captioned and not whole and (prose < 5 or (walled and len(lines) < 20))


def _grown(box: Box, margin: float) -> Box:
    return Box(box.left - margin, box.top - margin, box.right + margin, box.bottom + margin)


def _is_aligned(parted: Lines) -> bool:
    return any(
        aligned.lines_up(lines, aligned.gaps(lines)) for lines in (parted, parted[1:]) if len(lines) > 1
    )


def _stretch(lines: Lines, start: int) -> int:
    """Where the lines end that go on from this one in several columns."""
    end = start + 1
    if len(lines[start]) == 1:
        return end
    parted = lines[start]
    while end < len(lines) and lines[end][0].top - lines[end - 1][0].bottom < 3.5 * parted[0].size:
        line = lines[end]
        if any(sum(piece.left < cell.left < piece.right for cell in parted) > 1 for piece in line):
            break  # it runs across the columns
        if len(line) > 1:
            parted = max(line, parted, key=len)
        elif not (_wraps(line[0], parted) or _is_between(lines, end)):
            break
        end += 1
    return end


def _wraps(piece: Piece, parted: Sequence[Piece]) -> bool:
    """Whether it is the rest of a cell in the row above."""
    under = any(abs(piece.left - other.left) < piece.size for other in parted[1:])
    # Or else a row of two cells that nearly touch.
    under |= any(abs(part.left - parted[1].left) < 0.1 * piece.size for part in piece.parts[1:])
    return under or (piece.right < parted[1].left and piece.text[0].islower())


def _is_between(lines: Lines, n: int) -> bool:
    """Whether a row goes on below that this line fits in with: a label, or two cells that touch."""
    if n + 1 == len(lines) or len(lines[n + 1]) == 1 or len(lines[n - 1]) == 1:
        return False
    piece, below = lines[n][0], lines[n + 1]
    even = abs(2 * piece.y - lines[n - 1][0].y - below[0].y) < 1.5 * piece.size
    return abs(piece.size - below[0].size) < 0.1 * piece.size and even and len(below) == len(lines[n - 1])


def _is_unruled_table(lines: Lines) -> bool:
    parted = [line for line in lines if len(line) > 1]
    formulas = sum("=" in line[0].text or bool(_EQUATION_NUMBER.fullmatch(line[-1].text)) for line in parted)
    if len(parted) < 3 or 2 * formulas > len(parted):
        return False
    contents = 2 * sum(
        len(p) <= 3 and bool(LEADER.search(p[-2].text)) and p[-1].text.isdigit() for p in parted
    )
    return contents < len(parted) and _is_aligned(parted)
