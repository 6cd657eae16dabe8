"""Whether an English question and a Chinese one differ by one thing put in another's place.

The trained judge forgives a loose translation, and so forgives 德国 for Austria. This does not.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise, product

from knowtree.models.builtin.spelling import spelled
from knowtree.models.builtin.wording import Wording
from knowtree.models.builtin.words import commonness, tagged
from knowtree.models.embedder import Embedder

SHORT = 4  # words that carry meaning. In a longer question only well-known names are compared
NOUN, NAME, PHRASE = 0.68, 0.78, 0.8  # the cosines of a translation
SOUNDS_ALIKE = 0.7


def has_exchange(english: Wording, chinese: Wording, encoder: Embedder) -> bool:
    ours, theirs = list(english.content.values()), list(chinese.content.values())
    best = _best_matches(ours, theirs, chinese, encoder)
    is_short = len(ours) <= SHORT

    def strays(side: Wording, language: str) -> Iterator[str]:
        """The sort of each word that the other question lacks."""
        names = {side.content[stem] for stem in side.names}
        for word in tagged(side.text, language):
            score, usual = best.get(word.text, 1), commonness(word.text)
            if len(word.text) == 1 or (language == "en" and usual < 2.6):  # the encoder does not know it
                continue
            if word.text in names and score < NAME and (is_short or 3.2 < usual < 5.3):
                yield "name"
            if is_short and word.tag in "NP" and score < NOUN:
                yield "noun"

    return not set(strays(english, "en")).isdisjoint(strays(chinese, "zh"))


def _best_matches(
    ours: Sequence[str], theirs: Sequence[str], chinese: Wording, encoder: Embedder
) -> dict[str, float]:
    """For each word of either: alone, or with its neighbour, since the languages cut words differently."""
    phrases = [
        {word: (word,) for word in words} | {space.join(two): two for two in pairwise(run)}
        for words, run, space in ((ours, ours, " "), (theirs, list(filter(str.isalpha, chinese.words)), ""))
    ]
    encoder.remember([*phrases[0], *phrases[1]])
    best = dict.fromkeys([*ours, *theirs], 0.0)
    for (a, a_words), (b, b_words) in product(phrases[0].items(), phrases[1].items()):
        cosine = 1.0 if a.casefold() == b.casefold() else encoder.cosine(a, b)
        for words in (a_words, b_words):
            if len(words) == 1 or cosine > PHRASE:
                best |= {word: max(best[word], cosine) for word in words if word in best}
    for name in filter(str.istitle, ours):
        ratio, start, end = spelled(name, chinese.text)
        if ratio >= SOUNDS_ALIKE:
            spelling = chinese.text[start:end]
            best |= dict.fromkeys(
                [name, *(word for word in theirs if word in spelling or spelling in word)], 1.0
            )
    return best
