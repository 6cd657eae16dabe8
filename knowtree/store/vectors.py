"""Nearest neighbours among live nodes. The vectors are in SQL; a process caches them for FAISS."""

from collections import OrderedDict
from collections.abc import Callable
from functools import cached_property, partial
from threading import Lock
from typing import Any

import numpy as np
from sqlalchemy import bindparam, select

from knowtree.shared.types import Kind, Vectors
from knowtree.store import bases
from knowtree.store.database import LISTED, Transaction, rows_for
from knowtree.store.nodes import to_vector
from knowtree.store.tables import node

CACHE_BYTES = 512 * 2**20
GPU_SCRATCH_BYTES = 256 * 2**20  # by default each process would take 1.5 GB from the pool beside it
MAX_WIDTH = 2048  # the most neighbours that FAISS finds on a GPU
_OWN = node.c.kb_id == bindparam("base")
_AT = select(node.c.position, node.c.id).where(_OWN, node.c.position.in_(LISTED))
_BETWEEN = (
    select(node.c.position, node.c.vector)
    .where(
        _OWN, node.c.position.between(bindparam("first"), bindparam("last")), node.c.kind == bindparam("kind")
    )
    .order_by(node.c.position)
)


class _Matrix:
    """Vectors in the order of their nodes' positions, which are never used twice."""

    def __init__(self, dimensions: int) -> None:
        self.positions = np.empty(0, dtype=np.int64)
        self.room: Vectors = np.empty((0, dimensions), dtype=np.float32)
        self.up_to = 0

    def append(self, positions: list[int], vectors: Vectors) -> None:
        used, needed = len(self.positions), len(self.positions) + len(positions)
        if needed > len(self.room):
            grown = np.empty((needed + needed // 4, self.room.shape[1]), dtype=np.float32)
            grown[:used] = self.room[:used]
            self.room = grown
        self.room[used:needed] = vectors
        self.positions = np.append(self.positions, positions)

    def drop(self, positions: set[int]) -> None:
        kept = np.flatnonzero(~np.isin(self.positions, list(positions)))
        self.positions, self.room = self.positions[kept], self.room[kept]

    def first(self, up_to: int) -> Vectors:
        return self.room[: np.searchsorted(self.positions, up_to, side="right")]


class VectorIndex:
    """Safe to share between threads, which FAISS on a GPU is not."""

    def __init__(self) -> None:
        self._cache: OrderedDict[tuple[int, Kind, str | None], _Matrix] = OrderedDict()
        self._lock = Lock()

    def nearest(
        self, transaction: Transaction, kb_id: int, kind: Kind, queries: Vectors, count: int, up_to: int
    ) -> list[list[tuple[int, float]]]:
        """For each query, the ids and cosines of the nearest nodes admitted up to a position."""
        with self._lock:
            matrix = self._topped_up(transaction, kb_id, kind, queries.shape[1], up_to)
            width = count
            while len(vectors := matrix.first(up_to)):
                cosines, rows = self._search(queries, vectors, min(width, len(vectors)))
                positions = matrix.positions[rows].tolist()
                found = {position for row in positions for position in row}
                ids = dict(map(tuple, rows_for(transaction, _AT, found, base=kb_id)))
                hits = [
                    [(ids[p], cosine) for p, cosine in zip(row, scores, strict=True) if p in ids][:count]
                    for row, scores in zip(positions, cosines.tolist(), strict=True)
                ]
                # Retired nodes leave the cache when a search meets them.
                if retired := found - ids.keys():
                    matrix.drop(retired)
                if not retired or all(len(row) == count for row in hits):
                    return hits
                width = min(width * 4, MAX_WIDTH)
            return [[] for _ in queries]

    @cached_property
    def _search(self) -> Callable[[Vectors, Vectors, int], Any]:
        import faiss

        if faiss.get_num_gpus() > 0:  # never with faiss-cpu, and not with faiss-gpu where there is no GPU
            resources = faiss.StandardGpuResources()
            resources.setTempMemory(GPU_SCRATCH_BYTES)
            return partial(faiss.knn_gpu, resources, metric=faiss.METRIC_INNER_PRODUCT)
        return _search_on_one_core

    def _topped_up(
        self, transaction: Transaction, kb_id: int, kind: Kind, dimensions: int, up_to: int
    ) -> _Matrix:
        key = (kb_id, kind, bases.embedders(transaction, kb_id)[0])
        matrix = self._cache.pop(key, None) or _Matrix(dimensions)
        if matrix.up_to < up_to:
            wanted = {"base": kb_id, "first": matrix.up_to + 1, "last": up_to, "kind": kind}
            for rows in transaction.execute(_BETWEEN, wanted).partitions(5000):
                vectors = to_vector(b"".join(row.vector for row in rows)).reshape(len(rows), dimensions)
                matrix.append([row.position for row in rows], vectors)
            matrix.up_to = up_to
        self._cache[key] = matrix
        while len(self._cache) > 2 and sum(one.room.nbytes for one in self._cache.values()) > CACHE_BYTES:
            self._cache.popitem(last=False)
        return matrix


def _search_on_one_core(queries: Vectors, vectors: Vectors, count: int) -> Any:
    """Waking more costs more than a search does. The embedder shares the setting, so it is put back."""
    import faiss

    # Below this FAISS reads all vectors again for each query, which is four times slower for one document.
    least = faiss.cvar.distance_compute_blas_threshold
    faiss.cvar.distance_compute_blas_threshold = min(least, 5 * vectors.shape[1])
    threads = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        return faiss.knn(queries, vectors, count, faiss.METRIC_INNER_PRODUCT)
    finally:
        faiss.omp_set_num_threads(threads)
