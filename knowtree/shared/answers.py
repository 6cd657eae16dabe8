"""What search and ask give back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from knowtree.shared.errors import UsageError
from knowtree.shared.text import clean, unwrap
from knowtree.shared.tree import Wording
from knowtree.shared.types import Sentence

MAX_QUERY = 2000  # characters
RESULTS, MAX_RESULTS = 10, 100


@dataclass(frozen=True)
class Query:
    """A search or a question. By default it is put to the shown version of every document."""

    text: str
    document: str | None = None
    version: int | None = None

    def __post_init__(self) -> None:
        if len(self.text) > MAX_QUERY or not self.cleaned:
            raise UsageError(f"a query or a question needs 1 to {MAX_QUERY:,} characters")

    @property
    def cleaned(self) -> str:
        return unwrap(clean(self.text))


@dataclass(frozen=True)
class Hit:
    document: str
    name: str
    text: str
    page: int | None
    score: float
    version: int
    heading: str
    via: str | None = None
    """The name by which a result before it led here."""
    card: Wording | None = None
    """One made from this passage that matches the query."""


@dataclass(frozen=True)
class Results:
    query: str
    results: tuple[Hit, ...]


@dataclass(frozen=True)
class Citation:
    document: str
    name: str
    version: int
    quote: str
    """A sentence or a table's row, as it stands in the parsed text."""
    page: int | None


@dataclass(frozen=True, eq=False)
class Evidence:
    """A sentence that may help to answer."""

    citation: Citation
    place: tuple[str, int]
    """Its chunk, and its index there."""
    text: str
    """As a reader sees it. A row's cells have their columns' names."""
    sentence: Sentence
    title: str
    lead: int | None
    """The index of the sentence that opens its list, or of the question that it replies to."""
    passage: int
    chance: float
    """That its passage is needed."""

    @property
    def heading(self) -> str:
        return " > ".join([self.title, *self.sentence.headings[-2:]])


@dataclass(frozen=True)
class Fact:
    """A triple, where it was found."""

    id: str
    subject: str
    relation: str
    object: str
    condition: str
    is_value: bool
    source: Citation


Part = Literal["planner", "retriever", "verifier", "synthesizer"]


@dataclass(frozen=True)
class Step:
    stage: Part
    detail: str
    """What it did, as a sentence."""
    seconds: float
    tokens: int = 0
    queries: tuple[str, ...] = ()


OnStep = Callable[[Step], None]


@dataclass(frozen=True)
class Feedback:
    """What the asker thought of an answer."""

    helpful: bool
    correction: str | None = None


@dataclass(frozen=True)
class Answer:
    question: str
    status: Literal["answered", "evidence_only", "unknown"]
    answer: str | None
    citations: tuple[Citation, ...]
    steps: tuple[Step, ...]
    reason: str | None = None
    """Why there is no answer."""
    conflicts: tuple[tuple[int, int], ...] = ()
    """The indexes of citations that contradict each other."""
    facts: tuple[Fact, ...] = ()
    """The triples that the citations state."""
    understood_as: str | None = None
    """A follow-up question, made to stand alone."""
    feedback: Feedback | None = None
