"""Search one knowledge base. What the asker may not see is masked before anything is ranked."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from knowtree.answering import paths, ranking
from knowtree.answering.channels import Channel, Meaning, Named, Tokens, Words
from knowtree.answering.hops import Hops
from knowtree.answering.ranking import HOPS, Ranking, Scorer
from knowtree.models.embedder import Embedder
from knowtree.shared.answers import Hit
from knowtree.shared.tree import Wording
from knowtree.shared.types import Vectors
from knowtree.store import bases, nodes, passages
from knowtree.store.catalogue import Catalogue, View
from knowtree.store.database import Database, Transaction
from knowtree.store.passages import Stored
from knowtree.store.triples import Graph

WORTH_FOLLOWING = 0.05  # the chance that a passage is needed
CARD_WORDS, CARD_COSINE = 0.6, 0.7  # a card that reaches either is shown with its passage


@dataclass(frozen=True)
class Found:
    id: int
    stored: Stored
    chance: float
    via: str | None = None
    card: Wording | None = None

    def hit(self) -> Hit:
        one, passage = self.stored, self.stored.passage
        score = round(self.chance, 4)
        return Hit(
            one.document,
            one.name,
            passage.text,
            passage.page,
            score,
            one.version,
            passage.context,
            self.via,
            self.card,
        )


@dataclass(frozen=True)
class Searcher:
    database: Database
    catalogue: Catalogue
    embedder: Embedder
    kb_id: int
    version_id: int | None = None
    channels: Collection[Channel] = tuple(Channel)
    scorer: Scorer = field(default_factory=ranking.fitted)

    def search(self, query: str, count: int, after: Sequence[Found] = ()) -> list[Found]:
        """The best first. `after` are passages in hand, which are followed but not given again."""
        with self.database.read() as transaction:
            if bases.embedders(transaction, self.kb_id)[0] is None:
                return []
            aliases = self._aliases(transaction, query)
        query = " ".join([query, *(f"({name})" for _, name in aliases)])
        vector = self.embedder.embed([query])[0]  # outside a transaction, since it may have to load its model
        with self.database.read() as transaction:
            bases.require_vectors(transaction, self.kb_id, self.embedder.name)
            view = self.catalogue.view(transaction, self.kb_id, self.version_id)
            return (
                Search(self, transaction, view, query, vector, count).run(after) if view.passages.size else []
            )

    def warm_up(self) -> None:
        self.embedder.remember([""])
        with self.database.read() as transaction:
            self.catalogue.view(transaction, self.kb_id, self.version_id)

    def aliases(self, query: str) -> list[tuple[str, str]]:
        with self.database.read() as transaction:
            return self._aliases(transaction, query)

    def graph(self, transaction: Transaction) -> Graph:
        return Graph(transaction, self.kb_id, self.version_id)

    def _aliases(self, transaction: Transaction, query: str) -> list[tuple[str, str]]:
        return (
            paths.other_names(self.graph(transaction), Tokens(query))
            if Channel.GRAPH in self.channels
            else []
        )


class Search:
    """One query, in one transaction."""

    def __init__(
        self,
        searcher: Searcher,
        transaction: Transaction,
        view: View,
        query: str,
        vector: Vectors,
        count: int,
    ) -> None:
        self._scorer, self._transaction, self._view, self._count = searcher.scorer, transaction, view, count
        self._follows = Channel.GRAPH in searcher.channels
        self._query = Tokens(query if self._follows else "")
        self._words = Words(view, query if Channel.TEXT in searcher.channels else "")
        self._meaning = Meaning(view, vector * (Channel.VECTORS in searcher.channels))
        stating = (
            view.row_at(one.chunk_id, one.first)
            for one in paths.paths(searcher.graph(transaction), self._query)
        )
        named = Named(view, self._query, self._words)
        on_paths = [row for row in stating if row is not None]
        self.ranking = Ranking(view.passages, self._words, self._meaning, named, on_paths, count)
        self._stored: dict[int, Stored] = {}

    def run(self, after: Sequence[Found]) -> list[Found]:
        for one in after:
            for row in np.flatnonzero((self._view.ids == one.id) & self._view.passages.visible).tolist():
                self.follow(row, one.chance)
        given = len(self.ranking.chosen)
        ranked: list[tuple[int, float, str | None]] = []
        while len(ranked) < self._count:
            rows, signals = self.ranking.candidates()
            if not len(rows):
                break
            chances = self._scorer(signals)
            order = np.argsort(-chances, kind="stable")
            if len(self.ranking.chosen) - given >= min(HOPS, self._count - 1):
                ranked += [
                    (int(rows[n]), float(chances[n]), self.ranking.via(rows[n]))
                    for n in order[: self._count - len(ranked)]
                ]
                break
            row, chance = int(rows[order[0]]), float(chances[order[0]])
            ranked.append((row, chance, self.ranking.via(row)))
            self.follow(row, chance)
        return self._found(ranked)

    def follow(self, row: int, chance: float) -> None:
        id, hops = int(self._view.ids[row]), None
        if self._follows and chance >= WORTH_FOLLOWING:
            self._stored |= passages.get(self._transaction, [id])
        if id in self._stored:
            hops = Hops(self._view.passages, self._stored[id].passage, self._query, self._words.shares)
        self.ranking.choose(row, chance, hops)

    def _found(self, ranked: Sequence[tuple[int, float, str | None]]) -> list[Found]:
        ids = {row: int(self._view.ids[row]) for row, _, _ in ranked}
        stored = self._stored | passages.get(self._transaction, set(ids.values()) - self._stored.keys())
        cards = self._cards(ids)
        # A passage may be likelier than the one that led to it, but scores only fall.
        chances = np.minimum.accumulate([chance for _, chance, _ in ranked]).tolist()
        return [
            Found(ids[row], stored[ids[row]], chance, via, cards.get(row))
            for (row, _, via), chance in zip(ranked, chances, strict=True)
            if ids[row] in stored
        ]

    def _cards(self, rows: Collection[int]) -> dict[int, Wording]:
        view = self._view
        fit = np.maximum(self._words.cards / CARD_WORDS, self._meaning.cards / CARD_COSINE)
        fitting = np.flatnonzero((fit >= 1) & np.isin(view.pointed_at, list(rows)))
        ids = {int(view.pointed_at[n]): int(view.card_ids[n]) for n in sorted(fitting, key=fit.__getitem__)}
        wordings = nodes.wordings(self._transaction, ids.values()) | view.reworded
        return {row: wordings[id] for row, id in ids.items() if id in wordings}
