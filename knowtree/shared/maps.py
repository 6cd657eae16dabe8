"""The tree in the few bytes that the mind map draws it from. Cards go by their index, and have no quotes."""

from dataclasses import dataclass

from knowtree.shared.tree import State


@dataclass(frozen=True)
class MapTopic:
    id: str
    name: str
    leaves: list[tuple[int, int]]
    """A card, and the one of its wordings that this document has."""


@dataclass(frozen=True)
class MapDocument:
    id: str
    name: str
    title: str
    status: State
    topics: list[MapTopic]


@dataclass(frozen=True)
class Map:
    title: str
    documents: list[MapDocument]
    cards: list[list[tuple[str, str, str]]]
    """Each card's wordings, its own first: an id, a question and an answer."""
    related: list[tuple[int, int]]
    conflicts: list[tuple[int, int]]
