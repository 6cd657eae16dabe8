"""Whether two English sentences follow from each other, by a small natural-language-inference model."""

from functools import cached_property
from threading import Lock
from typing import Any

from knowtree.models import hub

MAX_TOKENS = 512


class Entailment:
    """Safe to share between threads."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._lock = Lock()

    def mutual(self, a: str, b: str) -> float:
        """The probability of the less likely direction."""
        with self._lock:
            tokenizer, model = self._model
            inputs = tokenizer(
                [a, b], [b, a], padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt"
            )
            return float(model(**inputs).logits.softmax(1)[:, model.config.label2id["entailment"]].min())

    @cached_property
    def _model(self) -> tuple[Any, Any]:
        model = hub.load("AutoModelForSequenceClassification", self._name).requires_grad_(False)
        return hub.load("AutoTokenizer", self._name), model
