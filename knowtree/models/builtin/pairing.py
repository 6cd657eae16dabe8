"""The trained part of the built-in judge: how likely two cards are to be the same, related or neither."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from knowtree.knowledge.guards import across_languages, english_first
from knowtree.knowledge.quantities import quantities
from knowtree.knowledge.terms import terms
from knowtree.models.builtin import alignment, weights
from knowtree.models.builtin.picker import kind_of
from knowtree.models.builtin.wording import wording
from knowtree.models.builtin.words import commonness, rarity
from knowtree.models.embedder import Embedder
from knowtree.shared.text import count_words, has_han
from knowtree.shared.types import Candidate, Node, Vectors

COMMON, PER_SIDE = 10, alignment.PER_SIDE + 2
FEATURES = COMMON + 2 * PER_SIDE


@dataclass(frozen=True)
class Odds:
    """Probabilities. The last two are known only across languages."""

    related: float
    question: float
    answer: float

    @property
    def translation(self) -> float:
        return self.question * self.answer**2


class Pairing:
    def __init__(self, encoder: Embedder, folder: Path) -> None:
        self._aligner, self._folder = alignment.Aligner(encoder), folder

    def odds(self, candidates: Sequence[Candidate]) -> list[Odds]:
        if not candidates:
            return []
        import torch

        return [
            Odds(*row)
            for row in self._network(torch.from_numpy(self.features(candidates))).sigmoid().tolist()
        ]

    def features(self, candidates: Sequence[Candidate]) -> Vectors:
        """The same in both orders. Within a language words are compared by spelling, at no cost."""
        pairs = [english_first(one.a, one.b) for one in candidates]
        rows = np.zeros((len(pairs), FEATURES), dtype=np.float32)
        for row, one, (a, b) in zip(rows, candidates, pairs, strict=True):
            row[:COMMON] = [one.similarity, *_by_spelling(a, b)]
        mixed = [n for n, pair in enumerate(pairs) if across_languages(*pair)]
        for n, aligned in zip(mixed, self._aligner.features([pairs[n] for n in mixed]), strict=True):
            a, b = pairs[n]
            kinds, figures = (
                [kind_of(card.question) for card in (a, b)],
                [bool(quantities(card.answer)) for card in (a, b)],
            )
            of_questions = [
                *aligned[: alignment.PER_SIDE],
                kinds[0] is kinds[1],
                all(kinds) and kinds[0] is not kinds[1],
            ]
            rows[n, COMMON:] = [
                *of_questions,
                *aligned[alignment.PER_SIDE :],
                all(figures),
                figures[0] != figures[1],
            ]
        return rows

    @cached_property
    def _network(self) -> Any:
        from knowtree.models.builtin.networks import PairNetwork

        return weights.load(PairNetwork(COMMON, PER_SIDE), self._folder)


def explains(a: Node, b: Node) -> bool:
    """Whether the first card's answer is a specific term that the second card uses."""
    term = re.sub(r"[(（].*", "", a.answer)
    if count_words(term) > 5 or not terms(term) or not terms(term) <= terms(b.statement):
        return False
    words = wording(term).content
    return len(words) > 1 or any(commonness(word) < 4 for word in words.values())


def _by_spelling(a: Node, b: Node) -> list[float]:
    ours, theirs = (wording(card.statement).content for card in (a, b))
    weight = {stem: rarity(word) for stem, word in (ours | theirs).items()}
    shared = [weight[stem] for stem in ours.keys() & theirs.keys()]
    shares = sorted(sum(shared) / (sum(weight[stem] for stem in own) or 1) for own in (ours, theirs))
    figures = [{quantity.written for quantity in quantities(card.statement)} for card in (a, b)]
    return [
        across_languages(a, b),
        has_han(a.question),
        *shares,
        min(sum(shared), 25) / 10,
        max(shared, default=0) / 5,
        explains(a, b) or explains(b, a),
        bool(figures[0] & figures[1]),
        bool(figures[0] ^ figures[1]),
    ]
