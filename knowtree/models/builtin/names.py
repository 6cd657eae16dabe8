"""The names in a text, which link passages: proper names, codes such as FR-12, and compound nouns."""

import re
from collections.abc import Iterator
from itertools import chain

from knowtree.knowledge.keywords import CODE, MAX_NAME_TOKENS, is_function_word, tokens, unqualified
from knowtree.models.builtin.words import commonness, tagged
from knowtree.shared.text import HAN, VERBATIM, has_han, mask

_CAPITAL = "A-ZÀ-ÖØ-ÞĀ-ŽА-Я"
_SHORTENED = rf"[{_CAPITAL}]\.(?= ?[{_CAPITAL}])|(?<=\.)[A-Z]\.|(?:St|Mt|Dr|Jr)\."
_WORD = rf"(?:{_SHORTENED}|[{_CAPITAL}][^\W_{HAN}]*(?:(?:-|['’](?!s\b))[^\W_{HAN}]+)*)"
_JOINT = r" (?:(?:of(?: the)?|de(?: la|l)?|d[aiu]|van(?: de[nr])?|von|la|le|al|bin|upon|&) )?"
_PROPER = re.compile(rf"(?<![^\W{HAN}])(?<!-){_WORD}(?:{_JOINT}{_WORD}){{0,7}}")
_OPENING = re.compile(r"(?:^|[.!?:|\n])[ \"“]*\Z")
_QUOTED = re.compile(r"《([^《》]{1,30})》")
_FOREIGN = re.compile(r"P+(?:&[PN])+")
_COMPOUND = {"en": re.compile("N{2,4}"), "zh": re.compile("[NP]{1,3}N|[NP]")}
_DATE = re.compile(
    r"January|February|March|April|May|June|July|August|September|October|November|December|\w+day"
)
_LEAD = re.compile(r"(.{2,120}?)(?: ?[(（]|,|，| (?:is|was|are|were)\b|是|位于|为)")
_NUMBERING = re.compile(r"^(?:[\d.]+|第.{1,4}[章节条]|[一二三四五六七八九十]+、) +|^\d+(?:\.\d+)*\.")


def names_in(text: str) -> list[str]:
    """Each once, as it is first spelt."""
    text = mask(text, VERBATIM, " ")
    found: dict[tuple[str, ...], str] = {}
    for name in chain(proper_names(text), CODE.findall(text), _QUOTED.findall(text), _nouns(text)):
        if 0 < len(key := tokens(name)) <= MAX_NAME_TOKENS:
            found.setdefault(key, name)
    return list(found.values())


def proper_names(text: str) -> Iterator[str]:
    for found in _PROPER.finditer(text):
        words = found[0].split()
        opens = _OPENING.search(text, max(0, found.start() - 3), found.start())
        while words and is_function_word(words[0]) and not (words[0].isupper() and len(words[0]) > 1):
            words, opens = words[1:], None
        name = " ".join(words)
        # A sentence's first word has a capital anyway.
        ordinary = opens and len(words) == 1 and name.istitle() and name.isalpha() and commonness(name) > 3.5
        if len(name) > 1 and not ordinary and not _DATE.fullmatch(name):
            yield name


def subjects_of(title: str, heading: str, opening: str) -> list[str]:
    """What a passage is about, by its document's title, its heading and the name that opens it."""
    names = [_NUMBERING.sub("", heading).strip(), title]
    if (lead := _LEAD.match(opening)) and _is_name(lead[1]):
        names.append(lead[1])
    found: dict[tuple[str, ...], str] = {}
    for name in filter(None, names):
        for spelling in (name, *_shorter(name)):
            if 0 < len(key := tokens(spelling)) <= MAX_NAME_TOKENS:
                found.setdefault(key, spelling)
    return list(found.values())


def _shorter(name: str) -> Iterator[str]:
    yield (bare := unqualified(name))
    yield (bare := re.sub("^The ", "", bare.partition(", ")[0]))
    words = bare.split()
    if 2 < len(words) < 6 and all(word[0].isupper() or word[0] in '"“' for word in words):
        yield f"{words[0]} {words[-1]}"  # a person is seldom mentioned with middle names


def _is_name(text: str) -> bool:
    if has_han(text):
        return len(text) <= 10 and not is_function_word(text[0])
    words = [word for word in re.findall(r"[^\W_]+", text) if not is_function_word(word)]
    opens_a_clause = re.match(r"(?:In|On|At|By|After|Before|During|For|When|If|As|With|From|Since)\b", text)
    return not opens_a_clause and sum(not word[0].islower() for word in words) > 0.6 * len(words)


def _nouns(text: str) -> Iterator[str]:
    language = "zh" if has_han(text) else "en"
    words = tagged(text, language)
    tags = "".join(
        "&" if word.text in "·•" else "O" if _is_no_noun(word.text, language) else word.tag for word in words
    )
    for found in chain(
        _FOREIGN.finditer(tags) if language == "zh" else (), _COMPOUND[language].finditer(tags)
    ):
        name = text[words[found.start()].start : words[found.end() - 1].end]
        if not re.search("  |\n", name) and (len(found[0]) > 1 or (len(name) > 1 and commonness(name) < 4.5)):
            yield name


def _is_no_noun(word: str, language: str) -> bool:
    return is_function_word(word) or not (has_han(word) if language == "zh" else word.islower())
