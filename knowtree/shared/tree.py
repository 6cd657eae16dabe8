"""The knowledge tree as readers get it, and the stored rows that it is built from."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from knowtree.shared.errors import NotFound
from knowtree.shared.text import clean, shorten, unwrap
from knowtree.shared.types import Node, Pair, Relation, Vectors

State = Literal["ready", "partial", "failed", "working"]


@dataclass(frozen=True)
class Document:
    id: str
    name: str
    title: str
    version: int
    status: State


@dataclass(frozen=True)
class Topic:
    id: str
    name: str


@dataclass(frozen=True)
class Source:
    document: str
    quote: str
    page: int | None


@dataclass(frozen=True)
class Wording:
    id: str
    question: str
    answer: str

    @property
    def node(self) -> Node:
        return Node(self.question, self.answer)


@dataclass(frozen=True)
class Card:
    id: str
    topic: str
    question: str
    answer: str
    sources: tuple[Source, ...]
    """Its own first, then those of the cards merged into it."""
    merged_from: tuple[Wording, ...]

    @property
    def wordings(self) -> tuple[Wording, ...]:
        return (Wording(self.id, self.question, self.answer), *self.merged_from)


@dataclass(frozen=True)
class Edge:
    a: str
    b: str
    kind: Literal["related", "conflict"]
    scope: Literal["document", "kb"]


@dataclass(frozen=True)
class Leaf:
    """A card as one document words it."""

    card: str
    wording: Wording


@dataclass(frozen=True)
class Branch:
    """A topic as one document names and fills it."""

    document: str
    topic: Topic
    leaves: tuple[Leaf, ...]


@dataclass(frozen=True)
class Tree:
    documents: tuple[Document, ...]
    topics: tuple[Topic, ...]
    cards: tuple[Card, ...]
    edges: tuple[Edge, ...]
    branches: tuple[Branch, ...]
    """Document → topic → card, in reading order. A merged card hangs under each of its documents."""


@dataclass(frozen=True)
class Shown:
    """A node of an active version."""

    key: str
    node: Node
    leader: int
    rank: int
    vector: Vectors | None
    """Loaded for topics only."""
    note: str = ""
    """It stays the same when a new version words the card anew."""


class EditKind(StrEnum):
    REWORD = "reword"
    HIDE = "hide"
    MOVE = "move"
    MERGE = "merge"
    SPLIT = "split"
    RENAME = "rename"
    ALIAS = "alias"
    STRIKE = "strike"


@dataclass(frozen=True)
class Noted:
    """A card's note, and what the card said when it was edited."""

    note: str
    node: Node


@dataclass(frozen=True)
class Amendment:
    """What an edit does to one card, to one pair, or to one document's topic."""

    kind: EditKind
    card: Noted | None = None
    other: Noted | None = None
    document: str | None = None
    topic: str | None = None
    question: str | None = None
    answer: str | None = None
    name: str | None = None
    """Of the topic that is moved to, or the new one."""


@dataclass(frozen=True)
class Occurrence:
    card: int
    topic: int
    source: Source


@dataclass(frozen=True)
class Snapshot:
    """Everything that the tree is built from, read in one transaction."""

    documents: tuple[Document, ...]
    nodes: dict[int, Shown]
    occurrences: tuple[Occurrence, ...]
    """By document, in reading order."""
    links: dict[Pair, Relation]
    """Every verdict other than `none`."""
    amendments: tuple[Amendment, ...] = ()


def find_card(cards: Iterable[Card], id: str) -> Card:
    """The id of a merged card gives the card that it was merged into."""
    for card in cards:
        if any(wording.id == id for wording in card.wordings):
            return card
    raise no_such_card(id)


def no_such_card(id: str) -> NotFound:
    return NotFound(f"no card has the id {shorten(unwrap(clean(id)), 64)}")


def cards_with(cards: Iterable[Card], texts: Iterable[str]) -> list[Card]:
    """Those whose wordings hold all of these, in any case."""
    wanted = [text.casefold() for text in texts]
    said = (
        (card, " ".join(f"{one.question} {one.answer}" for one in card.wordings).casefold()) for card in cards
    )
    return [card for card, text in said if all(one in text for one in wanted)]
