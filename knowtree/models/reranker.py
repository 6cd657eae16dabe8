"""How well a sentence answers a question, by a small cross-encoder that reads English and Chinese."""

from collections.abc import Sequence
from functools import cached_property
from threading import Lock
from typing import Any

from knowtree.models import hub

MAX_TOKENS = 192
BATCH = 6  # a batch is padded to its longest text


class Reranker:
    """Safe to share between threads."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._lock = Lock()

    def scores(self, question: str, texts: Sequence[str]) -> list[float]:
        """Log-odds."""
        if not texts:
            return []
        with self._lock:
            found = self._model.predict(
                [(question, text) for text in texts],
                batch_size=BATCH,
                activation_fn=_as_it_is,
                show_progress_bar=False,
            )
        return [float(score) for score in found]

    def load(self) -> object:
        with self._lock:
            return self._model

    @cached_property
    def _model(self) -> Any:
        return hub.load("CrossEncoder", self._name, max_length=MAX_TOKENS)


def _as_it_is(scores: Any) -> Any:
    return scores
