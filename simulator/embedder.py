"""Bag-of-words vectors, for tests and benchmarks of mechanics that need not wait for the real embedder."""

from collections.abc import Sequence
from zlib import crc32

import numpy as np

from knowtree.shared.text import WORD
from knowtree.shared.types import Vectors

DIMENSIONS = 384


def embed(_: object, texts: Sequence[str]) -> Vectors:
    """Takes the place of `Embedder.embed`."""
    buckets = (
        [crc32(word.encode()) % DIMENSIONS for word in set(WORD.findall(text.lower()))] for text in texts
    )
    vectors = np.array(
        [np.bincount(found or [0], minlength=DIMENSIONS) for found in buckets], dtype=np.float32
    )
    vectors = vectors.reshape(len(texts), DIMENSIONS)
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
