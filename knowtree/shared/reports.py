"""What a knowledge base tells its user about itself."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from knowtree.shared.tree import Document


class Stage(StrEnum):
    """A queue of jobs, in the order in which a document passes through them."""

    PARSE = "parse"
    EXTRACT = "extract"
    EMBED = "embed"
    REFD = "refd"
    JUDGE = "judge"
    MERGE = "merge"


@dataclass(frozen=True)
class Progress:
    stage: Stage
    done: int
    total: int
    """Jobs known so far. It grows as earlier stages finish."""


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


Action = Literal["added", "updated", "unchanged", "retried", "removed"]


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
class Report:
    """The result of adding, importing, retrying or removing."""

    changes: tuple[Change, ...]
    refused: tuple[Refusal, ...]
    failures: tuple[Failure, ...]
    stopped: str | None
    """Why work was left waiting, such as a model server that is down."""
    cards: int
    """In the whole knowledge base."""

    @property
    def ok(self) -> bool:
        ready = all(change.document is None or change.document.status == "ready" for change in self.changes)
        return ready and not (self.refused or self.failures or self.stopped)


@dataclass(frozen=True)
class StageUsage:
    stage: Stage
    model: str
    model_calls: int
    bad_replies: int
    prompt_tokens: int
    output_tokens: int
    seconds: float


@dataclass(frozen=True)
class Usage:
    """Totals since the knowledge base was made. Calls are those to a chat model."""

    source_tokens: int
    chunks_extracted: int
    model_calls: int
    prompt_tokens: int
    output_tokens: int
    stages: tuple[StageUsage, ...]
