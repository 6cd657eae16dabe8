"""The terms of a text: words, Chinese bigrams and formula symbols."""

import re
from functools import lru_cache
from threading import Lock

from Stemmer import Stemmer

from knowtree.shared.languages import FUNCTION_WORDS
from knowtree.shared.text import HAN, MATH, has_han

_WORD = re.compile(rf"(?<![^\W_{HAN}])[^\W\d_{HAN}][^\W_{HAN}]{{1,39}}")
_HAN_RUN = re.compile(f"[{HAN}]+")
_HAN_GLUE = re.compile(
    "|".join([*sorted(word for word in FUNCTION_WORDS["zh"] if len(word) > 1), "[的了是在和与及或吗呢]"])
)
_SYMBOL = re.compile(r"\\[A-Za-z]{2,20}")
_TYPESETTING = re.compile(
    r"\\(math\w+|text\w*|left|right|begin|end|frac|[lc]?dots?|q?quad|in|times|operatorname|top)"
)
_STEMMER, _STEMMING = Stemmer("english", 0), Lock()


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    with _STEMMING:  # a stemmer keeps its state in itself
        return str(_STEMMER.stemWord(word.lower()))


def terms(text: str) -> set[str]:
    symbols = {
        s for formula in MATH.findall(text) for s in _SYMBOL.findall(formula) if not _TYPESETTING.fullmatch(s)
    }
    prose = MATH.sub(" ", text)
    words = map(stem, set(_WORD.findall(prose.lower())) - FUNCTION_WORDS["en"])
    runs = _HAN_RUN.findall(_HAN_GLUE.sub(" ", prose)) if has_han(prose) else ()
    return symbols.union(words, (run[n : n + 2] for run in runs for n in range(len(run) - 1)))
