"""How well the words of an English card and a Chinese one account for each other."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from threading import Lock

import numpy as np
from cachetools import LRUCache

from knowtree.models.builtin.picker import as_read
from knowtree.models.builtin.spelling import spelled
from knowtree.models.builtin.wording import wording
from knowtree.models.builtin.words import commonness, rarity
from knowtree.models.embedder import Embedder, Tokens
from knowtree.shared.text import has_han
from knowtree.shared.types import Node, Vectors

LAYERS = (3, 8)
VIEWS = len(LAYERS) + 1  # a word in its text at each layer, and the word alone
PER_SIDE = 2 * (4 * VIEWS + 2) + 2  # features of the questions, and as many of the answers
SOUNDS_ALIKE = 0.78
REMEMBERED = 1000

_NAME = re.compile(r"\b[A-ZÀ-Þ][a-zß-ž]{2,}\b")


@dataclass(frozen=True)
class _Text:
    text: str
    words: list[str]
    vectors: Vectors
    """By view, then by word."""
    whole: Vectors


class Aligner:
    """Safe to share between threads."""

    def __init__(self, encoder: Embedder) -> None:
        self._encoder, self._lock = encoder, Lock()
        self._known: LRUCache[str, _Text] = LRUCache(REMEMBERED)

    def features(self, pairs: Sequence[tuple[Node, Node]]) -> list[list[float]]:
        """Each pair has its English card first."""
        texts = self._texts(
            {text for pair in pairs for card in pair for text in (card.question, card.answer)}
        )
        return [
            _compared(*(texts[text] for card in pair for text in (card.question, card.answer)))
            for pair in pairs
        ]

    def _texts(self, wanted: set[str]) -> dict[str, _Text]:
        with self._lock:
            found = {text: self._known[text] for text in wanted if text in self._known}
        new = sorted(wanted - found.keys())
        read = [as_read(text)[0] for text in new]
        words = [[word for word in wording(text).content.values() if word in text] for text in read]
        self._encoder.remember([*read, *(word for own in words for word in own)])
        for text, seen, own, tokens in zip(new, read, words, self._encoder.tokens(read, LAYERS), strict=True):
            whole, *alone = self._encoder.remember([seen, *own])
            rows = [
                [*np.split(_state(word, seen, tokens), len(LAYERS)), vector]
                for word, vector in zip(own, alone, strict=True)
            ]
            vectors = np.array(rows, dtype=np.float32).reshape(len(own), VIEWS, len(whole)).transpose(1, 0, 2)
            found[text] = _Text(
                seen, own, vectors / (np.linalg.norm(vectors, axis=2, keepdims=True) + 1e-9), whole
            )
        with self._lock:
            self._known.update(found)
        return found


def _state(word: str, text: str, tokens: Tokens) -> Vectors:
    start = text.index(word)
    inside = [n for n, (a, b) in enumerate(tokens.offsets) if a < start + len(word) and start < b]
    return np.asarray(tokens.states[inside].sum(axis=0))


def _compared(question: _Text, answer: _Text, their_question: _Text, their_answer: _Text) -> list[float]:
    """The questions' features, then the answers'. An answer's word may stand in the other card's question."""
    return [
        *_accounted(question, [their_question]),
        *_accounted(their_question, [question]),
        float(question.whole @ their_question.whole),
        (len(question.text) - 3.3 * len(their_question.text)) / 40,
        *_accounted(answer, [their_answer, their_question]),
        *_accounted(their_answer, [answer, question]),
        float(answer.whole @ their_answer.whole),
        max(_by_letter(answer, their_answer.text), default=0.0),
    ]


def _accounted(one: _Text, others: Sequence[_Text]) -> list[float]:
    """By each view: how well its words are matched on average, by rarity, and in the two worst cases."""
    theirs = np.concatenate([other.vectors for other in others], axis=1)
    if not one.words or not theirs.size:
        return [float(not one.words)] * (4 * VIEWS) + [len(one.words) / 8, 0.0]
    written = _by_letter(one, " ".join(other.text for other in others))
    best = np.maximum((one.vectors @ theirs.transpose(0, 2, 1)).max(axis=2), written)
    rarities = np.array([rarity(word) for word in one.words])
    worst = np.sort(best, axis=1)[:, [0, min(1, len(one.words) - 1)]]
    figures = np.column_stack([best.mean(axis=1), best @ rarities / rarities.sum(), worst])
    names = [n for n, word in enumerate(one.words) if word.isascii() and not word.islower()]
    return [*figures.ravel().tolist(), len(one.words) / 8, float(min(best[-1, names], default=1.0))]


def _by_letter(one: _Text, other: str) -> list[float]:
    """For each word: whether the other text has the very word, or it is a name that Chinese spells out."""
    english, chinese = (other, one.text) if has_han(one.text) else (one.text, other)
    names = {name: spelled(name, chinese) for name in _NAME.findall(english) if commonness(name) < 5}
    sure = {name: found for name, found in names.items() if found[0] >= SOUNDS_ALIKE}

    def score(word: str) -> float:
        if has_han(word):
            at = chinese.index(word)
            return max(
                (ratio for ratio, start, end in sure.values() if start < at + len(word) and at < end),
                default=0,
            )
        return 1.0 if word.casefold() in other.casefold() else sure.get(word, (0.0,))[0]

    return list(map(score, one.words))
