"""Three ways from a query to passages: its words, its meaning, and the entities that it names."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from knowtree.knowledge.index import Masked, Rows
from knowtree.knowledge.keywords import (
    TOKEN,
    Field,
    hashed,
    is_function_word,
    normal,
    runs,
    weighted_keywords,
)
from knowtree.models.builtin.passages import hashes_of
from knowtree.shared.types import Node, Vectors
from knowtree.store.catalogue import View

Scores = NDArray[np.float32]

RRF_K = 60
BY_TEXT, BY_VECTOR, BY_NAME = 40, 20, 20
MAX_KEYWORDS = 48


class Channel(StrEnum):
    TEXT = "text"
    VECTORS = "vectors"
    GRAPH = "graph"


def best(scores: Scores, count: int) -> Rows:
    """The rows with the highest scores above zero, in order."""
    rows = np.flatnonzero(scores > 0)
    if len(rows) > count:
        rows = rows[np.argpartition(-scores[rows], count)[:count]]
    return rows[np.lexsort((rows, -scores[rows]))]


def fused(size: int, *rankings: Sequence[int] | Rows) -> Scores:
    """Reciprocal rank fusion."""
    scores = np.zeros(size, np.float32)
    for rows in rankings:
        scores[np.asarray(rows, np.int64)] += 1 / (RRF_K + 1 + np.arange(len(rows)))
    return scores


class Words:
    """BM25, kept keyword by keyword, so that what one passage lacks can be looked for in another."""

    def __init__(self, view: View, query: str) -> None:
        index = view.passages
        wanted = {
            hashed(Field.KEYWORD, word): (word, weight) for word, weight in weighted_keywords(query).items()
        }
        found = index.find(list(wanted))
        weights = {
            key: weight * index.rarity(len(found[key][0]) if key in found else 0)
            for key, (_, weight) in wanted.items()
        }
        kept = sorted(found, key=weights.__getitem__, reverse=True)[:MAX_KEYWORDS]
        total = sum(weights[key] for key in kept) or 1.0
        self.shares = {wanted[key][0]: weights[key] / total for key in kept}
        """Of the keywords that some passage has. They add up to one."""
        self.weights = np.array(list(self.shares.values()), np.float32)
        self.matrix = np.zeros((len(kept), len(view.ids)), np.float32)
        for line, key in zip(self.matrix, kept, strict=True):
            line[found[key][0]] = index.saturated(*found[key])
        self.scores: Scores = self.weights @ self.matrix
        self.cards = _card_scores(view, {key: weight / total for key, weight in weights.items()})
        _raise_to_cards(self.scores, view, self.cards)


def _card_scores(view: View, weights: dict[int, float]) -> Scores:
    scores = np.zeros(len(view.card_ids), np.float32)
    for key, (rows, counts) in view.cards.find(list(weights)).items():
        scores[rows] += weights[key] * np.minimum(view.cards.saturated(rows, counts), 1)
    for id, wording in view.reworded.items():
        own = hashes_of(Node(wording.question, wording.answer).statement)
        scores[(view.card_ids == id) & view.cards.visible] = sum(weights[key] for key in weights.keys() & own)
    return scores


def _raise_to_cards(scores: Scores, view: View, cards: Scores) -> None:
    """A passage matches as well as the best of its cards does."""
    rows = best(cards, BY_TEXT)
    np.maximum.at(scores, view.pointed_at[rows], cards[rows])


class Meaning:
    def __init__(self, view: View, vector: Vectors) -> None:
        self.scores, self.cards = view.passages.cosines(vector), view.cards.cosines(vector)
        _raise_to_cards(self.scores, view, self.cards)


@dataclass(frozen=True)
class Naming:
    """A run of a text's tokens that some passages have as a name."""

    start: int
    end: int
    rows: Rows
    is_whole: bool
    """No longer such run holds it."""


class Tokens:
    def __init__(self, text: str) -> None:
        self.text = text
        self.matches = list(TOKEN.finditer(text))
        self.written = [match[0] for match in self.matches]
        self.normal = list(map(normal, self.written))
        self._starts = [
            n for n, word in enumerate(self.written) if word[0].isupper() or not is_function_word(word)
        ]

    def hashes(self, field: Field) -> list[tuple[int, int, int]]:
        return list(runs(field, self.normal, self._starts))

    def namings(self, index: Masked, field: Field) -> list[Naming]:
        hashes = self.hashes(field)
        found = index.find([key for key, _, _ in hashes])
        spans = [
            (start, end, found[key][0])
            for key, start, end in hashes
            if key in found and not all(map(is_function_word, self.written[start:end]))
        ]
        namings, reach = [], 0
        for start, end, rows in sorted(spans, key=lambda span: (span[0], -span[1])):
            namings.append(Naming(start, end, rows, end > reach))
            reach = max(reach, end)
        return namings

    def spelling(self, naming: Naming) -> str:
        return self.text[self.matches[naming.start].start() : self.matches[naming.end - 1].end()]

    def looks_proper(self, naming: Naming) -> bool:
        """It has a capital, or is long enough to be a name in a script that has none."""
        first = self.written[naming.start][0]
        return first.isupper() or (not first.islower() and naming.end - naming.start > 2)


class Named:
    """How much of a query is the name of what each passage is about, or a name that it mentions."""

    def __init__(self, view: View, query: Tokens, words: Words) -> None:
        index = view.passages
        self.subject, self.whole, self.mention, self.overlap = np.zeros((4, len(view.ids)), np.float32)
        self.namings = query.namings(index, Field.SUBJECT)

        def share(naming: Naming) -> float:
            return sum(words.shares.get(word, 0) for word in set(query.normal[naming.start : naming.end]))

        for naming in self.namings:
            self.subject[naming.rows] = np.maximum(self.subject[naming.rows], share(naming))
            if naming.is_whole:
                sure = (1 if query.looks_proper(naming) else 0.4) / np.sqrt(len(naming.rows))
                self.whole[naming.rows] = np.maximum(self.whole[naming.rows], sure)
        for naming in query.namings(index, Field.NAME):
            self.mention[naming.rows] += share(naming) * naming.is_whole
        for rows, sizes in index.find([hashed(Field.SUBJECT_WORD, word) for word in query.normal]).values():
            self.overlap[rows] += 1 / sizes
