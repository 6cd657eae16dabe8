"""The words of an English text that answer a question, by a small model that can also find none."""

from dataclasses import dataclass
from functools import cached_property
from threading import Lock
from typing import Any

import numpy as np

from knowtree.models import hub

MAX_TOKENS = 384
MAX_ANSWER_TOKENS = 40


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    margin: float
    """The log-odds of this answer against none."""
    lead: float
    """And against the best one that does not overlap it."""


class Reader:
    """Safe to share between threads."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._lock = Lock()

    def read(self, question: str, text: str) -> Span:
        with self._lock:
            tokenizer, model = self._model
            inputs = tokenizer(
                question,
                text,
                truncation=True,
                max_length=MAX_TOKENS,
                return_offsets_mapping=True,
                return_tensors="pt",
            )
            offsets = inputs.pop("offset_mapping")[0].tolist()
            output = model(**inputs)
        scores = np.add.outer(output.start_logits[0].numpy(), output.end_logits[0].numpy())
        none = float(scores[0, 0])
        in_text = np.array([part == 1 for part in inputs.sequence_ids()])
        starts, ends = np.indices(scores.shape)
        scores[~(np.outer(in_text, in_text) & (starts <= ends) & (ends < starts + MAX_ANSWER_TOKENS))] = -100
        first, last = divmod(int(scores.argmax()), len(scores))
        best, rival = float(scores.max()), float(scores[(ends < first) | (starts > last)].max())
        return Span(offsets[first][0], offsets[last][1], best - none, best - rival)

    def load(self) -> object:
        with self._lock:
            return self._model

    @cached_property
    def _model(self) -> tuple[Any, Any]:
        model = hub.load("AutoModelForQuestionAnswering", self._name).requires_grad_(False)
        return hub.load("AutoTokenizer", self._name), model
