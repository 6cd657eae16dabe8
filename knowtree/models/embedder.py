"""Sentence embeddings."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from threading import Lock
from typing import Any

import numpy as np

from knowtree.models import hub
from knowtree.shared.types import Vectors

BATCH = 8  # on a CPU, larger batches lose more to padding than they gain
MAX_CHARACTERS = 2000  # more than the model reads


class Embedder:
    """Safe to share between threads."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._lock = Lock()
        self._vector = lru_cache(maxsize=20_000)(lambda text: self.embed([text])[0])

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A vector of length one per text."""
        with self._lock:
            vectors = self._model.encode(
                [text[:MAX_CHARACTERS] for text in texts],
                batch_size=BATCH,
                normalize_embeddings=True,
                show_progress_bar=False,
            )
        return np.asarray(vectors, dtype=np.float32)

    def cosine(self, a: str, b: str) -> float:
        return float(self._vector(a) @ self._vector(b))

    @cached_property
    def _model(self) -> Any:
        return hub.load("SentenceTransformer", self.name)
