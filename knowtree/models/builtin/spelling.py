"""Where a Chinese text spells a foreign name out by its sound: Ratzel, 拉采尔."""

import re
from difflib import SequenceMatcher
from functools import lru_cache

from anyascii import anyascii

from knowtree.shared.text import HAN

LONGEST = 6  # characters

_PINYIN = [
    ("zh|ch|sh|[cqxzj]", "s"),
    ("^er$", "l"),
    ("ng$", "n"),
    ("(?<=[sk])[ie]$|(?<=[bpf])u$|(?<=[dt])e$", ""),
]
_LATIN = [
    ("ph", "f"),
    ("t?[sc]h|tz|ts|th|c(?=[eiy])|[zj]", "s"),
    ("ck|[cq]", "k"),
    ("x", "ks"),
    ("ng", "n"),
    ("e$", ""),
]
_ALIKE = str.maketrans("bdgvryoe", "ptkwliua")


@lru_cache(maxsize=20_000)
def spelled(name: str, text: str) -> tuple[float, int, int]:
    """How well its best stretch matches, from 0 to 1, and where that starts and ends."""
    matcher, best = SequenceMatcher(None, "", _sound(name, latin=True), autojunk=False), (0.0, 0, 0)
    for run in re.finditer(f"[{HAN}]{{2,}}", text):
        for start in range(run.start(), run.end() - 1):
            for end in range(start + 2, min(run.end(), start + LONGEST) + 1):
                matcher.set_seq1("".join(map(_sound, text[start:end])))
                if matcher.real_quick_ratio() > best[0] and matcher.quick_ratio() > best[0]:
                    best = max(best, (matcher.ratio(), start, end))
    return best


@lru_cache(maxsize=20_000)
def _sound(text: str, latin: bool = False) -> str:
    letters = re.sub("[^a-z]", "", anyascii(text).lower())
    for pattern, sound in _LATIN if latin else _PINYIN:
        letters = re.sub(pattern, sound, letters)
    return re.sub(r"(.)\1+", r"\1", letters.translate(_ALIKE))
