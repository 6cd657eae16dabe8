"""An index in memory over hashes and vectors. It never changes: more entries make a new one beside it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from knowtree.shared.types import Vectors

Rows = NDArray[np.int64]
Mask = NDArray[np.bool_]

POSTING = np.dtype([("hash", "<u4"), ("count", "u1")])
_K1, _B = 1.2, 0.6  # BM25's


def packed(counts: Mapping[int, int]) -> bytes:
    return np.array([(key, min(count, 255)) for key, count in counts.items()], POSTING).tobytes()


@dataclass(frozen=True)
class Segment:
    """Its postings are in the order of their hashes, and its vectors in that of their rows."""

    hashes: NDArray[np.uint32]
    rows: NDArray[np.int32]
    counts: NDArray[np.uint8]
    vectors: Vectors
    starts: Rows
    """Each row's first vector."""
    lengths: NDArray[np.float32]

    @classmethod
    def of(cls, postings: Sequence[bytes], vectors: Vectors, windows: Sequence[int]) -> "Segment":
        """An entry has packed postings, and a vector for each of its windows."""
        flat = np.frombuffer(b"".join(postings), POSTING)
        sizes = np.array([len(one) // POSTING.itemsize for one in postings], np.int64)
        rows = np.repeat(np.arange(len(postings), dtype=np.int32), sizes)
        order = np.argsort(flat["hash"])
        starts = np.cumsum([0, *windows[:-1]])
        return cls(flat["hash"][order], rows[order], flat["count"][order], vectors, starts, sizes.astype("f"))

    def __add__(self, other: "Segment") -> "Segment":
        hashes = np.concatenate([self.hashes, other.hashes])
        order = np.argsort(hashes)
        return Segment(
            hashes[order],
            np.concatenate([self.rows, other.rows + len(self.starts)])[order],
            np.concatenate([self.counts, other.counts])[order],
            np.concatenate([self.vectors, other.vectors]),
            np.concatenate([self.starts, other.starts + len(self.vectors)]),
            np.concatenate([self.lengths, other.lengths]),
        )


@dataclass(frozen=True)
class Index:
    segments: tuple[Segment, ...] = ()

    def extended(self, segment: Segment) -> "Index":
        """Segments of about one size are joined, so that there are few, and each row is copied seldom."""
        *kept, last = *self.segments, segment
        while kept and len(kept[-1].starts) <= min(2 * len(last.starts), 20_000):
            last = kept.pop() + last
        return Index((*kept, last))

    @cached_property
    def lengths(self) -> NDArray[np.float32]:
        return np.concatenate([np.empty(0, "f"), *(segment.lengths for segment in self.segments)])

    @property
    def bytes(self) -> int:
        return sum(array.nbytes for segment in self.segments for array in vars(segment).values())

    def placed(self) -> Iterator[tuple[int, Segment]]:
        offset = 0
        for segment in self.segments:
            yield offset, segment
            offset += len(segment.starts)


class Masked:
    """Some of an index's rows. The others bear on nothing, not even on how rare a word is."""

    def __init__(self, index: Index, visible: Mask) -> None:
        self._index, self.visible = index, visible
        self.size = int(visible.sum())
        self.lengths = index.lengths
        mean = max(1.0, float(self.lengths[visible].mean())) if self.size else 1.0
        self._damping = _K1 * (1 - _B + _B * self.lengths / mean)

    def find(self, hashes: Sequence[int]) -> dict[int, tuple[Rows, NDArray[np.uint8]]]:
        """For each hash that a visible row has, those rows and its count in each."""
        wanted = np.unique(np.array(hashes, np.uint32))
        parts = [(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0, np.uint8))]
        for offset, segment in self._index.placed():
            starts = segment.hashes.searchsorted(wanted)
            there = np.flatnonzero(starts < len(segment.hashes))
            there = there[segment.hashes[starts[there]] == wanted[there]]
            sizes = segment.hashes.searchsorted(wanted[there], "right") - starts[there]
            places = np.arange(sizes.sum()) + np.repeat(starts[there] - (sizes.cumsum() - sizes), sizes)
            parts.append(
                (np.repeat(there, sizes), segment.rows[places] + np.int64(offset), segment.counts[places])
            )
        keys, rows, counts = map(np.concatenate, zip(*parts, strict=True))
        kept = np.flatnonzero(self.visible[rows])
        kept = kept[np.argsort(keys[kept], kind="stable")]
        keys, rows, counts = keys[kept], rows[kept], counts[kept]
        bounds = np.flatnonzero(np.diff(keys, prepend=-1, append=-1)).tolist()
        return {int(wanted[keys[a]]): (rows[a:b], counts[a:b]) for a, b in pairwise(bounds)}

    def rarity(self, holders: int) -> float:
        """BM25's inverse document frequency."""
        return float(np.log(1 + (self.size - holders + 0.5) / (holders + 0.5)))

    def saturated(self, rows: Rows, counts: NDArray[np.uint8]) -> NDArray[np.float32]:
        """BM25's term frequency: 1 for one occurrence in a row of the mean length."""
        return (counts * (_K1 + 1) / (counts + self._damping[rows])).astype(np.float32)

    def cosines(self, vector: Vectors) -> NDArray[np.float32]:
        """Of each row's nearest window, and -1 for a row that is not visible."""
        # Not as a matrix product, whose threads would go on spinning and slow the embedder down.
        found = [np.maximum.reduceat(np.vecdot(s.vectors, vector), s.starts) for s in self._index.segments]
        return np.where(self.visible, np.concatenate([np.empty(0, "f"), *found]), np.float32(-1))

    def vectors(self, rows: Rows) -> Vectors:
        """Of each one's first window. The rows must be in order."""
        parts = (
            segment.vectors[
                segment.starts[rows[(offset <= rows) & (rows < offset + len(segment.starts))] - offset]
            ]
            for offset, segment in self._index.placed()
        )
        return np.concatenate(list(parts))
