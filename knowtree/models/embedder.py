"""Sentence embeddings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from threading import Lock
from typing import Any

import numpy as np

from knowtree.models import hub
from knowtree.shared.batches import batches
from knowtree.shared.text import count_tokens
from knowtree.shared.types import Vectors

BATCH = 16
REMEMBERED = 20_000
MAX_TOKENS = 128
MAX_CHARACTERS = 2000  # more than the model reads


@dataclass(frozen=True)
class Tokens:
    offsets: list[tuple[int, int]]
    states: Vectors
    """A row for each token: its state in each of the layers that were asked for, side by side."""


class Embedder:
    """Safe to share between threads."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._lock = Lock()
        self._remembered: dict[str, Vectors] = {}

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A vector of length one per text."""
        vectors: dict[str, Vectors] = {}
        # A batch is padded to its longest text, so only texts of about one length share one.
        for _, alike in groupby(sorted(set(texts), key=lambda text: (_size(text), text)), _size):
            batch = list(alike)
            with self._lock:
                found = self._model.encode(
                    [text[:MAX_CHARACTERS] for text in batch],
                    batch_size=BATCH,
                    normalize_embeddings=True,
                    show_progress_bar=False,
                )
            vectors.update(zip(batch, found, strict=True))
        return np.array([vectors[text] for text in texts], dtype=np.float32)

    def tokens(self, texts: Sequence[str], layers: Sequence[int]) -> list[Tokens]:
        """What the model makes of each token of each text, for the trained heads that sit on it."""
        import torch

        found: dict[str, Tokens] = {}
        for batch in batches(sorted(set(texts), key=lambda text: (count_tokens(text), text)), BATCH):
            with self._lock, torch.inference_mode():
                inputs = self._model.tokenizer(
                    [text[:MAX_CHARACTERS] for text in batch],
                    padding=True,
                    truncation=True,
                    max_length=MAX_TOKENS,
                    return_offsets_mapping=True,
                    return_tensors="pt",
                ).to(self._model.device)
                offsets = inputs.pop("offset_mapping").cpu().numpy()
                hidden = self._model.transformers_model(**inputs, output_hidden_states=True).hidden_states
                states = torch.cat([hidden[layer] for layer in layers], dim=-1).cpu().numpy()
            for text, spans, rows in zip(batch, offsets, states, strict=True):
                real = spans[:, 1] > spans[:, 0]
                found[text] = Tokens([(start, end) for start, end in spans[real].tolist()], rows[real])
        return [found[text] for text in texts]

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


def _size(text: str) -> int:
    return min(count_tokens(text[:MAX_CHARACTERS]) // 40, 3)
