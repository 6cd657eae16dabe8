"""A document's history, conversations, and the changes that users make to the tree by hand."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from knowtree.shared.errors import UsageError
from knowtree.shared.reports import Refusal
from knowtree.shared.tree import EditKind


@dataclass(frozen=True)
class Version:
    number: int
    title: str
    created_at: datetime
    status: Literal["ready", "partial", "failed", "working", "unfinished"]
    """One that was replaced, removed or cancelled before it was done is unfinished."""
    cards: int
    shown: bool
    wanted: bool
    """It is shown, or will be once it is done."""
    format: str = ""
    """What it was read as, such as `pdf`, or `deck` for imported cards."""


def one_back(versions: Sequence[Version]) -> int:
    """The number of the last finished version before the one that the document stands at."""
    now = next((one.number for one in versions if one.wanted), None)
    if now is None:
        raise UsageError("it has been removed; `knowtree restore` brings it back")
    earlier = [one.number for one in versions if one.number < now and one.status != "unfinished"]
    if not earlier:
        raise UsageError(f"it has no finished version before version {now}")
    return earlier[-1]


@dataclass(frozen=True)
class QuotedCard:
    """As its document gave it, before any merge or edit."""

    id: str
    question: str
    answer: str
    quote: str
    page: int | None


@dataclass(frozen=True)
class ChangedCard:
    old: QuotedCard
    new: QuotedCard


@dataclass(frozen=True)
class Diff:
    old: int | None
    """The versions' numbers. A first version is compared with nothing."""
    new: int
    added: tuple[QuotedCard, ...]
    changed: tuple[ChangedCard, ...]
    gone: tuple[QuotedCard, ...]
    unchanged: int


@dataclass(frozen=True)
class Estimate:
    """What adding would take. Tokens, calls and cost are a chat model's, judging included."""

    documents: int = 0
    source_tokens: int = 0
    chunks: int = 0
    new_chunks: int = 0
    """The others have been extracted before."""
    model_calls: int = 0
    prompt_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0
    refused: tuple[Refusal, ...] = ()

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(**{name: value + getattr(other, name) for name, value in vars(self).items()})


@dataclass(frozen=True)
class Correction:
    """What a user asks for."""

    kind: EditKind
    target: str
    """A card's id; or to rename, a topic's id or name; for an alias, an entity; to strike, a triple's id."""
    to: str | None = None
    """The topic to move to, the card to merge into, the new name, or the alias."""
    question: str | None = None
    answer: str | None = None


@dataclass(frozen=True)
class Edit:
    """A correction that has been made."""

    number: int
    kind: EditKind
    subject: str
    """The card's question as its document gave it, or the topic's name before."""
    result: str
    """The new wording or name, or the other card's question."""
    created_at: datetime


@dataclass(frozen=True)
class Conversation:
    name: str
    questions: int
    updated_at: datetime
