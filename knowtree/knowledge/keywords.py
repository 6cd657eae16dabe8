"""What search matches: keywords, and names as runs of tokens. Each is stored as a 32-bit hash.

Stored passages hold these hashes, so a change here needs a migration that has them indexed again.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import chain
from zlib import crc32

from anyascii import anyascii

from knowtree.knowledge.terms import stem
from knowtree.shared.languages import FUNCTION_WORDS
from knowtree.shared.text import HAN

MAX_NAME_TOKENS = 12
WEAK = 0.3  # the weight in a query of a Han character alone, or beside a function word

_UNSPACED = rf"{HAN}\u3040-\u30ff"
_LETTER = rf"[^\W\d_{_UNSPACED}]"
_NUMBER = r"\d{1,3}(?:,\d{3})+(?!\d)|\d+(?:\.\d+)?"
_PART = re.compile(rf"{_NUMBER}|{_LETTER}{{1,40}}")
TOKEN = re.compile(rf"[{_UNSPACED}]|{_NUMBER}|(?<!\w['’])s\b|(?!s\b){_LETTER}{{1,40}}")
"""Of a name. The s of a possessive is none."""
_COMPOUND = re.compile(rf"(?:{_PART.pattern})(?:[-_‑]?(?:{_PART.pattern})){{0,7}}")
CODE = re.compile(r"(?<![A-Za-z\d-])(?=[A-Z\d-]*\d)[A-Z][A-Z\d]*(?:-[A-Z\d]+)*(?![A-Za-z\d])")
_QUALIFIER = re.compile(r" ?[(（].*[)）]$")
_RUN = re.compile(f"[{_UNSPACED}]+")
_GLUE = re.compile("|".join(sorted(word for word in FUNCTION_WORDS["zh"] if len(word) > 1)) + "|[的了是吗呢]")


class Field(IntEnum):
    """A hash starts from one of these, so that one index holds them all."""

    KEYWORD = 0
    NAME = 1
    """The passage mentions it."""
    SUBJECT = 2
    """The passage is about it: it is its title or heading, or opens it."""
    SUBJECT_WORD = 3


def hashed(field: Field, *tokens: str) -> int:
    return crc32(" ".join(("", *tokens)).encode(), field)


@lru_cache(maxsize=200_000)
def normal(word: str) -> str:
    """Without case, accents or an English ending."""
    word = unicodedata.normalize("NFKC", word).replace(",", "")
    return stem(anyascii(word) if max(word) < "\u0250" or "\u1e00" <= max(word) < "\u1f00" else word)


def tokens(text: str) -> tuple[str, ...]:
    """Two spellings of a name have the same."""
    return tuple(map(normal, TOKEN.findall(text)))


def unqualified(name: str) -> str:
    """Mercury, of "Mercury (planet)"."""
    return _QUALIFIER.sub("", name) or name


def is_function_word(word: str) -> bool:
    return word.lower() in FUNCTION_WORDS["en"] or word in FUNCTION_WORDS["zh"]


def keywords(text: str) -> list[str]:
    """Words, numbers, Han characters and their pairs. GPIO34 and Li-Po count whole, and part by part."""
    text = unicodedata.normalize("NFKC", text)
    found = _spaced_keywords(text)
    for run in () if text.isascii() else _RUN.findall(text):
        found += [*run, *_pairs(run)]
    return found


def overlap(a: str, b: str) -> bool:
    """One of them has every keyword of the other, as "the north pump house" and "pump house" do."""
    ours, theirs = set(keywords(a)), set(keywords(b))
    return bool(ours and theirs) and (ours <= theirs or theirs <= ours)


def weighted_keywords(query: str) -> dict[str, float]:
    query = unicodedata.normalize("NFKC", query)
    pairs = (pair for run in _RUN.findall(_GLUE.sub(" ", query)) for pair in _pairs(run))
    return dict.fromkeys(keywords(query), WEAK) | dict.fromkeys([*_spaced_keywords(query), *pairs], 1.0)


def runs(field: Field, words: Sequence[str], starts: Sequence[int]) -> Iterator[tuple[int, int, int]]:
    """The hash, start and end of every run of these tokens that could be a name."""
    encoded = [f" {word}".encode() for word in words]
    for start in starts:
        value: int = field
        for end, word in enumerate(encoded[start : start + MAX_NAME_TOKENS], start + 1):
            yield (value := crc32(word, value)), start, end


def _spaced_keywords(text: str) -> list[str]:
    return list(chain.from_iterable(map(_of_word, _RUN.sub(" ", text).split())))


@lru_cache(maxsize=100_000)
def _of_word(word: str) -> tuple[str, ...]:
    return tuple(keyword for compound in _COMPOUND.findall(word) for keyword in _of_compound(compound))


def _of_compound(compound: str) -> tuple[str, ...]:
    parts = _PART.findall(compound)
    whole = [normal("".join(parts))] if len(parts) > 1 and not "".join(parts).isdecimal() else []
    # US and WHO are names, though "us" and "who" are function words.
    kept = (part for part in parts if not is_function_word(part) or (part.isupper() and len(part) > 1))
    return (*map(normal, kept), *whole)


def _pairs(run: str) -> list[str]:
    return [run[n : n + 2] for n in range(len(run) - 1)]
