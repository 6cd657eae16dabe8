"""What plans, verifies and synthesizes: a chat model, or the built-in ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from knowtree.shared.answers import Answer, Evidence

MAX_SEARCHES = 3


@dataclass(frozen=True)
class Plan:
    question: str
    """Made to stand alone."""
    searches: Sequence[str]


@dataclass(frozen=True)
class Finding:
    """What the verifier makes of the evidence."""

    useful: Sequence[Evidence] = ()
    enough: bool = False
    missing: str = ""
    conflicts: Sequence[tuple[Evidence, Evidence]] = ()


@dataclass(frozen=True)
class Proposal:
    answer: str | None
    cites: Sequence[Evidence] = ()
    reason: str | None = None
    """Why there is none."""


class Reasoner(Protocol):
    def warm_up(self, question: str) -> None:
        """Load what it needs. That is no part of any stage's time."""

    def plan(self, question: str, history: Sequence[Answer], tried: Sequence[str], missing: str) -> Plan: ...

    def verify(self, question: str, evidence: Sequence[Evidence]) -> Finding: ...

    def synthesize(self, question: str, finding: Finding) -> Proposal: ...
