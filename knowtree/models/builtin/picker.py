"""Which words of a sentence people would ask for, in any language that the encoder reads."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import Any

from knowtree.models.builtin import weights
from knowtree.models.embedder import Embedder
from knowtree.shared.text import HAN, VERBATIM

LAYERS = (4, 9)
INPUTS = 384 * len(LAYERS)
LIKELIEST = 40

# Whether Chinese has spaces round a name or a figure is the typist's habit, and must not sway the choice.
_UNSEEN = re.compile(
    rf"({VERBATIM.pattern})|(?<=[{HAN}，。、；：（）]) +| +(?=[{HAN}，。、；：（）])", re.DOTALL
)


class Wh(IntEnum):
    """What kind of question a span answers."""

    THING = 0
    PERSON = 1
    PLACE = 2
    TIME = 3
    AMOUNT = 4
    REASON = 5
    MANNER = 6


_WHICH = r"\b(?:what|which) (?:\w+ )?"
_CUES = {
    Wh.REASON: r"^why\b|为什么|为何|原因",
    Wh.AMOUNT: rf"\bhow (?:many|much|long|old|far|large|big|high)|{_WHICH}percent|多[少久长大高远]|几(?!乎)",
    Wh.TIME: rf"^when\b|{_WHICH}(?:year|date|day|month|century|decade)"
    r"|何时|什么时[候间]|[哪何]一?个?(?:年|天|世纪)",
    Wh.PERSON: r"^who|\b(?:by|to|with|was|is) whom?\b|谁|何人|哪一?位|哪一?个人",
    Wh.PLACE: rf"^where\b|{_WHICH}(?:country|city|town|state|region|island)s?\b"
    r"|哪[里儿边]|何[处地]|什么地方|哪一?[个座]?(?:国|城|地|省|州|县|岛)",
    Wh.MANNER: r"^how\b|如何|怎[么样]",
}


def kind_of(question: str) -> Wh:
    return next((kind for kind, cue in _CUES.items() if re.search(cue, question, re.IGNORECASE)), Wh.THING)


def as_read(text: str) -> tuple[str, list[tuple[int, int]]]:
    """The text that the encoder gets, with a letter for each formula, and where each character came from."""
    read, places, done = "", list[tuple[int, int]](), 0
    for found in _UNSEEN.finditer(text):
        read += text[done : found.start()] + ("X" if found[1] else "")
        places += [(n, n + 1) for n in range(done, found.start())] + ([found.span()] if found[1] else [])
        done = found.end()
    return read + text[done:], places + [(n, n + 1) for n in range(done, len(text))]


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    kind: Wh
    likelihood: float
    """That someone who reads the sentence asks for exactly this."""


class Picker:
    def __init__(self, encoder: Embedder, folder: Path) -> None:
        self._encoder, self._folder = encoder, folder

    def spans(self, texts: Sequence[str]) -> list[list[Span]]:
        """The likeliest of each text, best first."""
        import torch

        read = [as_read(text) for text in texts]
        encoded = self._encoder.tokens([seen for seen, _ in read], LAYERS)
        found = []
        for (_, places), tokens in zip(read, encoded, strict=True):
            spans = []
            if tokens.offsets:
                scores, _, kinds = self._network([torch.from_numpy(tokens.states)])
                best = scores[0].flatten().topk(min(LIKELIEST, len(tokens.offsets)))
                for likelihood, index in zip(best.values.exp().tolist(), best.indices.tolist(), strict=True):
                    first, width = divmod(index, scores.shape[2])
                    start, end = tokens.offsets[first][0], tokens.offsets[first + width][1]
                    kind = Wh(int(kinds[0, first, width].argmax()))
                    spans.append(Span(places[start][0], places[end - 1][1], kind, likelihood))
            found.append(spans)
        return found

    @cached_property
    def _network(self) -> Any:
        from knowtree.models.builtin.networks import SpanNetwork

        return weights.load(SpanNetwork(INPUTS, len(Wh)), self._folder)
