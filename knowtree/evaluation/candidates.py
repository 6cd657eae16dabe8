"""The candidates that serving would find for some documents, under any setup, without a store."""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from knowtree.knowledge.mentions import vectors_of
from knowtree.knowledge.neighbours import FURTHER, MIN_COSINE, MIN_COSINE_ELSEWHERE, NEAREST, chosen
from knowtree.knowledge.refd import key_terms, strongest
from knowtree.knowledge.terms import terms
from knowtree.models.embedder import Embedder
from knowtree.shared.batches import batches
from knowtree.shared.types import Candidate, Kind, Mention, Node, Pair, Vectors, pair
from knowtree.store.postings import PER_TERM
from knowtree.workers.refd import REFERENCES

Document = Sequence[Sequence[Mention]]
"""The mentions of each of its chunks."""


@dataclass(frozen=True)
class Setup:
    nearest: int = NEAREST
    min_cosine: float = MIN_COSINE
    references: int = REFERENCES
    builds_on: bool = True
    translations: bool = True
    min_cosine_elsewhere: float = MIN_COSINE_ELSEWHERE


class Pool:
    """Documents are admitted in the order given. Each looks among its own nodes and the earlier ones."""

    def __init__(self, documents: Sequence[Document], embedder: Embedder) -> None:
        self.vectors: dict[Node, Vectors] = {}
        self._ends: list[int] = []
        for document in documents:
            for found in document:
                self.vectors |= vectors_of(found, self.vectors, embedder.embed)
            self._ends.append(len(self.vectors))
        self._documents, self._nodes = documents, list(self.vectors)
        self._ids = {node: id for id, node in enumerate(self._nodes)}

    def candidate(self, a: Node, b: Node) -> Candidate:
        return Candidate(a, b, float(self.vectors[a] @ self.vectors[b]))

    def candidates(self, setup: Setup) -> Iterator[tuple[int, Candidate]]:
        """Each pair once, with the index of the document that brought it."""
        asked_by, used_by = (defaultdict[str, deque[int]](lambda: deque(maxlen=PER_TERM)) for _ in range(2))
        matrix = np.array(list(self.vectors.values()))
        for n, (start, end) in enumerate(zip([0, *self._ends], self._ends, strict=False)):
            found = [mention for chunk in self._documents[n] for mention in chunk]
            cards = list(dict.fromkeys(one.node for one in found if one.node.kind is Kind.CARD))
            keys = {self._ids[card]: own for card, own in zip(cards, key_terms(cards), strict=True)}
            keys = {id: own for id, own in keys.items() if id >= start}
            for id, own in keys.items():
                for postings, listed in ((asked_by, own), (used_by, terms(self._nodes[id].answer))):
                    for term in listed:
                        postings[term].append(id)
            own_cards = {self._ids[card] for card in cards}
            pairs = {
                (a, b)
                for a, b in self._referred(keys, asked_by, used_by, setup)
                if {a, b} <= own_cards or matrix[a] @ matrix[b] >= setup.min_cosine_elsewhere
            }
            pairs.update(self._nearest(matrix[:end], start, setup))
            if setup.builds_on:
                pairs |= {
                    pair(self._ids[one.node], self._ids[other])
                    for one in found
                    for other in one.builds_on
                    if self._ids[one.node] >= start
                }
            yield from ((n, self.candidate(self._nodes[a], self._nodes[b])) for a, b in sorted(pairs))

    def _nearest(self, matrix: Vectors, start: int, setup: Setup) -> Iterator[Pair]:
        is_card = np.array([node.kind is Kind.CARD for node in self._nodes[: len(matrix)]])
        for ids in batches(range(start, len(matrix)) if setup.nearest else (), 256):
            cosines = np.where(is_card[ids, None] == is_card, matrix[ids] @ matrix.T, -1)
            cosines[range(len(ids)), ids] = -1
            for id, row in zip(ids, cosines, strict=True):
                close = np.flatnonzero(row >= setup.min_cosine)
                closest = close[np.argsort(-row[close])][
                    : setup.nearest + FURTHER * setup.translations
                ].tolist()
                hits = [(n, self._nodes[n].question) for n in closest]
                yield from (pair(id, n) for n in chosen(self._nodes[id].question, hits, setup.nearest))

    def _referred(
        self,
        keys: Mapping[int, set[str]],
        asked_by: Mapping[str, Sequence[int]],
        used_by: Mapping[str, Sequence[int]],
        setup: Setup,
    ) -> Iterator[Pair]:
        for id, own in keys.items():
            used = terms(self._nodes[id].answer)
            yield from (
                pair(id, other) for other in strongest(id, own, used, asked_by, used_by, setup.references)
            )
