"""Three ways from a query to passages: its words, its meaning, and the entities that it names."""

from collections.abc import Container, Sequence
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


def weighted(weights: Scores, lines: Scores) -> Scores:
    """Their sum, on one thread."""
    total: Scores = np.einsum("i,ij->j", weights, lines)
    return total


def fused(size: int, *rankings: Sequence[int] | Rows) -> Scores:
    """Reciprocal rank fusion."""
    scores = np.zeros(size, np.float32)
    for rows in rankings:
        scores[np.asarray(rows, np.int64)] += 1 / (RRF_K + 1 + np.arange(len(rows)))
    return scores


class Words:
    """BM25, kept keyword by keyword, so that what one passage lacks can be looked for in another.

    A card's words count as its passage's too.
    """

    def __init__(self, view: View, query: str) -> None:
        index, wanted = view.passages, weighted_keywords(query)
        spelt = {hashed(Field.KEYWORD, word): word for word in wanted}
        found, on_cards = index.find(list(spelt)), _cards_with(view, list(spelt))
        weights = {
            key: wanted[word] * index.rarity(len(found[key][0]) if key in found else 1)
            for key, word in spelt.items()
            if key in found or key in on_cards
        }
        kept = sorted(weights, key=weights.__getitem__, reverse=True)[:MAX_KEYWORDS]
        total = sum(weights[key] for key in kept)
        self.shares = {spelt[key]: weights[key] / total for key in kept}
        """Of the keywords that some passage has. They add up to one."""
        self.weights = np.array(list(self.shares.values()), np.float32)
        self.matrix = np.zeros((len(kept), len(view.ids)), np.float32)
        self.cards = np.zeros(len(view.card_ids), np.float32)
        for line, key, weight in zip(self.matrix, kept, self.weights, strict=True):
            if key in on_cards:
                self.cards[on_cards[key]] += weight
                line[view.pointed_at[on_cards[key]]] = 1
            if key in found:
                line[found[key][0]] = index.saturated(*found[key])
        self.scores: Scores = weighted(self.weights, self.matrix)


def _cards_with(view: View, keys: Sequence[int]) -> dict[int, Rows]:
    found = {key: rows for key, (rows, _) in view.cards.find(keys).items()}
    for id, wording in view.reworded.items():
        for key in hashes_of(Node(wording.question, wording.answer).statement).keys() & keys:
            if len(rows := np.flatnonzero((view.card_ids == id) & view.cards.visible)):
                found[key] = np.union1d(found.get(key, rows), rows)
    return found


class Meaning:
    def __init__(self, view: View, vector: Vectors) -> None:
        self.scores, self.cards = view.passages.cosines(vector), view.cards.cosines(vector)
        rows = best(self.cards, BY_VECTOR)  # a passage is as near as the nearest of its cards
        np.maximum.at(self.scores, view.pointed_at[rows], self.cards[rows])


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

    def hashes(self, field: Field, firsts: Container[str] | None = None) -> list[tuple[int, int, int]]:
        """Of every run that could be a name, or only of those that begin with one of `firsts`."""
        starts = [n for n in self._starts if firsts is None or self.normal[n] in firsts]
        return list(runs(field, self.normal, starts))

    def namings(self, index: Masked, field: Field, firsts: Container[str] | None = None) -> list[Naming]:
        hashes = self.hashes(field, firsts)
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
