"""What a knowledge base tells its user about itself."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from typing import Final, Generic, Literal, TypeVar

from knowtree.shared.tree import Document, State

T = TypeVar("T")


class Stage(StrEnum):
    """A queue of jobs, in the order in which a document passes through them."""

    PARSE = "parse"
    EXTRACT = "extract"
    EMBED = "embed"
    REFD = "refd"
    JUDGE = "judge"
    MERGE = "merge"


ANSWER: Final = "answer"
Spender = Stage | Literal["answer"]
"""What a call to a chat model was for. Answering has no queue."""


class Outcome(StrEnum):
    """How a chat model's reply turned out."""

    VALID = "valid"
    REPAIRED = "repaired"
    INVALID = "invalid"
    TRUNCATED = "truncated"
    UNSUPPORTED = "unsupported"
    """Well-formed, but most of what it said failed its checks."""


@dataclass(frozen=True)
class Progress:
    stage: Stage
    done: int
    total: int
    """Jobs known so far. It grows as earlier stages finish."""
    note: str | None = None
    """Why a fleet's jobs are waiting, such as a model pool that is down."""


OnProgress = Callable[[Sequence[Progress]], None]


@dataclass(frozen=True)
class Activity:
    """A knowledge base's work at one moment."""

    jobs: dict[Stage, int]
    """Waiting or running."""
    notes: dict[Stage, str]
    """What last set a waiting job back."""
    finished: bool
    """Nothing is left to do for the documents that were asked about."""
    stopped: str | None
    """Why waiting longer would not help, such as a spent quota."""


@dataclass(frozen=True)
class Failure:
    """A job that has used up its attempts."""

    stage: Stage
    where: str
    """The chunk, if it concerns one."""
    error: str


@dataclass(frozen=True)
class DocumentStatus(Document):
    """A document's newest version, and the counts of the version that is shown."""

    shown_version: int | None
    cards: int
    merged: int
    """Cards that another card already said."""
    conflicts: int
    problems: dict[str, int]
    """How often something was repaired, dropped or left unread, by kind."""
    failures: tuple[Failure, ...]
    unread: tuple[str, ...] = ()
    """Each page that could not be read, and why."""
    jobs: dict[Stage, int] = field(default_factory=dict)
    """Waiting or running."""


@dataclass(frozen=True)
class Listing:
    """Which documents to list. They come in the order in which they were first added."""

    status: State | None = None
    name: str | None = None
    recent: bool = False
    """Those with the latest versions come first instead."""


EVERY = Listing()


@dataclass(frozen=True)
class Removed:
    """A document that can be restored."""

    id: str
    name: str
    title: str


@dataclass(frozen=True)
class Summary:
    """A knowledge base's `Status`, with its documents only counted."""

    name: str
    documents: int
    cards: int
    jobs: dict[Stage, int]
    failures: tuple[Failure, ...]


@dataclass(frozen=True)
class Status:
    documents: tuple[DocumentStatus, ...]
    cards: int
    jobs: dict[Stage, int]
    """Waiting or running."""
    failures: tuple[Failure, ...]
    """Of upkeep that belongs to no document, such as linking again after a removal."""

    @property
    def ok(self) -> bool:
        return not self.failures and all(
            document.status in ("ready", "working") for document in self.documents
        )


Action = Literal[
    "added", "updated", "unchanged", "retried", "removed", "cancelled", "restored", "rolled back", "purged"
]


@dataclass(frozen=True)
class Receipt:
    """What was done to a document. It is durable, but the work that it starts is still to come."""

    action: Action
    id: str
    name: str


@dataclass(frozen=True)
class Change:
    action: Action
    name: str
    document: DocumentStatus | None
    """None once it is removed."""


@dataclass(frozen=True)
class Refusal:
    """A file, or a line of one, that was not stored."""

    name: str
    cause: str


@dataclass(frozen=True)
class Accepted:
    receipts: tuple[Receipt, ...]
    refused: tuple[Refusal, ...] = ()
    """Bad lines of a collection, whose other lines were stored."""


@dataclass(frozen=True)
class Report:
    """The result of a change to documents, such as adding or removing them."""

    changes: tuple[Change, ...]
    refused: tuple[Refusal, ...]
    failures: tuple[Failure, ...]
    stopped: str | None
    """Why work was left waiting, such as a model server that is down."""
    cards: int
    """In the whole knowledge base."""
    waited: bool = True

    @property
    def ok(self) -> bool:
        good = ("ready",) if self.waited else ("ready", "working")
        sound = all(c.document.status in good for c in self.changes if c.document and c.action != "cancelled")
        return sound and not (self.refused or self.failures or self.stopped)


@dataclass(frozen=True)
class Check:
    ok: bool
    faults: list[str]


@dataclass(frozen=True)
class StageUsage:
    stage: Spender
    model: str
    model_calls: int
    bad_replies: int
    prompt_tokens: int
    output_tokens: int
    seconds: float
    cost: float


@dataclass(frozen=True)
class DocumentUsage:
    """Over all its versions, even if it has been removed."""

    id: str
    name: str
    stages: tuple[StageUsage, ...]
    cost: float
    source_tokens: int = 0


@dataclass(frozen=True)
class DayUsage:
    day: date
    source_tokens: int
    stages: tuple[StageUsage, ...]


@dataclass(frozen=True)
class Usage:
    """Totals since the knowledge base, or the tenant, was made. Calls are those to a chat model."""

    source_tokens: int
    chunks_extracted: int
    model_calls: int
    prompt_tokens: int
    output_tokens: int
    stages: tuple[StageUsage, ...]
    cost: float


@dataclass(frozen=True)
class Page(Generic[T]):
    items: tuple[T, ...]
    next: str | None
    """Give it as `after` to get the next page. None on the last."""

    @staticmethod
    def of(found: Sequence[T], limit: int, cursor: Callable[[T], str]) -> "Page[T]":
        """`found` holds an item beyond the limit if there is one."""
        return Page(tuple(found[:limit]), cursor(found[limit - 1]) if len(found) > limit else None)
