"""The knowledge tree as readers get it, and the stored rows that it is built from."""

from dataclasses import dataclass
from typing import Literal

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


@dataclass(frozen=True)
class Card:
    id: str
    topic: str
    question: str
    answer: str
    sources: tuple[Source, ...]
    """Its own first, then those of the cards merged into it."""
    merged_from: tuple[Wording, ...]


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
