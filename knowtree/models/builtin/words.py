"""Words with their part of speech and how common they are."""

import re
from functools import cache
from math import log10
from threading import Lock
from typing import NamedTuple

from knowtree.shared.languages import FUNCTION_WORDS
from knowtree.shared.text import HAN, VERBATIM

NOUN, NAME, VERB, PARTICIPLE, ADJECTIVE, NUMBER, FORMULA, OTHER = "NPVGADFO"

_ATOM = re.compile(rf"({VERBATIM.pattern})", re.DOTALL)
_TOKEN = re.compile(rf"\d+(?:[.,:]\d+)+|[^\W_{HAN}]+(?:[-/.+][^\W_{HAN}]+)*|['’]s\b|\S")
_PENN = {"NNP": NAME, "NN": NOUN, "JJ": ADJECTIVE, "CD": NUMBER}
_PENN |= {"VBG": PARTICIPLE, "VBN": PARTICIPLE, "VB": VERB, "MD": VERB}
_JIEBA = dict.fromkeys(["nr", "ns", "nt"], NAME) | dict.fromkeys(["n", "vn", "an", "eng", "l", "j"], NOUN)
_JIEBA |= {"v": VERB, "a": ADJECTIVE, "b": ADJECTIVE, "m": NUMBER}
_LAZY_LEXICON = Lock()  # TextBlob fills its tables on first use


class Word(NamedTuple):
    text: str
    start: int
    tag: str
    """One letter, so that a sentence's tags make a string that patterns can search."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def tagged(text: str, language: str) -> list[Word]:
    """Only English and Chinese have a tagger. Elsewhere a word is a name, a number or other."""
    words: list[Word] = []
    offset = 0
    for n, piece in enumerate(_ATOM.split(text)):
        if n % 2:
            words.append(Word(piece, offset, FORMULA))
        elif language == "zh":
            words += _chinese(piece, offset)
        else:
            words += [Word(found[0], offset + found.start(), OTHER) for found in _TOKEN.finditer(piece)]
        offset += len(piece)
    if language == "zh":
        return words
    tags = _english(words) if language == "en" else [_by_shape(word, n) for n, word in enumerate(words)]
    return [
        word if word.tag == FORMULA else Word(word.text, word.start, tag)
        for word, tag in zip(words, tags, strict=True)
    ]


def commonness(word: str) -> float:
    """On the Zipf scale: 7 for "the", 5 for "water", 3 for "gradient", 0 if unknown."""
    frequency = _frequencies("zh" if re.search(f"[{HAN}]", word) else "en").get(word.lower())
    return log10(frequency) + 9 if frequency else 0.0


def rarity(word: str) -> float:
    """The weight of a word that two texts share."""
    return 7.5 - max(2.0, commonness(word))


@cache
def _frequencies(language: str) -> dict[str, float]:
    from wordfreq import get_frequency_dict

    return get_frequency_dict(language, wordlist="large")


def _chinese(text: str, offset: int) -> list[Word]:
    import rjieba

    words = []
    for word, tag in rjieba.tag(text, False):
        if tag == "l" and set(word) & FUNCTION_WORDS["zh"]:  # the tag of both set phrases and technical terms
            tag = "x"
        if not word.isspace():
            words.append(
                Word(word, offset, _JIEBA.get(tag) or _JIEBA.get(tag[:2]) or _JIEBA.get(tag[0], OTHER))
            )
        offset += len(word)
    return words


def _english(words: list[Word]) -> list[str]:
    from textblob.en import parser

    tokens = ["thing" if word.tag == FORMULA else word.text for word in words]
    with _LAZY_LEXICON:
        penn = [tag for _, tag, *_ in parser.find_tags(tokens)]
    tags = [_PENN.get(tag[:3]) or _PENN.get(tag[:2], OTHER) for tag in penn]
    # The tagger gives each word its usual tag. Its neighbours settle words that are both noun and verb.
    for n, token in enumerate(tokens):
        if not token[0].isalnum():
            tags[n] = OTHER
        elif tags[n] == NOUN and _acts_as_verb(tokens, penn, n):
            tags[n] = VERB
        elif penn[n][:2] == "VB" and tags[n] == VERB and n and tokens[n - 1].lower() in ("a", "an", "the"):
            tags[n] = ADJECTIVE if tags[n + 1 : n + 2] == [NOUN] else NOUN
    if (
        tags[:1] == [NAME]
        and tags[1:2] != [NAME]
        and tokens[0].istitle()
        and tokens[0].lower() in parser.lexicon
    ):
        tags[0] = NOUN
    return tags


def _acts_as_verb(tokens: list[str], penn: list[str], n: int) -> bool:
    before = penn[n - 1] if n else ""
    if before == "MD" or (n and tokens[n - 1].lower() in ("we", "you", "they", "it")):
        return True
    if tokens[n + 1 : n + 2] in (["a"], ["an"], ["the"], ["its"], ["their"]):  # it takes an object
        return before in ("TO", "", "NN") or penn[n] == "NNS"
    if (before, penn[n]) != ("NN", "NNS"):
        return False
    clause = _clause(tokens, n)
    verbless = not any(tag[:2] in ("VB", "MD") for tag in penn[clause])
    return "the" in tokens[clause][:2] and verbless


def _clause(tokens: list[str], position: int) -> slice:
    breaks = [n for n, token in enumerate(tokens) if token in (",", ";", ":", "but", "while")]
    return slice(
        max((n for n in breaks if n < position), default=0),
        min((n for n in breaks if n > position), default=None),
    )


def _by_shape(word: Word, position: int) -> str:
    return NUMBER if word.text[0].isdigit() else NAME if position and word.text[0].isupper() else OTHER
