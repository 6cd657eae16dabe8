"""Whether two texts say the same thing, word by word. Numbers and negation are left to the guards."""

from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from itertools import combinations, pairwise

from knowtree.models.builtin.contrasts import (
    LIST_WORDS,
    exchanged,
    opposed,
    sounds_like,
    swapped,
    takes_a_side,
)
from knowtree.models.builtin.wording import Wording
from knowtree.models.builtin.words import commonness
from knowtree.models.embedder import Embedder
from knowtree.shared.text import has_han

MAX_WORDS = 150  # longer texts match only word for word
LONG = 5  # words in common
SAME_ROOT = 0.88
SYNONYM = 0.85
NAME_TRANSLATION = 0.8
TRANSLATION = 0.55

_PASSIVE = {"by", "被", "由"}
_LINKS = "of to from in into on at than by for with 从 到 比 向 于 对".split()


class Match(IntEnum):
    NO = 0
    """Something in the words rules it out: another name, an opposite, exchanged roles."""
    LOOSE = 1
    """The words neither match nor rule a match out."""
    CLOSE = 2
    """Reworded so that a few ordinary words find no counterpart."""
    FULL = 3


def match(a: Wording, b: Wording, embedder: Embedder, beside: tuple[Wording, Wording] | None = None) -> Match:
    """`beside` is the rest of each card, where a word of the other's text may stand instead."""
    if sorted(a.formulas) != sorted(b.formulas) or max(len(a.words), len(b.words)) > MAX_WORDS:
        return Match.FULL if (a.words, a.formulas) == (b.words, b.formulas) else Match.NO
    if opposed(a.text, b.text) or (a.symbols - b.symbols and b.symbols - a.symbols):
        return Match.NO
    if Counter(a.codes) - Counter(b.codes) and Counter(b.codes) - Counter(a.codes):
        return Match.NO
    if _roles_differ(a, b):  # unless the grammar changed too: "preference pairs", "pairs of preferences"
        regrammared = ("of" in a.words) != ("of" in b.words)
        return Match.LOOSE if regrammared and not (a.names or b.names or a.chinese) else Match.NO
    if a.names & set(_unmatched(a, [b])) and b.names & set(_unmatched(b, [a])) and a.chinese == b.chinese:
        return Match.NO  # each names something else, even if the other's answer has it
    ours = _unmatched(a, [b, *([beside[1]] if beside else [])])
    theirs = _unmatched(b, [a, *([beside[0]] if beside else [])])
    if a.chinese != b.chinese:
        return (
            Match.LOOSE if len(ours) + len(theirs) > 24 else _across_languages(a, b, ours, theirs, embedder)
        )
    return _within_a_language(a, b, ours, theirs, embedder)


def _within_a_language(
    a: Wording, b: Wording, ours: list[str], theirs: list[str], embedder: Embedder
) -> Match:
    """`ours` and `theirs` are the words that the other text lacks."""
    if not a.chinese and (a.names & set(ours) or b.names & set(theirs)):
        return Match.NO
    if len(ours) + len(theirs) > 12:
        return Match.LOOSE
    ours, theirs = _without_synonyms(ours, a, b, embedder), _without_synonyms(theirs, b, a, embedder)
    if a.names & set(ours) or b.names & set(theirs):
        return Match.NO
    if not ours and not theirs:
        return Match.FULL
    if a.asks_for and b.asks_for and a.asks_for in ours and b.asks_for in theirs:
        return Match.NO
    ours, theirs = [w for w in ours if w != a.asks_for], [w for w in theirs if w != b.asks_for]
    rare = any(
        commonness(side.content[word]) < 3.3 for side, words in ((a, ours), (b, theirs)) for word in words
    )
    narrowed = len(ours + theirs) == 1 and any(map(takes_a_side, ours + theirs))
    few = len(ours) + len(theirs) <= max(2, (len(a.content) + len(b.content)) / 3)
    substituted = _substituted(a, b, ours, theirs)
    if narrowed or (rare and substituted):
        return Match.NO
    return Match.CLOSE if few and not (rare or substituted) else Match.LOOSE


def _unmatched(one: Wording, others: Sequence[Wording]) -> list[str]:
    stems = {word for other in others for word in other.words}
    places = {
        name.removesuffix("n") for other in others for name in other.names if name.endswith(("a", "an"))
    }
    stems |= places | {f"{place}n" for place in places}  # Africa, African
    text = " ".join(other.text for other in others)
    # Chinese words are cut differently in different sentences, so they are looked for by their characters.
    return [
        w
        for w in one.content
        if w not in stems and not (has_han(w) and all(c in text for c in w.rstrip("市省") or w))
    ]


def _without_synonyms(words: Sequence[str], one: Wording, other: Wording, embedder: Embedder) -> list[str]:
    free = [
        word
        for word in other.content
        if word not in one.content and (other.chinese or word not in other.names)
    ]

    if words and free:
        embedder.remember([*(one.content[x] for x in words), *(other.content[y] for y in free)])

    def synonyms(x: str, y: str) -> bool:
        a, b = one.content[x], other.content[y]
        if has_han(a):  # words that differ only before a shared ending are kinds of one thing: 病假, 事假
            return embedder.cosine(a, b) >= (SYNONYM - 0.05 if a in b or b in a else SAME_ROOT) and (
                a[-1] != b[-1] or a in b or b in a
            )
        if len(x) >= 4 and x[:4] == y[:4] and embedder.cosine(a, b) >= SAME_ROOT:
            return True
        # Rare words lie close merely by belonging to one field: mitosis, meiosis.
        return min(commonness(a), commonness(b)) >= 3.5 and embedder.cosine(a, b) >= SYNONYM

    return [x for x in words if not any(synonyms(x, y) for y in free)]


def _substituted(a: Wording, b: Wording, ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """One word in the very place of another that is no synonym is a change of meaning, not of wording."""

    def places(side: Wording, words: Sequence[str]) -> set[tuple[str, str]]:
        padded = ("", *side.words, "")
        return {(padded[n - 1], padded[n + 1]) for n, word in enumerate(padded) if word in words}

    same_frame = [w for w in a.words if w not in ours] == [w for w in b.words if w not in theirs]
    return bool(places(a, ours) & places(b, theirs)) or (same_frame and bool(ours) and bool(theirs))


def same_order(a: Wording, b: Wording) -> bool:
    """Of the words that they share: "Who succeeded Nixon?" is not "Whom did Nixon succeed?"."""
    return [w for w in a.content if w in b.content] == [w for w in b.content if w in a.content]


def _roles_differ(a: Wording, b: Wording) -> bool:
    """Who bought whom, and from where to where."""
    if a.chinese != b.chinese:
        return False
    shared = set(a.content) & set(b.content)
    if _numbers_moved(a, b, shared) or exchanged(
        *([w for w in s.words if w in s.content or w in LIST_WORDS] for s in (a, b))
    ):
        return True
    # In a long text too much can hang on the order of the words.
    if len(shared) > LONG and not same_order(a, b):
        return True
    if bool(_PASSIVE & set(a.words)) != bool(_PASSIVE & set(b.words)):
        # The passive turns the order round, so there the same order of names is the change.
        orders = [[word for word in side.words if word in shared & a.names] for side in (a, b)]
        apart = len(orders[0]) == 2 and a.words.index(orders[0][1]) - a.words.index(orders[0][0]) > 1
        return (apart and orders[0] == orders[1]) or (len(orders[0]) > 2 and orders[0] != orders[1])
    links = [
        {w: before for before, w in pairwise(side.words) if w in shared and before in _LINKS}
        for side in (a, b)
    ]
    relinked = any(
        links[1].get(x) == links[0][y] != links[0][x] == links[1].get(y) for x, y in combinations(links[0], 2)
    )
    return relinked or swapped(a.words, b.words, shared)


def _numbers_moved(a: Wording, b: Wording, shared: set[str]) -> bool:
    """The same numbers, but either they or the words that they go with are in another order."""
    if len(a.numbers) < 2 or sorted(a.numbers) != sorted(b.numbers) or len(shared) < 2:
        return False
    return same_order(a, b) != (a.numbers == b.numbers)


def _across_languages(
    a: Wording, b: Wording, ours: Sequence[str], theirs: Sequence[str], embedder: Embedder
) -> Match:
    """Every English word needs a counterpart among the Chinese words, or pairs of them."""
    english, chinese, missing, extra = (b, a, theirs, ours) if a.chinese else (a, b, ours, theirs)
    if any(word.isascii() for word in extra):
        return Match.NO
    han = [word for word in chinese.words if has_han(word)]
    options = {*extra, *(x + y for x, y in pairwise(han) if x in extra or y in extra)}

    names = {
        word for word in english.names if commonness(english.content[word]) < 5.5
    }  # not the "New" of New Zealand

    embedder.remember([*options, *english.content.values()])

    def translated(word: str) -> bool:
        spelling, threshold = english.content[word], NAME_TRANSLATION if word in names else TRANSLATION
        return any(
            sounds_like(spelling, option) or embedder.cosine(spelling, option) >= threshold
            for option in options
        )

    lost = {word for word in missing if not translated(word)}
    if lost & names or len(lost) > len(english.content) / 3:
        return Match.NO
    spellings = [english.content[word] for word in english.content]
    added = [
        word
        for word in extra
        if not any(embedder.cosine(word, s) >= TRANSLATION or sounds_like(word, s) for s in spellings)
    ]
    if not lost and any(map(takes_a_side, added)):
        return Match.NO
    return Match.CLOSE if lost or added else Match.FULL
