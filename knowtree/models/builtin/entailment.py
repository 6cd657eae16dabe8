"""Whether two English sentences follow from each other, by a small natural-language-inference model."""

from functools import cached_property
from threading import Lock
from typing import Any

from knowtree.models import hub


class Entailment:
    """Safe to share between threads."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._lock = Lock()

    def mutual(self, a: str, b: str) -> float:
        """The probability of the less likely direction."""
        with self._lock:
            scores = self._model.predict([(a, b), (b, a)], apply_softmax=True, show_progress_bar=False)
            return float(scores[:, self._model.config.label2id["entailment"]].min())

    @cached_property
    def _model(self) -> Any:
        return hub.load("CrossEncoder", self._name)
