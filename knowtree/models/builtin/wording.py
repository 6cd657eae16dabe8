"""A text taken apart into what the built-in judge compares."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from knowtree.knowledge.quantities import quantities, without_quantities
from knowtree.knowledge.terms import stem
from knowtree.models.builtin.cues import word_list
from knowtree.models.builtin.words import NAME, NOUN, tagged
from knowtree.shared.languages import FUNCTION_WORDS
from knowtree.shared.text import BLANK, CODE, MATH, has_han

_GLUE = FUNCTION_WORDS["en"] | FUNCTION_WORDS["zh"] | set(map(stem, word_list("glue")))
_HOW_MANY = re.compile(
    r"(?:多少|几)个?(?:[天年月日岁米度元次人种]|小时|分钟|公里|千米)?"
    r"|(?<=[Hh]ow many )(?:days|years|months|hours)"
)
_SYMBOL = re.compile(
    rf"{CODE.pattern}|!=|[*<>=^&|+×÷≤≥≠]+|(?<= )[-/](?= )|(?<=\b[a-z])/(?=[a-z]\b)|(?<!\S)--?[A-Za-z]+"
)
_CODE = re.compile(r"(?<![A-Za-z\d])[A-Z][A-Z\d]+(?:- ?[A-Z\d]+)+(?![a-z])")
_WHICH = {"what", "which", "much", "many", "什么", "哪个", "哪种", "座", "哪座", "哪条", "条"}
_UNCOUNTED = {"a", "an", "the", ",", "，", ".", "。", "?", "？"}


@dataclass(frozen=True)
class Wording:
    text: str
    """Without its numbers, units and formulas."""
    words: tuple[str, ...]
    """Every word, stemmed, in order."""
    content: dict[str, str]
    """The stem and the spelling of each word that carries meaning."""
    names: frozenset[str]
    numbers: tuple[str, ...]
    formulas: tuple[str, ...]
    symbols: frozenset[str]
    """Operators and code, which must match to the letter."""
    codes: tuple[str, ...]
    """Such as a part number, which is another with one more letter."""
    asks_for: str | None
    """The "city" of "Which city…?", which "Where…?" leaves unsaid."""

    @property
    def chinese(self) -> bool:
        return has_han(self.text)


@lru_cache(maxsize=5000)
def wording(text: str) -> Wording:
    formulas = tuple(
        re.sub(r"\\(?:math\w+|text\w*|left|right|operatorname)|\\[,;! ]|[\s{}$]|[.,]\$", "", f)
        for f in MATH.findall(text)
    )
    prose = without_quantities(MATH.sub(" ", text).replace(BLANK, " ")).replace("-", " ")
    prose = re.sub(r"['’](?:s|t)\b", "", prose.lower() if prose.isupper() and " " in prose.strip() else prose)
    prose = _HOW_MANY.sub(" ", prose)
    language = "zh" if has_han(prose) else "en"
    words = tagged(prose, language)
    # A lone capital letter is a label, as in vitamin A, though "a" is an article.
    labels = {
        n
        for n, word in enumerate(words)
        if re.fullmatch("[A-Z]", word.text) and (n or language == "zh" or word.text not in "AI")
    }
    stems = [word.text if n in labels else stem(word.text) for n, word in enumerate(words)]
    content = {
        s: w.text
        for s, w in zip(stems, words, strict=True)
        if re.search(r"\w|[+#]", s) and s not in _GLUE and w.text.lower() not in _GLUE
    }
    names = {
        s
        for n, (s, w) in enumerate(zip(stems, words, strict=True))
        if s in content and (n in labels or _is_name(w.text, w.tag, n, language))
    }
    nouns = {
        s
        for s, word in zip(stems, words, strict=True)
        if word.tag == NOUN or (language == "zh" and word.tag == NAME)
    }
    asks_for = next((s for before, s in pairwise(stems) if before in _WHICH and s in nouns), None)
    names -= {asks_for}
    numbers = tuple(quantity.written for quantity in quantities(text))
    return Wording(
        prose,
        tuple(s for s in stems if s not in _UNCOUNTED),
        content,
        frozenset(names),
        numbers,
        formulas,
        frozenset(_SYMBOL.findall(MATH.sub(" ", text))),
        tuple(code.replace(" ", "") for code in _CODE.findall(MATH.sub(" ", text))),
        asks_for,
    )


def _is_name(word: str, tag: str, position: int, language: str) -> bool:
    if language == "zh":
        return word.isascii() or (tag == NAME and len(word) > 1)
    return not word.islower() and (position > 0 or tag == NAME)
