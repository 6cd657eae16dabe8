"""Sentence embeddings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from knowtree.models import compact, hub
from knowtree.shared.batches import batches
from knowtree.shared.settings import EMBEDDER
from knowtree.shared.types import Vectors

BATCH = 16
REMEMBERED = 20_000
MAX_CHARACTERS = 2000  # more than the model reads
LAYERS = 9  # the last whose states a trained head reads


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
        distinct = {text: n for n, text in enumerate(dict.fromkeys(texts))}
        read = [text[:MAX_CHARACTERS].strip() for text in distinct]
        if not read:
            return np.empty(0, np.float32)
        with self._lock:
            if self.is_copy_of(EMBEDDER) and not compact.has_gpu():
                found = compact.mean_states(self.name, read)
            else:
                found = self._whole.encode(read, batch_size=BATCH, show_progress_bar=False)
        vectors = found / np.linalg.norm(found, axis=1, keepdims=True)
        return np.array(vectors[[distinct[text] for text in texts]], dtype=np.float32)

    def is_copy_of(self, name: str) -> bool:
        """It is that model, or in a folder of its name."""
        return Path(self.name).name == Path(name).name

    def tokens(self, texts: Sequence[str], layers: Sequence[int]) -> list[Tokens]:
        """What the model makes of each token of each text, for the trained heads that sit on it."""
        import torch
        from torch.nn.utils.rnn import pad_sequence

        found: dict[str, Tokens] = {}
        with self._lock, torch.inference_mode():
            encoded = {text: compact.tokenizer(self.name).encode(text[:MAX_CHARACTERS]) for text in texts}
            for batch in batches(sorted(encoded, key=lambda text: (len(encoded[text]), text)), BATCH):
                ids = pad_sequence([torch.tensor(encoded[text].ids) for text in batch], True, -1)
                ids = ids.to(self._layers.device)
                hidden = self._layers(ids.clamp(min=0), ids >= 0, output_hidden_states=True).hidden_states
                states = torch.cat([hidden[layer] for layer in layers], dim=-1).cpu().numpy()
                for text, rows in zip(batch, states, strict=True):
                    spans = encoded[text].offsets
                    real = [n for n, (start, end) in enumerate(spans) if end > start]
                    found[text] = Tokens([spans[n] for n in real], rows[real])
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
    def _whole(self) -> Any:
        model = hub.load("SentenceTransformer", self.name)
        if self.is_copy_of(EMBEDDER):  # the file that says so is missing if the cache was filled by `_layers`
            model.max_seq_length = compact.MAX_TOKENS
        return model

    @cached_property
    def _layers(self) -> Any:
        import torch

        model = hub.load("AutoModel", self.name, num_hidden_layers=LAYERS)
        return model.cuda() if torch.cuda.is_available() else model
