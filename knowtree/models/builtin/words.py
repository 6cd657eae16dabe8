"""Words with their part of speech and how common they are."""

import re
from dataclasses import dataclass
from functools import cache
from math import log10
from threading import Lock

from knowtree.shared.text import CODE, HAN, MATH

NOUN, NAME, VERB, PARTICIPLE, ADJECTIVE, NUMBER, FORMULA, OTHER = "NPVGADFO"

_ATOM = re.compile(rf"({MATH.pattern}|{CODE.pattern})", re.DOTALL)
_TOKEN = re.compile(rf"\d+(?:[.,:]\d+)+|[^\W_{HAN}]+(?:[-/.+][^\W_{HAN}]+)*|['’]s\b|\S")
_PENN = {
    "NNP": NAME,
    "NN": NOUN,
    "VBG": PARTICIPLE,
    "VBN": PARTICIPLE,
    "VB": VERB,
    "MD": VERB,
    "JJ": ADJECTIVE,
    "CD": NUMBER,
}
_JIEBA = {"nr": NAME, "ns": NAME, "nt": NAME, "nz": NOUN, "vn": NOUN, "an": NOUN, "eng": NOUN, "n": NOUN, "l": NOUN,
          "j": NOUN, "v": VERB, "a": ADJECTIVE, "b": ADJECTIVE, "m": NUMBER}  # fmt: skip
_LAZY_LEXICON = Lock()  # TextBlob fills its tables on first use


@dataclass(frozen=True)
class Word:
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


@cache
def _frequencies(language: str) -> dict[str, float]:
    from wordfreq import get_frequency_dict

    return get_frequency_dict(language, wordlist="large")


def _chinese(text: str, offset: int) -> list[Word]:
    import rjieba

    words = []
    for word, tag in rjieba.tag(text, False):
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
    tags: list[str] = []
    for n, (token, tag) in enumerate(zip(tokens, penn, strict=True)):
        letter = _PENN.get(tag[:3]) or _PENN.get(tag[:2], OTHER) if token[0].isalnum() else OTHER
        before, after = penn[n - 1] if n else "", penn[n + 1] if n + 1 < len(penn) else ""
        # The tagger knows each word's usual tag; its neighbours settle nouns that are also verbs.
        if letter == NOUN and (
            before == "MD" or (n and tokens[n - 1].lower() in ("we", "you", "they", "it"))
        ):
            letter = VERB
        elif letter == NOUN and (before in ("TO", "") or tag == "NNS") and after in ("DT", "PRP$"):
            letter = VERB
        elif (
            tag == "NNS"
            and before == "NN"
            and tokens[_clause(tokens, n)][:2].count("the")
            and not any(t[:2] in ("VB", "MD") for t in penn[_clause(tokens, n)])
        ):
            letter = VERB
        elif letter == VERB and tag != "MD" and n and tokens[n - 1].lower() in ("a", "an", "the"):
            letter = NOUN if after[:2] != "NN" else ADJECTIVE
        elif (
            letter == NAME
            and n == 0
            and token.istitle()
            and after[:3] != "NNP"
            and token.lower() in parser.lexicon
        ):
            letter = NOUN
        tags.append(letter)
    return tags


def _clause(tokens: list[str], position: int) -> slice:
    breaks = [n for n, token in enumerate(tokens) if token in (",", ";", ":", "but", "while")]
    return slice(
        max((n for n in breaks if n < position), default=0),
        min((n for n in breaks if n > position), default=None),
    )


def _by_shape(word: Word, position: int) -> str:
    return NUMBER if word.text[0].isdigit() else NAME if position and word.text[0].isupper() else OTHER
