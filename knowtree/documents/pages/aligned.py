"""Tables whose columns show only in how their text lines up."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median

from knowtree.documents.grid import Cell, is_figure
from knowtree.documents.pages.geometry import (
    Box,
    Piece,
    Table,
    around,
    common_size,
    distinct,
    is_level,
    share,
)
from knowtree.documents.pages.lines import join

MakeCell = Callable[[Sequence[Piece]], Cell]
Lines = Sequence[Sequence[Piece]]
_Record = dict[int, list[Piece]]
"""Pieces by column."""


def gaps(lines: Lines) -> list[float]:
    """The middle of each gap that runs down through nearly all the lines that have several pieces."""
    parted = [line for line in lines if len(line) > 1]
    start = min((line[0].left for line in parted), default=0)
    labels = [line for line in lines if line[-1].right < start]  # each for a group of rows
    steps = sorted(
        step for line in parted + labels for piece in line for step in ((piece.left, 1), (piece.right, -1))
    )
    stray, least = len(parted) // 7, 0.3 * common_size(piece for line in parted for piece in line)
    stretches, depth = [], 0
    for (x, step), (end, _) in pairwise(steps):
        depth += step
        stretches.append((x, end, depth))
    found = []
    runs = [list(run) for _, run in groupby(stretches, lambda stretch: stretch[2] <= stray)]
    for n, run in enumerate(runs):
        # A column with few entries is thin ink between two clear gaps.
        clear = [(a + b) / 2 for a, b, depth in run if depth == 0 and b - a > least]
        inner = 0 < n < len(runs) - 1 and run[0][2] <= stray and run[-1][1] - run[0][0] > least
        left, right, _ = min(run, key=lambda stretch: (stretch[2], stretch[0] - stretch[1]))
        found += clear or [(left + right) / 2] * inner
    return found


def lines_up(lines: Lines, edges: Sequence[float]) -> bool:
    """Whether most pieces share their left, right or middle with their column."""
    columns = _by_column([piece for line in lines for piece in line], edges)
    flags = []
    for column in columns.values():
        sides = ([p.left for p in column], [p.right for p in column], [p.x for p in column])
        near = (
            [abs(x - middle) < 0.5 * column[0].size for x in xs] for xs in sides for middle in [median(xs)]
        )
        flags += max(near, key=sum) if len(column) > 1 else [False]
    return len(columns) > 1 and share(flags) > 0.7


def table(lines: Lines, rules: Sequence[Box], make: MakeCell) -> Table | None:
    heights = sorted(rule.y for rule in rules if is_level(rule))
    box = Box(*around([*(piece for line in lines for piece in line), *rules]))
    widths = {y: sum(rule.width for rule in rules if rule.y == y) for y in heights}
    wide = [y for y in heights if widths[y] > 0.85 * box.width]
    bands = [list(band) for _, band in groupby(lines, lambda line: bisect_left(wide, line[0].y))]
    head = bands.pop(0) if len(bands) > 1 and len(bands[0]) <= 4 else []
    body = [line for band in bands for line in band]
    walls = [rule.x for rule in rules if not is_level(rule) and box.left + 4 < rule.x < box.right - 4]
    edges = _edges(body if len(body) > 1 else lines, head, distinct(walls, 3))
    if not edges:
        return None
    head, *bands = ([_split(line, edges) for line in band] for band in (head, *bands))
    body = [line for band in bands for line in band]
    pieces = _by_column([piece for line in body for piece in line], edges)
    shape = _Shape(edges, {column: Box(*around(found)) for column, found in pieces.items()})
    records = [record for band in bands for record in shape.records(band, ruled=len(bands) > 1)]
    header = [_header(head, edges, rules, heights, make)] if head else []
    rows = [[make(record.get(column, [])) for column in range(len(edges) + 1)] for record in records]
    marked = 1 if head or _stands_out(records) else None if rules or len(edges) > 1 else 0
    if (
        head
        and len(records) > 2
        and [*map(_has_figure, records[:2])] == [False, True]
        and len(records[0]) > 2
    ):
        marked = None  # it may have a second row
    return Table(box.left, box.top, box.right, box.bottom, header + rows, edges, marked)


def _edges(body: Lines, head: Lines, walls: Sequence[float]) -> list[float]:
    """An edge needs text on both sides before the next one, which a gap beside a drawn edge has not."""
    middles = sorted(piece.x for line in (*body, *head[-1:]) for piece in line)
    edges = list(walls)
    for x in gaps(body):
        if all(bisect_left(middles, x) != bisect_left(middles, edge) for edge in edges):
            edges.append(x)
    return sorted(edges)


def _split(line: Sequence[Piece], edges: Sequence[float]) -> Sequence[Piece]:
    """Two cells that nearly touch were taken for one piece."""
    found: list[Piece] = []
    for piece in line:
        columns = [list(run) for _, run in groupby(piece.parts, lambda part: bisect_left(edges, part.x))]
        apart = len(columns) > 1 and all(
            b[0].left - a[-1].right > 0.2 * piece.size for a, b in pairwise(columns)
        )
        found += map(join, columns) if apart else [piece]
    return found


def _by_column(pieces: Sequence[Piece], edges: Sequence[float]) -> _Record:
    found = defaultdict(list)
    for piece in pieces:
        found[_column(piece, edges)].append(piece)
    return dict(found)


def _column(piece: Piece, edges: Sequence[float]) -> int:
    return bisect_left(edges, piece.left + min(piece.width / 2, 2 * piece.size))


def _has_figure(record: _Record) -> bool:
    return any(is_figure(pieces[-1].text) for pieces in record.values())


def _stands_out(records: Sequence[_Record]) -> bool:
    """Whether the first is a header: the only bold one, or names over figures."""
    first, *rest = records
    bold = [all(piece.bold for pieces in record.values() for piece in pieces) for record in records]
    worded = not any(is_figure(p[0].text) and len(p[0].text) != 4 for p in first.values())
    return (bold[0] and share(bold[1:]) < 0.5) or (worded and share([*map(_has_figure, rest)]) > 0.6)


@dataclass(frozen=True)
class _Shape:
    edges: Sequence[float]
    columns: dict[int, Box]

    def records(self, band: Lines, *, ruled: bool) -> list[_Record]:
        """The lines between two rules, gathered into rows."""
        lines = [_by_column(line, self.edges) for line in band]
        labels = [line[0] for line in lines if 0 in line]
        valued = [line for line in lines if _has_figure(line)]
        if ruled and len(valued) < 2 and 0 in lines[0] and 0 not in lines[-1]:
            return [_by_column([piece for line in band for piece in line], self.edges)]
        if len(labels) == 1 and len(valued) > 1:  # one label for a group of rows
            return [{**line, 0: labels[0]} for line in lines if line.keys() != {0}]

        return self._as_drawn(band) or self._by_lines(band, lines)

    def _as_drawn(self, band: Lines) -> list[_Record]:
        """Many programs draw a row cell by cell, which shows where they go back up for the next cell."""
        pieces = sorted((piece for line in band for piece in line), key=lambda piece: piece.drawn)
        groups, goes_up = [pieces[:1]], False
        for before, piece in pairwise(pieces):
            if _column(piece, self.edges) < _column(before, self.edges):
                groups.append([])
            goes_up |= bool(groups[-1]) and piece.y < before.y - piece.size / 2
            groups[-1].append(piece)
        apart = all(max(p.y for p in a) < min(p.y for p in b) for a, b in pairwise(groups))
        return [_by_column(group, self.edges) for group in groups] if goes_up and apart and groups[1:] else []

    def _by_lines(self, band: Lines, lines: Sequence[_Record]) -> list[_Record]:
        records: list[_Record] = []
        held: _Record = {}
        for n, line in enumerate(lines):
            above = band[n][0].y - band[n - 1][0].y if n else float("inf")
            below = band[n + 1][0].y - band[n][0].y if n + 1 < len(band) else float("inf")
            # A row's one-line cells may be centred beside a cell of two lines.
            interleaved = n + 1 < len(band) and not line.keys() & lines[n + 1].keys()
            if interleaved and below < min(0.9 * above, 1.1 * band[n][0].size):
                held = _merged(held, line)
                continue
            if records and not held and (above < band[n][0].size or self._continues(records[-1], line)):
                records[-1] = _merged(records[-1], line)
            else:
                records.append(_merged(held, line))
            held = {}
        return records

    def _continues(self, record: _Record, line: _Record) -> bool:
        if not line.keys() <= record.keys() or (len(line) > 1 and _has_figure(line)):
            return False
        if 0 not in line:
            return True
        last, piece = record[0][-1], line[0][0]
        room = self.columns[0].right - last.right
        wrapped = room < (len(piece.text.split()[0]) / 2 + 1) * piece.size and last.width > 7 * last.size
        if len(line) > 1:
            return wrapped and piece.text[0].islower() and not last.text[0].islower()
        return piece.text[0].islower() or (
            wrapped and piece.bold == last.bold and piece.text[-1] not in ":："
        )


def _merged(record: _Record, line: _Record) -> _Record:
    return {column: record.get(column, []) + line.get(column, []) for column in record.keys() | line.keys()}


def _header(
    head: Lines, edges: Sequence[float], rules: Sequence[Box], heights: Sequence[float], make: MakeCell
) -> list[Cell]:
    """A name over several columns goes to each of them."""
    columns: _Record = defaultdict(list)
    for line in head:
        for piece in line:
            left, right = piece.left + piece.size / 2, piece.right - piece.size / 2
            if line is not head[-1]:
                left, right = _reach(piece, line, rules, heights) or (left, right)
            for column in range(bisect_left(edges, left), bisect_left(edges, max(left, right)) + 1):
                columns[column].append(piece)
    return [make(columns[column]) for column in range(len(edges) + 1)]


def _reach(
    piece: Piece, line: Sequence[Piece], rules: Sequence[Box], heights: Sequence[float]
) -> tuple[float, float] | None:
    """As far as the short rule under it, or the walls beside it, if it has them to itself."""
    below = next((y for y in heights if y > piece.y), None)
    spans = [
        (r.left, r.right) for r in rules if is_level(r) and r.y == below and r.y < piece.y + piece.size * 1.2
    ]
    left, _, right, _ = around([piece, *rules])
    spans += pairwise([left, *sorted(rule.x for rule in rules if not is_level(rule)), right])
    for start, end in spans:
        centred = abs(piece.x - (start + end) / 2) < 0.2 * (end - start)
        if centred and [other for other in line if start < other.x < end] == [piece]:
            return start + piece.size / 2, end - piece.size / 2
    return None
