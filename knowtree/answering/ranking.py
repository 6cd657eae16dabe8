"""Choose passages one by one, each for what it adds to those before it and for how they lead to it.

A small network weighs the signals. None of them is a word, so it knows nothing of how questions are put.
`python -m benchmarks.fit_ranker` fits it, and docs/performance.md says to what.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import ArrayLike

from knowtree.answering.channels import (
    BY_NAME,
    BY_TEXT,
    BY_VECTOR,
    RRF_K,
    Meaning,
    Named,
    Scores,
    Words,
    best,
    fused,
    weighted,
)
from knowtree.answering.hops import Hops, Link
from knowtree.knowledge.index import Masked, Rows

HOPS = 4  # passages that are followed; the rest are ranked by what those gave
_LEADS = np.array(
    [1, 0.4, 1, 0.5, 0.5, 0.5, 0.3, 0.5, 0.2], np.float32
)  # of each `Link`, to gather candidates

FUSED, ADDED = 5, 12  # the signals that benchmarks rank by alone: fusion's score, and keywords not yet found

Scorer = Callable[[Scores], Scores]
"""From a row of signals for each candidate, how likely each is to be needed."""


@cache
def fitted() -> Scorer:
    stored = json.loads(files(__package__).joinpath("ranker.json").read_bytes())
    return network(*(np.array(part, np.float32) for part in stored["layers"]))


def network(hidden: Scores, bias: Scores, output: Scores, offset: Scores) -> Scorer:
    def chances(signals: Scores) -> Scores:
        odds = np.maximum(signals @ hidden + bias, 0) @ output + offset
        return np.asarray(1 / (1 + np.exp(-odds.clip(-30, 30))), np.float32)

    return chances


@dataclass
class Chosen:
    row: int
    chance: float
    hops: Hops | None = None
    spent: float = 0
    """How surely one of its links has been followed already."""


class Ranking:
    def __init__(
        self, index: Masked, words: Words, meaning: Meaning, named: Named, paths: list[int], depth: int = 0
    ) -> None:
        """`paths` are the passages that state triples near the query's entities."""
        self._index, self._words, self._meaning, self._named = index, words, meaning, named
        by_name = [*best(named.whole + named.subject, BY_NAME).tolist(), *paths]
        rankings = (
            best(words.scores, max(BY_TEXT, depth)),
            best(meaning.scores, max(BY_VECTOR, depth)),
            list(dict.fromkeys(by_name)),
        )
        self.fused = fused(len(index.visible), *rankings)
        self._pool = set(np.flatnonzero(self.fused).tolist())
        self._tops = max(float(words.scores.max()), 1e-6), float(meaning.scores.max())
        self._open = np.ones(len(words.weights), np.float32)
        """For each keyword, how far it is still to be found."""
        self.chosen: list[Chosen] = []

    def candidates(self) -> tuple[Rows, Scores]:
        """With their signals."""
        rows = np.array(sorted(self._pool - {one.row for one in self.chosen}), np.int64)
        if not len(rows):
            return rows, np.empty((0, 0), np.float32)
        columns = [*self._direct(rows), *self._added(rows), *self._linked(rows)]
        return rows, np.stack([np.broadcast_to(column, len(rows)) for column in columns], 1).astype(
            np.float32
        )

    def choose(self, row: int, chance: float, hops: Hops | None) -> None:
        lead, source = self._source(row)
        if source:
            source.spent = max(source.spent, chance * min(1.0, lead))
        self.chosen.append(Chosen(row, chance, hops))
        self._open *= 1 - (0.3 + 0.7 * chance) * (self._words.matrix[:, row] > 0)
        missing = weighted(self._words.weights * self._open, self._words.matrix)
        self._pool.update(best(missing, 10).tolist())
        if hops:
            reach = weighted(_LEADS, hops.links)
            self._pool.update(best(reach, 12).tolist(), best(reach * (missing + 0.02), 20).tolist())

    def via(self, row: int) -> str | None:
        """The name by which a chosen passage leads to this one."""
        _, source = self._source(row)
        return source.hops.name_to(row) if source and source.hops else None

    def _source(self, row: int) -> tuple[float, Chosen | None]:
        leads = (
            (float(_LEADS @ one.hops.links[:, row]) * one.chance, one) for one in self.chosen if one.hops
        )
        return max((pair for pair in leads if pair[0] > 0.2), key=lambda pair: pair[0], default=(0, None))

    def _direct(self, rows: Rows) -> list[Scores]:
        words, cosines, named = self._words, self._meaning.scores[rows], self._named
        return [
            words.scores[rows],
            words.scores[rows] / self._tops[0],
            words.weights @ (words.matrix[:, rows] > 0),
            cosines,
            cosines - self._tops[1],
            self.fused[rows] * RRF_K / 2,
            named.subject[rows],
            named.whole[rows],
            named.mention[rows],
            named.overlap[rows].clip(max=1),
            np.log(self._index.lengths[rows].clip(20, 200) / 60) / 2,
        ]

    def _added(self, rows: Rows) -> list[ArrayLike]:
        weights = self._words.weights * self._open
        added = weights @ self._words.matrix[:, rows]
        fresh = np.zeros(len(self._index.visible), np.float32)
        for naming in self._named.namings:
            if naming.is_whole:
                taken = max((one.chance for one in self.chosen if one.row in naming.rows), default=0)
                fresh[naming.rows] = np.maximum(fresh[naming.rows], 1 - taken)
        chances = [one.chance for one in self.chosen]
        return [
            added,
            added / max(float(added.max()), 1e-6),
            weights @ (self._words.matrix[:, rows] > 0) / max(float(weights.sum()), 0.05),
            fresh[rows] * self._named.whole[rows],
            float(weights.sum()),
            float(not self.chosen),
            min(sum(chances), 4) / 2,
            min(len(chances), HOPS) / HOPS,
        ]

    def _linked(self, rows: Rows) -> list[Scores]:
        """Each signal is that of the chosen passage for which it is strongest."""
        found = np.zeros((2 * len(Link) + 3, len(rows)), np.float32)
        vectors = self._index.vectors(rows) if self.chosen else None
        for one in self.chosen:
            if one.hops and vectors is not None:
                links = one.hops.links[:, rows].clip(max=1.5)
                alike = vectors @ self._index.vectors(np.array([one.row]))[0]
                lacking = self._words.weights * (self._words.matrix[:, one.row] == 0)
                completes = lacking @ self._words.matrix[:, rows] / max(float(lacking.sum()), 0.05)
                lead = (_LEADS @ links).clip(max=1.5)
                own = np.vstack([links, links * (1 - one.spent), alike, lead * alike, lead * completes])
                found = np.maximum(found, one.chance * own)
        return list(found)
