"""Tables whose cells are drawn."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, product

import numpy as np

from knowtree.documents.grid import Cell, is_figure
from knowtree.documents.pages.geometry import Box, Piece, around, distinct, is_level, rows, share

MAX_RULES = 2000  # more is a drawing
MAX_LINES = 40  # in one cell; more is a frame around a page's text

Place = tuple[int, int]


def long_rules(rules: Sequence[Box], tolerance: float) -> list[Box]:
    """Rules are often drawn a cell at a time."""
    level = joined([rule for rule in rules if is_level(rule)], tolerance, tolerance)
    turned = joined([_turned(rule) for rule in rules if not is_level(rule)], tolerance, tolerance)
    return [rule for rule in (*level, *map(_turned, turned)) if max(rule.width, rule.height) > 2 * tolerance]


def frames(rules: Sequence[Box], tolerance: float) -> Iterator[list[Box]]:
    """Sets of rules that touch, and may be a table."""
    if not 3 <= len(rules) <= MAX_RULES:
        return
    left, top, right, bottom = np.array([(r.left, r.top, r.right, r.bottom) for r in rules]).T
    touches = (left[:, None] <= right + tolerance) & (top[:, None] <= bottom + tolerance)
    touches &= touches.T
    unseen = np.ones(len(rules), bool)
    while unseen.any():
        found = touches[unseen.argmax()]
        while (grown := touches[found].any(axis=0)).sum() > found.sum():
            found = grown
        unseen &= ~found
        frame = [rules[n] for n in np.flatnonzero(found).tolist()]
        box = Box(*around(frame))
        inner = [r for r in frame if not is_level(r) and box.left + tolerance < r.x < box.right - tolerance]
        if inner and sum(rule.width > 0.8 * box.width for rule in frame) >= 2:
            yield frame


class Lattice:
    def __init__(self, frame: Sequence[Box], pieces: Sequence[Piece], tolerance: float) -> None:
        box = Box(*around(frame))
        level, upright = [r for r in frame if is_level(r)], [r for r in frame if not is_level(r)]
        self.xs = distinct([box.left, box.right, *(rule.x for rule in upright)], 2 * tolerance)
        self.ys = distinct([box.top, box.bottom, *(rule.y for rule in level)], 2 * tolerance)
        walls = _covered([_turned(rule) for rule in upright], self.xs, self.ys)
        floors = _covered(level, self.ys, self.xs)
        self._owner: dict[Place, Place] = {}
        for y, x in product(range(len(self.ys) - 1), range(len(self.xs) - 1)):
            joins = (y, x - 1) if x and (x, y) not in walls else None
            joins = joins or ((y - 1, x) if y and (y, x) not in floors else None)
            self._owner[y, x] = self._owner[joins] if joins else (y, x)
        held: dict[Place, list[Piece]] = defaultdict(list)
        for piece in pieces:
            held[self._owner.get((_slot(self.ys, piece.y), _slot(self.xs, piece.x)), (0, 0))].append(piece)
        self.lines = {place: rows(found) for place, found in held.items()}

    def is_table(self) -> bool:
        """A chart's grid is mostly empty."""
        cells = len(set(self._owner.values()))
        filled = len(self.lines) >= max(2, cells / 6) and len({x for _, x in self.lines}) > 1
        return filled and max(map(len, self.lines.values())) <= MAX_LINES

    def is_whole(self) -> bool:
        """False if only some rows or columns have rules between them."""
        crowded = [
            sum(is_figure(piece.text) for piece in line) > 1 for cell in self.lines.values() for line in cell
        ]
        stacked = [
            (y, len(cell))
            for (y, _), cell in self.lines.items()
            if len(cell) > 1 and all(is_figure(line[-1].text) for line in cell)
        ]
        # With one rule under its header, a table of words has nothing but its lines to part its rows.
        body = [len(cell) for (y, _), cell in self.lines.items() if y == len(self.ys) - 2]
        unparted = len(self.ys) <= 3 and min(body, default=0) > 1
        return share(crowded) < 0.15 and len(stacked) - len(set(stacked)) < 1 and not unparted

    def grid(self, cells: dict[Place, Cell]) -> list[list[Cell]]:
        every = {place: cells.get(place) or Cell() for place in self._owner.values()}
        return [
            [every[owner] for _, owner in row]
            for _, row in groupby(self._owner.items(), lambda item: item[0][0])
        ]


def _turned(box: Box) -> Box:
    return Box(box.top, box.left, box.bottom, box.right)


def _slot(edges: Sequence[float], value: float) -> int:
    return min(max(bisect_left(edges, value) - 1, 0), len(edges) - 2)


def joined(level: Sequence[Box], tolerance: float, gap: float) -> list[Box]:
    heights = distinct((rule.y for rule in level), tolerance / 2)
    found: list[Box] = []
    for rule in sorted(level, key=lambda rule: (bisect_left(heights, rule.y + 1e-6), rule.left)):
        y = heights[bisect_left(heights, rule.y + 1e-6) - 1]
        if found and found[-1].top == y and rule.left <= found[-1].right + gap:
            found[-1].right = max(found[-1].right, rule.right)
        else:
            found.append(Box(rule.left, y, rule.right, y))
    return found


def _covered(level: Sequence[Box], heights: Sequence[float], edges: Sequence[float]) -> set[Place]:
    """Each height's index, with that of each stretch between edges that a rule covers there."""
    middles = [(a + b) / 2 for a, b in pairwise(edges)]
    return {
        (bisect_left(heights, rule.y + 1e-6) - 1, stretch)
        for rule in level
        for stretch in range(bisect_left(middles, rule.left), bisect_left(middles, rule.right))
    }
