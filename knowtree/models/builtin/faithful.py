"""Whether a written English question is its sentence turned round, and so claims nothing else.

A small model's mistakes join words from different clauses, drop a condition, or turn a verb passive.
So the question must be one stretch of the sentence, around the answer, in the sentence's own order.
"""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise, takewhile

from knowtree.knowledge.guards import has_negation
from knowtree.knowledge.terms import stem
from knowtree.models.builtin.cues import word_list
from knowtree.models.builtin.grounding import added, content, leans, root
from knowtree.models.builtin.picker import Wh
from knowtree.models.builtin.points import Point
from knowtree.models.builtin.words import Word, commonness, tagged
from knowtree.shared.languages import FUNCTION_WORDS

_GLUE = FUNCTION_WORDS["en"]
_BE = {"is", "are", "was", "were", "be", "been", "being"}
_PREPOSITIONS = set("by in on at to from for with as into of".split())
_HEDGES = re.compile(
    r"\b(?:if|unless|only|except|apart|may|might|could|would|should|must|perhaps|possibly|reportedly|allegedly"
    r"|always|sometimes|rarely|before|after|until|first|last|most|least)\b",
    re.IGNORECASE,
)
_CLAIMED = re.compile(
    r"\b(?:if|unless|claim|sa[yi]|argu|believ|suggest|thought|propos|assum|incorrect|deny|denie)", re.I
)
_SORT = re.compile(
    r"\b(?:what|which|how many|how much)(?: (?:is|was) the name of the| (?:type|kind) of)? (?=\w)", re.I
)
# Many answers would do, a pronoun is left, or the question word has been pulled out of a side clause.
_UNFIT = re.compile(
    r"\b(?:an example|one of|one thing|what else|name one|happen\w*|if|him|her|them|how (?!many|much|old))\b"
    r"|. wh(?:en|ere|ile) .* (?:to|of|in|by|at|below|above|than|over|under)\?",
    re.IGNORECASE,
)


def is_faithful(question: str, point: Point) -> bool:
    words, asked = point.statement.words, tagged(question, "en")
    if not _is_well_put(question, point) or not _is_grammatical(asked, words):
        return False
    answer = [n for n, word in enumerate(words) if point.start <= word.start < point.end]
    places = _places(question, _without_the_measure(asked, point), words, answer)
    if places is None or not _is_specific([words[n] for n in places]) or not _in_order(places):
        return False
    first, last = min(*places, *answer), max(*places, *answer)
    said = set(content(question))
    kept = {*answer, *(n for n, word in enumerate(words) if root(word.text.lower()) in said)}
    skipped = [list(run) for gone, run in groupby(range(first, last + 1), lambda n: n not in kept) if gone]
    cuts_a_compound = last not in answer and re.match(
        "[NPA][NP]", "".join(w.tag for w in words[last : last + 2])
    )
    return (
        all(_may_skip(run, point, answer) for run in skipped)
        and not cuts_a_compound
        and _keeps_the_qualifiers(question, point, first, last)
        and _keeps_the_preposition(question, point)
    )


def _without_the_measure(asked: Sequence[Word], point: Point) -> list[Word]:
    """ "At what temperature" may be asked of a sentence that has only the unit."""
    measures = [b for a, b in pairwise(asked) if (a.text.lower(), b.text) == ("what", point.measure)]
    return [word for word in asked if word not in measures]


def _is_well_put(question: str, point: Point) -> bool:
    whole = question.endswith("?") and question.count('"') % 2 == 0
    gives_away = set(content(point.answer)) <= set(content(question))
    several_for_one = point.kind is Wh.PERSON and re.match(r"(?:What|Which) (?!is|was)\w+s\b", question)
    return whole and not (
        gives_away
        or several_for_one
        or leans(question)
        or added(question, f"{point.statement.text} {point.measure}")
        or _UNFIT.search(question)
    )


def _keeps_the_qualifiers(question: str, point: Point, first: int, last: int) -> bool:
    """Negation and hedges within the stretch; and no claim before it or condition after it."""
    text, words = point.statement.text, point.statement.words
    stretch = f"{text[words[max(0, first - 1)].start : point.start]} {text[point.end : words[last].end]}"
    return (
        has_negation(stretch) == has_negation(question)
        and set(_HEDGES.findall(stretch.lower())) <= set(_HEDGES.findall(question.lower()))
        and not _CLAIMED.search(text[: words[first].start])
        and not point.statement.cues.exception.search(text, words[last].end)
        and not re.search(r"\bif\b", text[words[last].end :])
    )


def _places(
    question: str, asked: Sequence[Word], words: Sequence[Word], answer: Sequence[int]
) -> list[int] | None:
    """Where each of its words stands in the sentence, but for those that say what sort of thing is wanted."""
    sort, free = _SORT.search(question), set(map(stem, word_list("asking")))
    after = [word for word in asked if sort and word.start >= sort.end()]
    sort_words = list(takewhile(lambda word: word.tag in "NPA" and word.text not in _GLUE, after))
    places: list[int] = []
    for word in asked:
        wanted = root(word.text.lower())
        if not word.text[0].isalnum() or word.text.lower() in _GLUE:
            continue
        found = [
            n
            for n, one in enumerate(words)
            if root(one.text.lower()) == wanted and n not in (*answer, *places)
        ]
        naming = word in sort_words
        beside = not found or min(abs(n - m) for n in found for m in answer) <= len(sort_words) + 1
        if (naming and beside) or (wanted in free and (naming or not found)):
            continue
        if naming or not found:
            return None
        places.append(min(found, key=lambda n: abs(n - (places[-1] + 1 if places else answer[0]))))
    return places


def _is_specific(words: Sequence[Word]) -> bool:
    """ "What does the event revolve around?" could be asked of anything."""
    named = any(word.tag == "P" for word in words)
    return (
        len(words) >= 2
        if named
        else len(words) >= 3 + all(commonness(w.text) > 4.3 for w in words if w.tag == "N")
    )


def _in_order(places: Sequence[int]) -> bool:
    """An opening phrase may have moved to the end, or a closing one to the front."""
    descents = sum(a > b for a, b in pairwise(places))
    return descents == 0 or (descents == 1 and places[-1] < places[0])


def _may_skip(run: Sequence[int], point: Point, answer: Sequence[int]) -> bool:
    """Small words, adjectives, a remark set off by marks, or a phrase on the way to a date or place."""
    words = point.statement.words
    gone = [words[n] for n in run]
    meant = [word for word in gone if word.text[0].isalnum() and word.text.lower() not in _GLUE]
    if any(word.text in (";", ".", "while", "whereas", "but") for word in gone):
        return False
    marks = [word.start for word in gone if word.text in ",()—–"]
    meant = [word for word in meant if not (len(marks) > 1 and marks[0] < word.start < marks[-1])]
    if all(word.tag in "AO" for word in meant):
        return True
    beside_answer = run[-1] + 1 == answer[0] or run[0] - 1 == answer[-1]
    a_phrase = gone[0].text in _PREPOSITIONS and not any(word.tag in "VG" for word in meant)
    its_sort = (
        beside_answer and len(gone) <= 4 and all(word.tag in "NPA" for word in meant) and gone[-1].tag in "NP"
    )
    return its_sort or (beside_answer and a_phrase and point.kind in (Wh.TIME, Wh.PLACE))


def _keeps_the_preposition(question: str, point: Point) -> bool:
    """ "Lines at [gas stations]" is not asked by "What were lines…?". When, where and why stand for one."""
    if point.statement.text[: point.start].endswith(("every ", "each ", "per ")):
        return False
    found = re.search(r"\b(\w+) (?:the |an? )?[\"“]?$", point.statement.text[: point.start])
    if (
        not found
        or found[1] not in _PREPOSITIONS
        or re.search(r"\b(?:when|where|why|years?|how much|how many)\b", question, re.I)
    ):
        return True
    kept = rf"^{found[1]} |\b{found[1]}(?:\?| wh| (?:in|on|at|for|from|to|by|during|after|before) )"
    return bool(re.search(kept, question, re.IGNORECASE))


def _is_grammatical(asked: Sequence[Word], words: Sequence[Word]) -> bool:
    """ "Did" takes the tense from its verb, and "was" makes no passive of a verb that has an object."""
    said, source = [word.text.lower() for word in asked], [word.text.lower() for word in words]
    past = [one for one in source if one.endswith("ed") or root(one) != stem(one) or one in ("had", "did")]
    if "did" in said and not any(
        one == "did" or (one not in said and root(one) in map(root, said)) for one in past
    ):
        return False
    for n, one in enumerate(source[:-1]):
        has_object = (
            one in past and not _BE & set(source[max(0, n - 3) : n]) and source[n + 1] not in _PREPOSITIONS
        )
        inverted = (
            one in said[3:]
            and bool(_BE & set(said[: said.index(one)]))
            and not {"that", "who"} & set(said[1:])
        )
        if has_object and inverted and not (n and source[n - 1] in ("the", "a", "an")):
            return False
    return True
