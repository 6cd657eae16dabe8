"""Whether an English question keeps to its sentence's words. Training selects by it, and serving checks."""

import re
from functools import cache

from knowtree.knowledge.terms import stem
from knowtree.models.builtin.cues import word_list
from knowtree.shared.languages import FUNCTION_WORDS
from knowtree.shared.text import BLANK, WORD

_POINTS = r"\bthe (?:passage|text|article|author|paragraph|sentence|above|following)\b|本文|上述|文中"
_LEANS = re.compile(
    rf"\b(?:he|she|they|this|these|those|it)\b|{_POINTS}|该|(?<!其)[他她它]|这[个些种一项座条场部所家段次位里]",
    re.IGNORECASE,
)
# A statement with a blank may have a pronoun for something that it has named itself.
_OPENS_LEANING = re.compile(
    r"(?:^|[:：]\s*)(?:(?:he|she|it|they|his|her|its|their|this|these|those|such)\b|[他她它其该这此])",
    re.IGNORECASE,
)


def content(text: str) -> list[str]:
    """The stems of the words that carry meaning, in order."""
    return [root(word) for word in WORD.findall(text.lower()) if word not in FUNCTION_WORDS["en"]]


def root(word: str) -> str:
    return stem(_present().get(word, word))


def added(question: str, source: str) -> set[str]:
    """The question's words that the source does not give it."""
    return set(content(question)) - set(content(source)) - set(map(stem, word_list("asking")))


def coverage(question: str, sentence: str, answer: str) -> float:
    """The share of the sentence's other words that the question keeps."""
    rest = set(content(sentence)) - set(content(answer))
    return len(rest & set(content(question))) / max(1, len(rest))


def leans(question: str) -> bool:
    return opens_leaning(question) if BLANK in question else bool(_LEANS.search(question))


def opens_leaning(statement: str) -> bool:
    return bool(_OPENS_LEANING.search(statement))


@cache
def _present() -> dict[str, str]:
    return dict(pair.split("/") for pair in word_list("irregular_verbs"))
