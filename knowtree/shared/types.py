"""The facts that pass from stage to stage. docs/concepts.md defines the words."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from knowtree.shared.text import BLANK, count_tokens, digest

Vectors = NDArray[np.float32]
Pair = tuple[int, int]
"""The ids of two nodes, the lower first."""


def pair(a: int, b: int) -> Pair:
    return (a, b) if a < b else (b, a)


class Kind(StrEnum):
    CARD = "card"
    TOPIC = "topic"


class Relation(StrEnum):
    SAME = "same"
    CONFLICT = "conflict"
    RELATED = "related"
    NONE = "none"


@dataclass(frozen=True)
class Problem:
    """Something that was repaired, dropped or left unread."""

    kind: str
    detail: str


UNREAD_PAGE = "unread page"
"""The kind of problem that leaves a document partial: a page, slide, sheet or chapter could not be read."""
TEXTLESS_PAGE = "page without text"
"""It was read, and holds only pictures."""

SentenceKind = Literal["prose", "item", "row", "formula", "code", "residue"]


@dataclass(frozen=True)
class Sentence:
    text: str
    """As it stands in the parsed Markdown, unwrapped."""
    kind: SentenceKind = "prose"
    headings: tuple[str, ...] = ()
    opens: bool = True
    """Whether it is the first of its paragraph, list item or table."""
    columns: tuple[str, ...] = ()
    """For a table's row, the table's header."""
    page: int | None = None

    @property
    def citable(self) -> bool:
        return self.kind not in ("code", "residue")


@dataclass(frozen=True)
class Draft:
    """A card as an extractor made it. Numbers are indexes into its chunk's sentences."""

    topic: str
    question: str
    answer: str
    cites: tuple[int, ...]
    builds_on: tuple[int, ...] = ()

    @property
    def node(self) -> "Node":
        return Node(self.question, self.answer)


@dataclass(frozen=True)
class Chunk:
    sentences: tuple[Sentence, ...]
    given: tuple[Draft, ...] = ()
    """The cards of an imported deck, which need no extractor."""

    @property
    def tokens(self) -> int:
        return sum(count_tokens(sentence.text) for sentence in self.sentences)

    def name(self, title: str) -> str:
        first = next((s for s in self.sentences if s.citable), self.sentences[0])
        return first.headings[-1] if first.headings else title


@dataclass(frozen=True)
class Outline:
    """What an extractor is told of the document around a chunk."""

    title: str
    contents: tuple[str, ...] = ()
    relations: tuple[str, ...] = ()
    """Its knowledge base's relation types, if they are not the usual ones."""


@dataclass(frozen=True)
class Passage:
    """What search ranks: a paragraph or so of a chunk."""

    first: int
    """The index of its first sentence."""
    context: str
    """Its title and headings, and a table's columns."""
    windows: tuple[str, ...]
    """Its text, in parts that have a vector each."""
    page: int | None = None
    names: tuple[str, ...] = ()
    subjects: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return "\n".join(self.windows)


RELATIONS = ("has_part", "conditioned_on", "located_in", "regulates", "references")
MAX_RELATIONS = 6
ALIAS = "alias"


@dataclass(frozen=True)
class Triple:
    """As an extractor made it. The relation is one of its knowledge base's types, or `ALIAS`."""

    subject: str
    relation: str
    object: str
    cite: int
    condition: str = ""
    is_value: bool = False
    """The relation names an attribute of the subject, and the object is its value."""


@dataclass(frozen=True)
class Extraction:
    drafts: tuple[Draft, ...] = ()
    problems: tuple[Problem, ...] = ()
    triples: tuple[Triple, ...] = ()


@dataclass(frozen=True)
class Node:
    """A card or a topic: whatever is embedded, judged and merged.

    A topic's `question` is its name, and its `answer` its first five questions, one to a line.
    """

    question: str
    answer: str
    kind: Kind = Kind.CARD

    @property
    def key(self) -> str:
        return digest(self.kind, self.question, self.answer)[:20]

    @property
    def is_cloze(self) -> bool:
        return self.kind is Kind.CARD and BLANK in self.question

    @property
    def statement(self) -> str:
        """Question and answer as one text, with a blank filled in."""
        if self.is_cloze:
            return self.question.replace(BLANK, self.answer, 1)
        return f"{self.question} {self.answer}"

    @property
    def embedded_text(self) -> str:
        return self.statement if self.kind is Kind.CARD else self.question


@dataclass(frozen=True)
class Mention:
    """Where a node occurs in a chunk. A topic has no quote."""

    node: Node
    topic: Node | None = None
    quote: str = ""
    page: int | None = None
    builds_on: tuple[Node, ...] = ()


@dataclass(frozen=True)
class Candidate:
    """Two nodes of one kind to be judged, and the cosine of their vectors."""

    a: Node
    b: Node
    similarity: float
