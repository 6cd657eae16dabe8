"""Each process keeps an index of the passages and cards that it has searched, and tops it up by position."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from threading import Lock
from typing import Any

import numpy as np
from cachetools import LRUCache
from sqlalchemy import ColumnElement, Row, Select, Table, Text, cast, func, literal, select

from knowtree.knowledge.amendments import Amended
from knowtree.knowledge.index import Index, Masked, Rows, Segment
from knowtree.shared.batches import batches
from knowtree.shared.tree import Wording
from knowtree.store import snapshot
from knowtree.store.database import Transaction
from knowtree.store.nodes import to_vector
from knowtree.store.tables import document, kb, node, passage, pointer, tenant

CACHE_BYTES = 2**30
STALE_ROWS = 10_000  # and as many as are shown: past that, an index is made afresh

SEARCHED = func.coalesce(document.c.active_id, document.c.wanted_id)
"""A new document is searched as soon as it has passages. A later version waits until it is shown."""

_PER_CHUNK = 2**16  # more than a chunk has sentences


def _entries(table: Table, id: ColumnElement[int], *more: ColumnElement[Any]) -> Select[*tuple[Any, ...]]:
    place = table.c.chunk_id * _PER_CHUNK + table.c.first
    return select(id, table.c.version_id, place, table.c.postings, *more)


_SOURCES = (
    (passage, _entries(passage, passage.c.id, passage.c.vector, passage.c.windows)),
    (pointer, _entries(pointer, pointer.c.node_id, node.c.vector, literal(1)).join_from(pointer, node)),
)


@dataclass(frozen=True)
class _Shelf:
    index: Index = field(default_factory=Index)
    facts: Rows = field(default_factory=lambda: np.empty((0, 3), np.int64))
    """Each row's id, version and place."""

    def extended(self, rows: Sequence[Row[*tuple[Any, ...]]]) -> "_Shelf":
        *facts, postings, vectors, windows = zip(*rows, strict=True)
        segment = Segment.of(postings, to_vector(b"".join(vectors)).reshape(sum(windows), -1), windows)
        return _Shelf(self.index.extended(segment), np.concatenate([self.facts, np.array(facts).T]))


class View:
    """The passages and cards of some versions, as they stood at one moment."""

    def __init__(
        self, passages: _Shelf, cards: _Shelf, versions: Rows, edited: dict[int, Wording | None]
    ) -> None:
        self.ids, self.versions, places = passages.facts.T
        self.passages = Masked(passages.index, np.isin(self.versions, versions))
        self._by_place = np.argsort(places)
        self._places = places[self._by_place]
        self.card_ids = cards.facts[:, 0]
        self.pointed_at = self._rows_at(cards.facts[:, 2])
        """Each card's passage."""
        hidden = np.isin(self.card_ids, [id for id, wording in edited.items() if wording is None])
        self.cards = Masked(
            cards.index, np.isin(cards.facts[:, 1], versions) & ~hidden & (self.pointed_at >= 0)
        )
        self.reworded = {id: wording for id, wording in edited.items() if wording}

    def row_at(self, chunk_id: int, first: int) -> int | None:
        row = int(self._rows_at(np.array([chunk_id * _PER_CHUNK + first]))[0])
        return row if row >= 0 and self.passages.visible[row] else None

    def _rows_at(self, places: Rows) -> Rows:
        if not len(self._places):
            return np.full(len(places), -1)
        near = self._places.searchsorted(places).clip(max=len(self._places) - 1)
        return np.where(self._places[near] == places, self._by_place[near], -1)


@dataclass(frozen=True)
class _Loaded:
    identity: tuple[object, ...]
    """What it must be made afresh for: a purge, or another embedder."""
    position: int = 0
    versions: frozenset[int] = frozenset()
    shelves: tuple[_Shelf, ...] = (_Shelf(), _Shelf())
    whole: View | None = None
    """Of every searched version, at that position."""


class Catalogue:
    """Safe to share between threads and tenants."""

    def __init__(self) -> None:
        self._cache: LRUCache[int, _Loaded] = LRUCache(CACHE_BYTES, _size)
        self._lock = Lock()
        self._loading = [Lock() for _ in range(64)]  # one knowledge base's first load holds up few others

    def view(self, transaction: Transaction, kb_id: int, version_id: int | None = None) -> View:
        """Of one version, or of all that are searched."""
        state = select(kb.c.position, kb.c.embedder, tenant.c.erasures).join(tenant).where(kb.c.id == kb_id)
        position, *identity = transaction.execute(state).one()
        with self._loading[kb_id % len(self._loading)]:
            with self._lock:
                loaded = self._cache.get(kb_id)
            if loaded is None or loaded.identity != tuple(identity) or _is_mostly_stale(loaded):
                loaded = _Loaded(tuple(identity))
            if version_id is None and loaded.whole and loaded.position == position:
                return loaded.whole
            versions = [version_id] if version_id else _searched(transaction, kb_id)
            # Another thread may have seen a later moment. Then the view can hold passages that this
            # transaction cannot read, and a search passes over those.
            is_newest = position >= loaded.position
            loaded = _topped_up(transaction, kb_id, loaded, position, versions)
            view = _view(transaction, kb_id, loaded, versions)
            if is_newest:
                with self._lock:
                    self._cache[kb_id] = loaded if version_id else replace(loaded, whole=view)
            return view

    def forget(self, kb_id: int) -> None:
        with self._lock:
            self._cache.pop(kb_id, None)


def _size(loaded: _Loaded) -> int:
    return min(CACHE_BYTES, 2**12 + sum(shelf.index.bytes for shelf in loaded.shelves))


def _is_mostly_stale(loaded: _Loaded) -> bool:
    return bool(loaded.whole and len(loaded.whole.ids) > 2 * loaded.whole.passages.size + STALE_ROWS)


def _searched(transaction: Transaction, kb_id: int) -> list[int]:
    # As one row: fetching rows costs far more than finding them.
    query = select(func.aggregate_strings(cast(SEARCHED, Text), ",")).where(document.c.kb_id == kb_id)
    return [int(id) for id in (transaction.scalar(query) or "").split(",") if id]


def _topped_up(
    transaction: Transaction, kb_id: int, loaded: _Loaded, position: int, versions: Collection[int]
) -> _Loaded:
    new = sorted(set(versions) - loaded.versions)

    def rows(table: Table, query: Select[*tuple[Any, ...]]) -> Iterator[Row[*tuple[Any, ...]]]:
        if loaded.versions and position > loaded.position:
            since = query.where(table.c.kb_id == kb_id, table.c.position > loaded.position)
            yield from (row for row in transaction.execute(since) if row.version_id in loaded.versions)
        for batch in batches(new):
            yield from transaction.execute(query.where(table.c.version_id.in_(batch)))

    shelves = []
    for shelf, source in zip(loaded.shelves, _SOURCES, strict=True):
        for batch in batches(rows(*source), 50_000):
            shelf = shelf.extended(batch)
        shelves.append(shelf)
    whole = loaded.whole if position == loaded.position else None
    return _Loaded(loaded.identity, position, loaded.versions.union(new), tuple(shelves), whole)


def _view(transaction: Transaction, kb_id: int, loaded: _Loaded, versions: Sequence[int]) -> View:
    nodes, amendments = snapshot.edited(transaction, kb_id)
    amended = Amended(nodes, amendments)
    edited: dict[int, Wording | None] = {
        id: Wording(nodes[id].key, card.question, card.answer) for id, card in amended.wordings.items()
    }
    edited |= dict.fromkeys(nodes.keys() - amended.leaders.keys())
    passages, cards = loaded.shelves
    return View(passages, cards, np.array(versions, np.int64), edited)
