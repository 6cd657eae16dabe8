"""The graph as readers get it."""

from dataclasses import dataclass

from knowtree.shared.answers import Fact


@dataclass(frozen=True)
class Appearance:
    """A document in which an entity is named."""

    document: str
    name: str
    version: int
    page: int | None
    """The first."""


@dataclass(frozen=True)
class Entity:
    id: str
    name: str
    aliases: tuple[str, ...]
    values: tuple[Fact, ...]
    appearances: tuple[Appearance, ...]


@dataclass(frozen=True)
class Arc:
    """A triple between two entities, given by their ids."""

    subject: str
    object: str
    fact: Fact


@dataclass(frozen=True)
class EntityGraph:
    entities: tuple[Entity, ...]
    arcs: tuple[Arc, ...]
