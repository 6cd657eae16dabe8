"""A card with all that it rests on, and a quote where it stands in its document."""

from dataclasses import dataclass
from typing import Literal

from knowtree.shared.tree import Source
from knowtree.shared.types import SentenceKind


@dataclass(frozen=True)
class Variant:
    """One wording of a card, and why it is there."""

    id: str
    question: str
    answer: str
    sources: tuple[Source, ...]
    reason: Literal["first", "judged", "by hand"]
    judge: str | None = None
    """The one that called it the same as the first."""
    similarity: float | None = None
    """The cosine of their vectors."""


@dataclass(frozen=True)
class Line:
    """A sentence, a table's row, a formula or a listing, as a reader sees it."""

    text: str
    kind: SentenceKind
    opens: bool
    """Whether it is the first of its paragraph, list item or table."""
    headings: tuple[str, ...]
    page: int | None
    cells: tuple[str, ...]
    columns: tuple[str, ...]
    quoted: bool


@dataclass(frozen=True)
class Excerpt:
    """One chunk of a version."""

    document: str
    name: str
    title: str
    version: int
    part: int
    parts: int
    lines: tuple[Line, ...]
    pictured: bool
    """Whether its pages can be had as pictures."""


@dataclass(frozen=True)
class Picture:
    """A page as it looks."""

    url: str
    """A `data:` URL."""
    marks: tuple[tuple[float, float, float, float], ...]
    """Around the quote: left, top, right and bottom, as shares of the picture's width and height."""
