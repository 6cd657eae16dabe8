"""Put the name in the place of "he" or "it", where the paragraph leaves no doubt of it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from knowtree.knowledge.terms import terms
from knowtree.models.builtin.statements import Statement
from knowtree.models.builtin.words import NAME, Word, commonness
from knowtree.shared.languages import FUNCTION_WORDS

Read = Callable[[str, str], str]
"""The words of a text that answer a question."""

_LEAD_IN = {
    "en": r"(?:(?:In|On|At|By|After|Before|During|From|Since|As|For|With|When|While|Although) [^,]{2,90}, )?",
    "zh": r"(?:(?:[在从自当于]|作为|\d)[^，]{1,30}，|\d[\d年月日 ]{3,12}(?=\D))? ?",
}
_PRONOUN = {
    "en": r"(?P<pronoun>[Hh]e|[Ss]he|[Hh]is|[Hh]er|[Ii]ts?|[Tt]hey|[Tt]heir)\b",
    "zh": r"(?P<pronoun>[他她它]们?|其(?![他它中余次实]))",
}
# By whether the pronoun is feminine: a sign that the sentence before speaks of a second person.
_SOMEONE_ELSE = {False: re.compile(r"\b(?:she|her|him)\b|她"), True: re.compile(r"\b(?:he|his|him)\b|他")}
# Over the one-letter tags of `words`, where T is an article, & is "of" and R an adverb.
_SUBJECT = {"en": re.compile(r"T?[AGNPD]{0,4}[NP](?:&T?[ANP]{0,3}[NP])?(?=R?[VG(]|,[^,V]+,V)")}
_SUBJECT["zh"] = re.compile(r"[NPA]{0,6}[NP](?=[VR(])")
_TAGS = {"the": "T", "of": "&", ",": ",", "(": "(", "（": "(", "·": "P", "•": "P"}
_TAGS |= dict.fromkeys(
    "also then later first 也 还 在 于 是 曾 被 将 把 对 从 为 都 已 以 由 并".split(), "R"
)
_TAGS |= dict.fromkeys("已经 最初 最终 通常 主要 经常".split(), "R")


def resolved(statement: Statement, before: Sequence[Statement], read: Read) -> Statement | None:
    """`before` is the paragraph so far, itself resolved."""
    language = statement.language
    if language not in _PRONOUN or not before or before[-1].language != language:
        return None
    found = re.match(_LEAD_IN[language] + _PRONOUN[language], statement.prose)
    name = found and _antecedent(statement, found, before, read)
    return _put(statement, *found.span("pronoun"), name) if found and name else None


def _antecedent(statement: Statement, found: re.Match[str], before: Sequence[Statement], read: Read) -> str:
    """The last sentence's subject, if it is of the pronoun's kind. In English the reader must agree."""
    pronoun, subject = found["pronoun"].lower(), _subject(before[-1])
    if not subject:
        return ""
    name = before[-1].text[subject[0].start : subject[-1].end]
    personal, is_name = pronoun[0] in "hs他她" and "们" not in pronoun, subject[-1].tag == NAME or "·" in name
    another = _SOMEONE_ELSE[pronoun in ("she", "her", "她")].search(before[-1].text)
    if (personal and (another or not is_name)) or name in statement.text:
        return ""
    if statement.language == "zh":
        described = before[-1].prose[subject[-1].end :].lstrip().startswith(("是", "位于", "（", "("))
        sure = personal or (described if pronoun in "它其" else not is_name)
        return name + "的" * (pronoun == "其") if sure else ""
    everyday = not is_name and all(commonness(word.text) > 4.3 for word in subject)
    repeats = statement.text[found.end() :].split()[0] in name.split()  # "The name oxygen's name"
    if everyday or repeats or (pronoun.startswith("th") and not name.endswith("s")):
        return ""
    owns = pronoun in ("his", "her", "its", "their")
    asking = "Whose" if owns else "Who" if personal else "What"
    clause = re.split(r"[,;:]", statement.text[found.end() :])[0].rstrip(".")
    context = " ".join(one.text for one in [*before[-2:], statement])
    answer = read(f"{asking}{clause}?", context)
    if not terms(answer) or not (terms(answer) <= terms(name) or terms(name) <= terms(answer)):
        return ""
    return name + ("'" if name.endswith("s") else "'s") * owns


def _subject(statement: Statement) -> list[Word]:
    lead = re.match(_LEAD_IN[statement.language], statement.prose)
    words = [word for word in statement.words if lead and word.start >= lead.end()]

    def tag(word: Word) -> str:
        function_word = word.text.lower() in FUNCTION_WORDS[statement.language] and word.tag != "V"
        return _TAGS.get(word.text.lower()) or ("O" if function_word else word.tag)

    found = _SUBJECT[statement.language].match("".join(map(tag, words)))
    return words[: found.end()] if found else []


def _put(statement: Statement, start: int, end: int, name: str) -> Statement:
    if statement.language == "en":
        name = re.sub("^the ", "The ", name) if start == 0 else re.sub("^The ", "the ", name)
    shift = len(name) - (end - start)
    emphasis = tuple(
        (a + shift, b + shift) if a >= end else (a, b)
        for a, b in statement.emphasis
        if b <= start or a >= end
    )
    return replace(statement, text=statement.text[:start] + name + statement.text[end:], emphasis=emphasis)
