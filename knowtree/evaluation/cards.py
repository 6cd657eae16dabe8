"""The quality of cards, topics and edges, for each document and then averaged."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from knowtree.evaluation.material import Material, Shown
from knowtree.evaluation.references import References
from knowtree.evaluation.results import Scores, Section, averaged, shares
from knowtree.evaluation.reviewers import Reviewer
from knowtree.knowledge.terms import terms
from knowtree.knowledge.topics import SMALL
from knowtree.models.embedder import Embedder
from knowtree.shared.types import Chunk, Draft, Node, Outline, Vectors

T = TypeVar("T")

FIRST_LOOK, SECOND_LOOK = 6, 16  # cards that a reviewer is shown


@dataclass(frozen=True)
class Grader:
    reviewer: Reviewer
    embedder: Embedder

    def cards(
        self, outline: Outline, chunks: Sequence[tuple[Chunk, Sequence[Draft]]], references: Sequence[Node]
    ) -> Scores:
        cards = list(dict.fromkeys(draft.node for _, drafts in chunks for draft in drafts))
        graded = self.reviewer.each(lambda one: self.reviewer.grades(outline, *one), chunks)
        grades = [grade for some in graded for grade in some]
        covered = self.covered(references, cards)
        flags = {
            "recall": [second for _, second in covered],
            "recall, first review": [first for first, _ in covered],
            "precision": [grade.supported for grade in grades],
            "self-contained": [grade.standalone for grade in grades],
        }
        return shares(flags) | {"cards": len(cards)}

    def covered(self, references: Sequence[Node], cards: Sequence[Node]) -> list[tuple[bool, bool]]:
        """By the first review, and by the second, which sees more cards and lets several share a point."""
        if not references or not cards:
            return [(False, False)] * len(references)
        shelf = _Shelf(cards, self)

        def review(reference: Node) -> tuple[bool, bool]:
            first = self.reviewer.covers(reference, shelf.nearest(reference, FIRST_LOOK), together=False)
            wider = shelf.nearest(reference, SECOND_LOOK)
            return first, first or self.reviewer.covers(reference, wider, together=True)

        return self.reviewer.each(review, references)

    def covering(self, reference: Node, cards: Sequence[Node]) -> list[Node]:
        """Those that each teach its whole point."""
        nearest = _Shelf(cards, self).nearest(reference, FIRST_LOOK) if cards else []
        return [card for card in nearest if self.reviewer.covers(reference, [card], together=False)]

    def topics(self, document: Material) -> Scores:
        topics = [
            (branch.topic.name, [Node(leaf.wording.question, leaf.wording.answer) for leaf in branch.leaves])
            for branch in document.branches
        ]
        fits = self.reviewer.each(lambda topic: self.reviewer.fits(*topic), topics)
        small = [len(cards) <= SMALL for _, cards in topics]
        return shares({"topic fit": [flag for flags in fits for flag in flags or ()], "small topics": small})

    def links(self, pairs: Sequence[tuple[Node, Node]], *, linked: bool) -> list[tuple[bool, bool]]:
        """Whether each pair is rightly linked, or rightly not: at first, and with the misses re-checked."""

        def review(pair: tuple[Node, Node]) -> tuple[bool, bool] | None:
            first = self.reviewer.related(*pair, again=False)
            if first is None:
                return None
            return first is linked, first is linked or self.reviewer.related(*pair, again=True) is linked

        return list(filter(None, self.reviewer.each(review, pairs)))


class _Shelf:
    """A reviewer that only counts words has no use for cards that are near in meaning alone."""

    def __init__(self, cards: Sequence[Node], grader: Grader) -> None:
        self._cards, self._embedder = cards, grader.embedder if grader.reviewer.reads else None
        self._terms = [terms(card.statement) for card in cards]
        if self._embedder:
            self._vectors = np.array(self._embedder.remember([card.statement for card in cards]))

    def nearest(self, to: Node, most: int) -> list[Node]:
        """So many by words, and so many by meaning."""
        wanted = terms(to.statement)
        distances = [np.array([-len(wanted & own) for own in self._terms])]
        if self._embedder:
            distances.append(-self._vectors @ self._embedder.remember([to.statement])[0])
        orders = (np.argsort(each, kind="stable")[:most] for each in distances)
        return list(dict.fromkeys(self._cards[n] for order in orders for n in order))


class _Pairs:
    """Each document's edges, and each of its cards with the nearest one that it is not linked to."""

    def __init__(self, shown: Shown, embedder: Embedder, most: int) -> None:
        self._shown, self._embedder, self._most = shown, embedder, most
        self._ids = [card.id for card in shown.tree.cards]
        self._linked: dict[str, set[str]] = {id: set() for id in self._ids}
        for edge in shown.tree.edges:
            self._linked[edge.a].add(edge.b)
            self._linked[edge.b].add(edge.a)

    def edges(self, document: Material) -> list[tuple[Node, Node]]:
        pairs = {(min(a, b), max(a, b)) for a in self._own(document) for b in self._linked[a]}
        return [(self._shown.wordings[a], self._shown.wordings[b]) for a, b in self._sample(sorted(pairs))]

    def unlinked(self, document: Material) -> list[tuple[Node, Node]]:
        pairs = set()
        for a in self._sample(self._own(document)):
            nearest = (self._ids[n] for n in np.argsort(-self._matrix @ self._matrix[self._ids.index(a)]))
            if b := next((id for id in nearest if id != a and id not in self._linked[a]), None):
                pairs.add((min(a, b), max(a, b)))
        return [(self._shown.wordings[a], self._shown.wordings[b]) for a, b in sorted(pairs)]

    @cached_property
    def _matrix(self) -> Vectors:
        return self._embedder.embed([self._shown.wordings[id].statement for id in self._ids])

    def _own(self, document: Material) -> list[str]:
        return [leaf.card for branch in document.branches for leaf in branch.leaves]

    def _sample(self, items: Sequence[T]) -> list[T]:
        return random.Random(0).sample(items, min(self._most, len(items)))


def evaluate(
    documents: Sequence[Material], references: References, grader: Grader, sample: int = 50
) -> Section:
    """`sample` is how many edges of each document are reviewed, and how many unlinked pairs."""
    pairs = _Pairs(documents[0].shown, grader.embedder, sample)
    scores: dict[str, Scores] = {}
    for document in documents:
        trace = document.trace
        found = grader.cards(trace.outline, document.chunks, references.get(trace.id, ()))
        found |= grader.topics(document)
        if grader.reviewer.reads:
            for name, linked in (("edges", True), ("unlinked", False)):
                listed = pairs.edges(document) if linked else pairs.unlinked(document)
                reviews = grader.links(listed, linked=linked)
                found |= shares(
                    {name: [r[1] for r in reviews], f"{name}, first review": [r[0] for r in reviews]}
                )
        scores[trace.name] = found
    note = f"Means over {len(scores)} documents, reviewed by {grader.reviewer.name}."
    if not grader.reviewer.reads:
        note += " Topic fit and edges need a chat model as the reviewer."
    return Section("Cards", note, {"all": averaged(scores.values())}, scores)
