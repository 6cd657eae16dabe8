"""Join lines, and decide whether a hyphen at a line's end belongs to its word."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, cached_property

from knowtree.documents.markup import PAGE_MARK
from knowtree.shared.text import HAN

_LETTERS = rf"[^\W\d_{HAN}]"
_BROKEN = re.compile(rf"(-?)({_LETTERS}+)[-‐]$")
_WORD = re.compile(rf"{_LETTERS}+(?:-{_LETTERS}+)?")
_WIDE = re.compile(rf"[{HAN}\u3000-\u30ff\uff00-\uffef]")
_UNBROKEN = re.compile(r"\S[-‐–—/@]$|(?:://|www\.)\S*[._=%?&]$")
_SUSPENDED = ("and", "or", "to")  # as in "pre- and post-war"


@cache
def english() -> dict[str, float]:
    """The commoner words, each with its frequency."""
    import wordfreq

    return wordfreq.get_frequency_dict("en", "small")


class Vocabulary:
    """The words of one document."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._text = "\n".join(lines)

    def mend(self, lines: Sequence[str]) -> str:
        """A line may begin with the mark of its page."""
        parts = list(lines[:1])
        for line in lines[1:]:
            end, start = parts[-1][-80:], PAGE_MARK.sub("", line[:60])
            broken, tail = _BROKEN.search(end), _WORD.match(start)
            if broken and tail and tail[0] in _SUSPENDED and not self._is_word(broken[2] + tail[0]):
                parts[-1] += " "
            elif broken and tail:
                kept = self._is_compound(broken[2], tail[0], inside=bool(broken[1]))
                parts[-1] = parts[-1] if kept else parts[-1][:-1]
            elif not _runs_on(end, start):
                parts[-1] += " "
            parts.append(line)
        return "".join(parts)

    @cached_property
    def _words(self) -> set[str]:
        """The halves of a broken word are no evidence."""
        whole = re.sub(rf"(?<!{_LETTERS}){_LETTERS}+-\n{_LETTERS}+", " ", self._text)
        return set(_WORD.findall(whole.lower()))

    def _is_word(self, word: str) -> bool:
        return word.lower() in self._words or word.lower() in english()

    def _is_compound(self, head: str, rest: str, *, inside: bool) -> bool:
        """`inside` says that the head follows another hyphen."""
        tail = rest.partition("-")[0]
        if (head + tail).lower() in self._words:
            return False
        if f"{head}-{tail}".lower() in self._words or head[-1].isupper() != tail[0].isupper():
            return True
        words = self._is_word(head) and self._is_word(tail)
        if words and inside and tail != rest:
            return True
        return (
            words
            and not self._is_word(head + tail)
            and (inside or tail != rest or min(len(head), len(tail)) > 3)
        )


def _runs_on(end: str, start: str) -> bool:
    """Chinese breaks anywhere, and an address or a range after its punctuation."""
    if _WIDE.match(end[-1:]) or _WIDE.match(start):
        return True
    sentence_follows = end.endswith(".") and (start[:1].isupper() and "/" not in start.partition(" ")[0])
    return bool(_UNBROKEN.search(end)) and not sentence_follows
