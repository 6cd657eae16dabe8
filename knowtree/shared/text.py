"""Primitives for text that mixes alphabets, Han characters and LaTeX."""

import hashlib
import json
import re
import unicodedata

BLANK = "____"
HAN = r"\u3400-\u9fff\uf900-\ufaff"
_WIDE = rf"{HAN}\u3000-\u30ff\uff00-\uffef"

# Pandoc's rule, which leaves "$5 and $10" alone: no space inside the dollars, no digit after them.
MATH = re.compile(r"\$(?:\$[^$]+\$\$|(?<![\\$]\$)(?![\s$])(?:[^$\\]|\\.)+(?<!\s)\$(?!\d))", re.DOTALL)
CODE = re.compile(r"`[^`]+`")
VERBATIM = re.compile(f"{CODE.pattern}|{MATH.pattern}", re.DOTALL)
WORD = re.compile(rf"[{HAN}]|[^\W_{HAN}]+")
SENTENCE_END = re.compile(r"[.!?。！？।؟][\"'”’」』)）\]*_]{0,4}$")

_HAN = re.compile(f"[{HAN}]")
_TOKEN = re.compile(rf"[^\W\d_{HAN}]{{1,7}}|\S")
_WIDE_BREAK = re.compile(rf"(?<=[{_WIDE}])\n(?=[{_WIDE}*$])|(?<=[*$])\n(?=[{_WIDE}])")
_UNPRINTABLE = re.compile(
    "\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\xad\u200b\ufeff\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff]"
)


def digest(*parts: object) -> str:
    """A SHA-256 of JSON-like values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def clean(text: str) -> str:
    """NFC text without the invisible characters that databases refuse and terminals obey."""
    return unicodedata.normalize("NFC", _UNPRINTABLE.sub("", text))


def unwrap(text: str) -> str:
    """One line, singly spaced. Chinese lines join without a space."""
    if text.isascii():
        return " ".join(text.split())
    lines = "\n".join(line.strip() for line in text.splitlines())
    return " ".join(_WIDE_BREAK.sub("", lines).split())


def count_tokens(text: str) -> int:
    """An estimate that needs no tokenizer: one per Han character, digit, mark or seven letters."""
    return len(_TOKEN.findall(text))


def count_words(text: str) -> float:
    """Length in English words or their like. A formula counts as one, a Han character as 0.6."""
    text = MATH.sub("x", text)
    return len(WORD.findall(text)) - 0.4 * len(_HAN.findall(text))


def has_han(text: str) -> bool:
    return not text.isascii() and bool(_HAN.search(text))


def punctuation_for(text: str) -> tuple[str, str]:
    """The colon after a label, and the mark between two labels."""
    return ("：", "，") if has_han(text) else (": ", " — ")


def mask(text: str, pattern: re.Pattern[str], filler: str = "X") -> str:
    """Overwrite each match, keeping every offset."""
    return pattern.sub(lambda match: filler * len(match[0]), text)


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
