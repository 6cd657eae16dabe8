"""Nearest neighbours among live nodes. The vectors are in SQL; a FAISS index only caches them."""

from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Lock
from typing import Any

import numpy as np
from sqlalchemy import select

from knowtree.shared.types import Kind, Vectors
from knowtree.store.database import Transaction, batches
from knowtree.store.nodes import to_vector
from knowtree.store.tables import node

CACHE_BYTES = 512 * 2**20


@dataclass
class _Cached:
    index: Any
    """Vectors under their node's position, which is never used twice."""
    up_to: int = 0


class VectorIndex:
    """Safe to share between threads: FAISS crashes if one adds while another searches."""

    def __init__(self) -> None:
        self._cache: OrderedDict[tuple[int, Kind], _Cached] = OrderedDict()
        self._lock = Lock()

    def nearest(
        self, transaction: Transaction, kb_id: int, kind: Kind, queries: Vectors, count: int, up_to: int
    ) -> list[list[tuple[int, float]]]:
        """For each query, the ids and cosines of the nearest nodes admitted up to a position."""
        import faiss

        with self._lock, _one_thread():
            index = self._topped_up(transaction, kb_id, kind, queries.shape[1], up_to)
            selector = faiss.IDSelectorRange(0, up_to + 1)
            width = count
            while True:
                cosines, positions = index.search(queries, width, params=faiss.SearchParameters(sel=selector))
                found = {int(position) for position in positions.flat if position >= 0}
                ids = _ids_at(transaction, kb_id, found)
                hits = [
                    [
                        (ids[p], float(cosine))
                        for p, cosine in zip(row.tolist(), scores, strict=True)
                        if p in ids
                    ][:count]
                    for row, scores in zip(positions, cosines, strict=True)
                ]
                # Retired nodes leave the cache when a search meets them.
                if retired := found - ids.keys():
                    index.remove_ids(np.fromiter(retired, dtype=np.int64))
                if not retired or all(len(row) == count for row in hits):
                    return hits
                width *= 4

    def _topped_up(
        self, transaction: Transaction, kb_id: int, kind: Kind, dimensions: int, up_to: int
    ) -> Any:
        import faiss

        cached = self._cache.pop((kb_id, kind), None) or _Cached(
            faiss.IndexIDMap(faiss.IndexFlatIP(dimensions))
        )
        if cached.up_to < up_to:
            query = select(node.c.position, node.c.vector).where(
                node.c.kb_id == kb_id,
                node.c.position > cached.up_to,
                node.c.position <= up_to,
                node.c.kind == kind,
            )
            for rows in transaction.execute(query).partitions(5000):
                vectors = to_vector(b"".join(row.vector for row in rows)).reshape(len(rows), dimensions)
                cached.index.add_with_ids(vectors, np.array([row.position for row in rows], dtype=np.int64))
            cached.up_to = up_to
        self._cache[kb_id, kind] = cached
        while (
            len(self._cache) > 2
            and sum(c.index.ntotal * c.index.d * 4 for c in self._cache.values()) > CACHE_BYTES
        ):
            self._cache.popitem(last=False)
        return cached.index


@contextmanager
def _one_thread() -> Iterator[None]:
    """Waking more costs more than a search does. The embedder shares the setting, so it is put back."""
    import faiss

    threads = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        yield
    finally:
        faiss.omp_set_num_threads(threads)


def _ids_at(transaction: Transaction, kb_id: int, positions: set[int]) -> dict[int, int]:
    query = select(node.c.position, node.c.id).where(node.c.kb_id == kb_id)
    return {
        p: id
        for batch in batches(positions)
        for p, id in transaction.execute(query.where(node.c.position.in_(batch)))
    }
