"""Sentence embeddings."""

from collections.abc import Sequence
from functools import cached_property
from threading import Lock
from typing import Any

import numpy as np

from knowtree.models import hub
from knowtree.shared.types import Vectors

BATCH = 8  # on a CPU, larger batches lose more to padding than they gain
REMEMBERED = 20_000
MAX_CHARACTERS = 2000  # more than the model reads


class Embedder:
    """Safe to share between threads."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._lock = Lock()
        self._remembered: dict[str, Vectors] = {}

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
        first, second = self.remember([a, b])
        return float(first @ second)

    def remember(self, texts: Sequence[str]) -> list[Vectors]:
        """Vectors of short texts that are asked for again and again. One batch is far cheaper than many."""
        known = self._remembered if len(self._remembered) < REMEMBERED else {}
        if new := sorted({text for text in texts if text not in known}):
            known.update(zip(new, self.embed(new), strict=True))
        self._remembered = known
        return [known[text] for text in texts]

    @cached_property
    def _model(self) -> Any:
        return hub.load("SentenceTransformer", self.name)
