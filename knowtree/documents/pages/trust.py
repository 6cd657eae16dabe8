"""Whether a page's text layer says what the page shows."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from knowtree.documents.pages.geometry import Piece
from knowtree.documents.pages.hyphens import english
from knowtree.shared.languages import FUNCTION_WORDS
from knowtree.shared.text import HAN

SAMPLE = 10  # lines

_UNMAPPED = re.compile("[\ufffd\ue000-\uf8ff]")
_TOKEN = re.compile(rf"[{HAN}]|[^\s\d{HAN}.,;:()，。、；：（）/%_\[\]*-]{{2,}}")
_COMMON = frozenset().union(*FUNCTION_WORDS.values())


def is_unmapped(pieces: Sequence[Piece]) -> bool:
    """Its fonts do not say which letters they draw."""
    text = "".join(piece.text for piece in pieces)
    return len(_UNMAPPED.findall(text)) > len(text) / 5


def is_doubtful(pieces: Sequence[Piece]) -> bool:
    """It holds few words of English or Chinese, as a wrongly mapped font and another language both do."""
    tokens = _TOKEN.findall(" ".join(piece.text for piece in pieces)[:1500].lower())
    if sum(map(len, tokens)) < 40 or sum(token in _COMMON for token in tokens) > len(tokens) / 12:
        return False
    return _sense(tokens) < 0.35


def sample(pieces: Sequence[Piece]) -> list[Piece]:
    return sorted(pieces, key=lambda piece: len(piece.text))[-SAMPLE:]


def is_contradicted(lines: Sequence[Piece], seen: Sequence[tuple[str, float]], agreement: float) -> bool:
    """Only a reading that makes sense can contradict it: OCR knows two languages, and the layer any."""
    if _sense(_TOKEN.findall(" ".join(text for text, _ in seen).lower())) < 0.6:
        return False
    said, shown = (
        re.findall(r"\w", "".join(t)) for t in ([p.text for p in lines], [text for text, _ in seen])
    )
    return SequenceMatcher(None, said, shown, autojunk=False).ratio() < agreement


def _sense(tokens: Sequence[str]) -> float:
    return sum(map(_is_known, tokens)) / max(len(tokens), 1)


def _is_known(token: str) -> bool:
    if len(token) > 1:
        return token.strip("\"'“”‘’?!") in english()
    # Both encodings list the characters of everyday use first.
    simplified, traditional = token.encode("gb2312", "ignore"), token.encode("big5", "ignore")
    return b"\xb0" < simplified < b"\xd8" or b"\xa4" < traditional < b"\xc6"
