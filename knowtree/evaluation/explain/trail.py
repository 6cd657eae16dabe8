"""One document at each stage, and where in it a text can be found."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from knowtree.documents import raw, sentences
from knowtree.evaluation.material import Material
from knowtree.evaluation.reviewers import holds
from knowtree.knowledge.guards import has_negation
from knowtree.knowledge.terms import terms
from knowtree.library.knowledge_base import KnowledgeBase
from knowtree.shared.errors import BadDocument
from knowtree.shared.languages import detect
from knowtree.shared.markup import plain
from knowtree.shared.text import SENTENCE_END, VERBATIM, WORD, unwrap
from knowtree.shared.types import Chunk, Node, Sentence

WIDEST = 3  # sentences that may state one fact between them
NEAR_A_CUT = 2  # sentences


@dataclass(frozen=True)
class Place:
    chunk: int
    index: int
    sentence: Sentence


@dataclass(frozen=True)
class Found:
    """Some neighbouring pieces of a text that state a fact."""

    first: int
    end: int
    match: float
    """The share of the fact's terms that they have. One that only a neighbour has counts half."""


class Trail:
    def __init__(self, kb: KnowledgeBase, document: Material) -> None:
        self._kb, self.document, self.trace = kb, document, document.trace
        self.places = [
            Place(n, index, sentence)
            for n, one in enumerate(self.trace.chunks)
            for index, sentence in enumerate(one.chunk.sentences)
        ]

    @cached_property
    def source(self) -> list[str]:
        """The file's sentences, as a naive reader finds them. A scan has none."""
        try:
            return _sentences(raw.text(self._kb.source(self.trace.id), self.trace.format))
        except BadDocument:
            return []

    @cached_property
    def parsed(self) -> list[str]:
        return _sentences(self.trace.text)

    @cached_property
    def chunked(self) -> list[str]:
        return [" ".join([*place.sentence.columns, plain(place.sentence.text)]) for place in self.places]

    def joined(self, places: Sequence[Place]) -> Chunk | None:
        """The chunks on both sides of a cut, as one, if these sentences lie across it or beside it."""
        chunks, (first, last) = [one.chunk for one in self.trace.chunks], (places[0], places[-1])
        if first.chunk != last.chunk:
            start = first.chunk
        elif first.chunk and first.index < NEAR_A_CUT:
            start = first.chunk - 1
        elif last.chunk + 1 < len(chunks) and last.index >= len(chunks[last.chunk].sentences) - NEAR_A_CUT:
            start = last.chunk
        else:
            return None
        return Chunk(chunks[start].sentences + chunks[start + 1].sentences)

    def closest(self, text: str) -> list[str]:
        """The file's sentences that are most like it."""
        wanted, own = terms(text), list(map(terms, self.source))
        best = max(range(len(own)), key=lambda n: len(wanted & own[n]) / (len(wanted | own[n]) or 1))
        return self.source[max(0, best - 1) : best + 2]

    def differs(self, quote: str) -> bool:
        """Whether the file has other words, figures or negation there. Formulas cannot be compared."""
        text = VERBATIM.sub(" ", quote)
        there = " ".join(self.closest(text))
        if len(terms(text) & terms(there)) < len(terms(text)) / 2:  # a table's row, or a scanned page
            return False
        digits = set(re.findall(r"\d+", text)) - set(re.findall(r"\d+", there))
        squeezed = re.sub(r"[\W_]", "", there).casefold()
        words = {word for word in WORD.findall(text.casefold()) if word.isalpha() and word not in squeezed}
        return bool(digits or words) or (has_negation(text) and not has_negation(there))

    def cards_of(self, places: Sequence[Place]) -> list[Node]:
        extractions = ((place, self.trace.chunks[place.chunk].extraction) for place in places)
        found = (d.node for place, made in extractions if made for d in made.drafts if place.index in d.cites)
        return list(dict.fromkeys(found))

    def is_cut(self, places: Sequence[Place]) -> bool:
        """Whether one of them is half a sentence, whose other half is in another chunk."""
        return any(
            (a in places or b in places) and not b.sentence.opens and not SENTENCE_END.search(a.sentence.text)
            for a, b in self.cuts()
            if b.sentence.kind in ("prose", "item")
        )

    def cuts(self) -> Iterator[tuple[Place, Place]]:
        return ((a, b) for a, b in pairwise(self.places) if a.chunk != b.chunk)


def locate(fact: Node, pieces: Sequence[str], title: str = "") -> Found | None:
    """The piece that holds the answer, where it and its neighbours have most of what is asked.

    Only if no one piece holds the answer may several. The title goes without saying.
    """
    wanted = terms(fact.statement) - terms(title) or terms(fact.statement)
    own, answer = [wanted & terms(piece) for piece in pieces], terms(fact.answer)
    for width in range(1, WIDEST + 1):
        found = []
        for first in range(len(pieces) - width + 1):
            end = first + width
            inside, around = (set[str]().union(*own[max(0, first - n) : end + n]) for n in (0, 1))
            on_it = len(around - answer) >= len(wanted - answer) / 3
            if on_it and holds(" ".join([title, *pieces[first:end]]), fact.answer):
                found.append(Found(first, end, (len(inside) + len(around)) / (2 * len(wanted) or 1)))
        if found:
            return max(found, key=lambda one: one.match)
    return None


def lost(fact: Node, before: Sequence[str], after: Sequence[str], title: str) -> list[str]:
    """What states the fact best before a stage, if nothing after it is that text or states it as well."""
    was, now = (locate(fact, pieces, title) for pieces in (before, after))
    if was is None:
        return []
    said = before[was.first : was.end]
    if now is None:
        return list(said)
    there = terms(" ".join(after[max(0, now.first - 1) : now.end + 1]))
    kept = len(terms(" ".join(said)) - there) <= len(terms(" ".join(said))) / 3
    return [] if kept or now.match >= was.match else list(said)


def _sentences(text: str) -> list[str]:
    language = detect(text[:20_000])
    blocks = (unwrap(block) for block in text.replace("\r\n", "\n").split("\n\n"))
    return [
        plain(block[start:end])
        for block in blocks
        if block
        for start, end in sentences.spans(block, language)
    ]
