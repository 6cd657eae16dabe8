"""Small differences of wording that reverse a meaning, and that an embedding barely notices."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import combinations, groupby, pairwise

from anyascii import anyascii

from knowtree.knowledge.terms import stem
from knowtree.models.builtin.cues import lexicon_file, word_list
from knowtree.shared.text import has_han

_SETS = [
    [{stem(word) for word in side.split(",")} for side in line.split()]
    for line in lexicon_file("contrasts.txt").splitlines()
    if not line.startswith("#")
]
_OPPOSED_PREFIXES = [entry.split("/") for entry in word_list("opposed_prefixes")]
LIST_WORDS = ("and", "or", "和", "与", "或", "及", "、")
_SOUNDS = str.maketrans("bpfvdtgkqcxszjlrmn", "PPFFTTKKKKSSSSLLMN", "aeiouyhw -.'")


def opposed(a: str, b: str) -> bool:
    """Whether each text takes a different side of some contrast."""
    ours, theirs = _words(a), _words(b)
    for sides in _SETS:
        taken = [
            {n for n, side in enumerate(sides) if _mentions(text, words, side)}
            for text, words in ((a, ours), (b, theirs))
        ]
        if taken[0] - taken[1] and taken[1] - taken[0]:
            return True
    if any(_by_prefix(x, y) or _by_prefix(y, x) for x in ours - theirs for y in theirs - ours):
        return True
    only_ours, only_theirs = set(a) - set(b), set(b) - set(a)
    return any(set(two) & only_ours and set(two) & only_theirs for two in word_list("opposed_characters"))


def takes_a_side(word: str) -> bool:
    """Whether a word narrows a question, as "maximum" or "summer" does."""
    return any(word in side for sides in _SETS for side in sides)


def swapped(a: Sequence[str], b: Sequence[str], shared: set[str]) -> bool:
    """Whether two shared phrases have changed places: each stands among the other's former neighbours."""
    together = {pair for pair in pairwise(a) if set(pair) <= shared} & set(pairwise(b))
    first, second = _phrases(a, together), _phrases(b, together)
    places = {
        p: (first.index(p), second.index(p))
        for p in first
        if p[0] in shared and first.count(p) == second.count(p) == 1
    }

    padded = [[("^",), ("^",), *phrases, ("$",), ("$",)] for phrases in (first, second)]

    def fit(i: int, j: int) -> int:
        """How many of the two phrases on either side are the same. An end of the text counts once."""
        around = {step: (padded[0][i + 2 + step], padded[1][j + 2 + step]) for step in (-2, -1, 1, 2)}
        return sum(
            x == y and (abs(step) == 1 or x not in (("^",), ("$",))) for step, (x, y) in around.items()
        )

    for (i, j), (k, m) in combinations(places.values(), 2):
        listed = k - i == j - m == 2 and first[i + 1][0] in LIST_WORDS
        if j > m and not listed and fit(i, m) + fit(k, j) >= max(3, fit(i, j) + fit(k, m) + 2):
            return True
    return False


def exchanged(a: Sequence[str], b: Sequence[str]) -> bool:
    """Whether two texts line up but for two places, each of which holds what the other held."""
    edits = SequenceMatcher(None, a, b, autojunk=False).get_opcodes()
    places = [(set(a[i:j]), set(b[k:m]), i, j) for edit, i, j, k, m in edits if edit == "replace"]
    return any(
        ours & their_other and our_other & theirs and not (start - end == 1 and a[end] in LIST_WORDS)
        for (ours, theirs, _, end), (our_other, their_other, start, _) in combinations(places, 2)
    )


def _phrases(words: Sequence[str], together: set[tuple[str, str]]) -> list[tuple[str, ...]]:
    phrases: list[tuple[str, ...]] = []
    for word in words:
        if phrases and (phrases[-1][-1], word) in together:
            phrases[-1] += (word,)
        else:
            phrases.append((word,))
    return phrases


def sounds_like(a: str, b: str) -> bool:
    """Whether a Chinese name spells out a foreign one, as 堪培拉 does Canberra, or the reverse."""
    if has_han(a) == has_han(b):
        return False
    spelled = [re.sub(r"[^a-z]", "", anyascii(name).lower()) for name in (a, b)]
    first, second = (_consonants(name) for name in spelled)
    return spelled[0] == spelled[1] or (len(first) >= 3 and first == second)


def _consonants(name: str) -> str:
    name = re.sub("ch|c(?=[ei])", "s", name.replace("ph", "f").replace("ng", "n"))
    return "".join(sound for sound, _ in groupby(name.translate(_SOUNDS)))


def _words(text: str) -> set[str]:
    return {stem(word) for word in re.findall(r"[a-z]+", text.lower().replace("non-", "non"))}


def _mentions(text: str, words: set[str], side: set[str]) -> bool:
    return bool(words & side) or any(word in text for word in side if not word.isascii())


def _by_prefix(a: str, b: str) -> bool:
    if len(b) > 3 and any(a == prefix + b for prefix in word_list("negating_prefixes")):
        return True
    return any(a.startswith(x) and b == y + a[len(x) :] and len(a) > len(x) + 2 for x, y in _OPPOSED_PREFIXES)
