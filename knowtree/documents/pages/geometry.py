"""What stands on a page, and where. The origin is at the top left."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from knowtree.documents.grid import Cell


@dataclass(eq=False, slots=True)
class Box:
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def area(self) -> float:
        return self.width * self.height

    def holds(self, other: "Box") -> bool:
        """Going by the other's centre."""
        return (
            2 * self.top <= other.top + other.bottom <= 2 * self.bottom and self.left <= other.x <= self.right
        )


@dataclass(eq=False, slots=True)
class Piece(Box):
    """Text on one line with no wide gap in it."""

    text: str
    size: float
    bold: bool = False
    italic: bool = False
    typed: bool = False
    """In a typewriter's letters."""
    drawn: int = 0
    """Its place in the order in which the file draws its text."""
    parts: Sequence["Piece"] = ()
    """What it was joined from."""


@dataclass(eq=False, slots=True)
class Table(Box):
    rows: list[list[Cell]]
    edges: list[float]
    """Between its columns."""
    header_rows: int | None = None


@dataclass
class Page:
    number: int
    width: float
    height: float
    pieces: list[Piece]
    rules: list[Box] = field(default_factory=list)
    """Straight lines, across or down."""
    pictures: list[Box] = field(default_factory=list)
    scanned: bool = False
    """Its places and sizes are estimates, and the order of its pieces says nothing."""
    tables: list[Table] = field(default_factory=list)


B = TypeVar("B", bound=Box)


def around(boxes: Iterable[Box]) -> tuple[float, float, float, float]:
    lefts, tops, rights, bottoms = zip(*((b.left, b.top, b.right, b.bottom) for b in boxes), strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def shared_height(a: Box, b: Box) -> float:
    return min(a.bottom, b.bottom) - max(a.top, b.top)


def shared_width(a: Box, b: Box) -> float:
    return min(a.right, b.right) - max(a.left, b.left)


def rows(boxes: Iterable[B]) -> list[list[B]]:
    """Those that stand side by side, from the top down and from left to right."""
    found: list[list[B]] = []
    widest = Box(0, 0, 0, 0)
    for box in sorted(boxes, key=lambda box: box.y):
        if found and shared_height(widest, box) > 0.5 * min(widest.height, box.height):
            found[-1].append(box)
            widest = box if box.width > widest.width else widest
        else:
            found.append([box])
            widest = box
    return [sorted(row, key=lambda box: box.left) for row in found]


def common_size(pieces: Iterable[Piece]) -> float:
    sizes = Counter[float]()
    for piece in pieces:
        sizes[round(piece.size, 1)] += len(piece.text)
    return max(sizes, key=sizes.__getitem__, default=10) or 1


def distinct(values: Iterable[float], tolerance: float) -> list[float]:
    """In order, without those that are close to the one before."""
    found: list[float] = []
    for value in sorted(values):
        if not found or value - found[-1] > tolerance:
            found.append(value)
    return found


def is_level(rule: Box) -> bool:
    return rule.width > rule.height


def share(flags: Sequence[bool]) -> float:
    return sum(flags) / len(flags) if flags else 0
