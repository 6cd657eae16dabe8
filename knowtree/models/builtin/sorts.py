"""The sorts of thing that a blank can hide."""

from dataclasses import dataclass
from enum import Enum


class Sort(Enum):
    """Each with its worth as a blank, before its own merits are counted."""

    INTRODUCED = 6.0
    FIGURE = 5.0
    FORMULA = 4.6
    EXPLANATION = 4.2
    DATE = 3.8
    COMPLEMENT = 3.7
    OBJECT = 3.3
    NUMBER = 3.2
    NAME = 3.0
    TERM = 1.0


@dataclass(frozen=True)
class Phrase:
    start: int
    end: int
    sort: Sort
