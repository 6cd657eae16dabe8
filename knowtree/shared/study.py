"""Reviews, and where they leave each card for one user."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Literal

from knowtree.shared.tree import Source, Wording


class Grade(StrEnum):
    """How well a card was remembered."""

    AGAIN = "again"
    HARD = "hard"
    GOOD = "good"
    EASY = "easy"


Mastery = Literal["due", "learning", "known"]
"""Of a card that has been reviewed. It is being learnt while it comes back within a day."""


@dataclass(frozen=True)
class Review:
    at: datetime
    grade: Grade


@dataclass(frozen=True)
class Scope:
    """The cards to review. By default, all."""

    document: str | None = None
    topic: str | None = None
    """Its id or its name."""


@dataclass(frozen=True)
class StudyCard:
    id: str
    """Of the wording, which stands for its card."""
    question: str
    answer: str
    topic: str
    name: str
    """Of the document that words it so."""
    source: Source
    reviews: int
    """How many this user has given it."""
    was: Wording | None
    """What it said at the last review, if it says something else now."""
    intervals: dict[Grade, int]
    """The seconds until it comes back, after each grade."""


@dataclass(frozen=True)
class Lesson:
    """What a user has left to review, and the card to take next."""

    card: StudyCard | None
    due: int
    new: int
    later: int
    next_due: datetime | None
    """Of those that come later."""


@dataclass(frozen=True)
class Scheduled:
    card: str
    reviews: int
    due: datetime | None
    """None while it is new."""
