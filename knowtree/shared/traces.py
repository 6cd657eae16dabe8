"""What each stage made of one document."""

from dataclasses import dataclass

from knowtree.shared.types import Chunk, Extraction, Node, Outline, Problem, Relation


@dataclass(frozen=True)
class ChunkTrace:
    chunk: Chunk
    extraction: Extraction | None
    """None until it has been extracted."""
    replies: tuple[str, ...] = ()
    """Those of a chat model, as it gave them."""


@dataclass(frozen=True)
class Judged:
    a: Node
    b: Node
    relation: Relation | None
    """None for a candidate that has no verdict yet."""
    judge: str = ""


@dataclass(frozen=True)
class DocumentTrace:
    """Of the version that is shown, or else of the one that is on its way."""

    id: str
    name: str
    format: str
    extractor: str
    """Empty if it is only searched."""
    text: str
    """The parsed Markdown."""
    outline: Outline
    problems: tuple[Problem, ...]
    """Of parsing. Those of extraction are with their chunk."""
    failures: tuple[tuple[str, str], ...]
    """The stage and the error of each job that failed for good."""
    chunks: tuple[ChunkTrace, ...]
    pairs: tuple[Judged, ...]
    """Every candidate and verdict that one of its cards or topics is party to."""
    corrections: tuple[Judged, ...]
    """Pairs of its cards that a user merged (`same`) or split (`related`), the latest last."""
