"""English questions that keep their statement's order, for where the writer's own fail their checks."""

import re

from knowtree.models.builtin.picker import Wh
from knowtree.models.builtin.points import Point
from knowtree.shared.text import count_words

LONGEST = 30  # words

_LEAD_IN = r"(?P<lead>(?:In|On|At|By|After|Before|During|From|Since|Following) (?:[^,;:]{2,60}, |\d{4} ))?"
_ARTICLE = r"(?:[Tt]he |[Aa]n? )?"
_BEFORE_AN_OBJECT = re.compile(rf"(?P<head>[^;:]* (?P<last>\w+)) {_ARTICLE}")
_PREPOSITIONS = set("in on at by to of for from with as into through against under called named".split())
_TAIL = re.compile(r"(?: (?:in|on|at|by|for|during|after|before|as)(?: [\w'-]+){1,6})?")  # that may follow
_COUNT = re.compile(r"[\d,.]+(?: (?:thousand|[mb]illion))?|[a-z]+(?:-[a-z]+)?")
_ONE_OF_MANY = re.compile(r"\b(?:such as|includ\w+|like|for example)\b|[\"“]")


def question(point: Point) -> str | None:
    text = point.statement.text
    before, after = text[: point.start], text[point.end :].rstrip(".!")
    if (
        count_words(before + after) > LONGEST
        or re.search(r"[.;:] ", before + after)
        or _ONE_OF_MANY.search(before)
    ):
        return None
    asked = _date(point, before, after) or _count(point, before, after) or _subject(point, before, after)
    asked = asked or _object(point, before, after)
    return asked and f"{asked[0].upper()}{asked[1:]}?"


def _date(point: Point, before: str, after: str) -> str | None:
    """ "The bridge opened in what year?" An opening date moves to the end only past a single clause."""
    if not re.fullmatch(r"(?:1\d|20)\d\d", point.answer):
        return None
    if (
        before == "In "
        and after.startswith(", ")
        and not re.search(r",|\b(?:that|which|who|when|and|to|\d{4})\b", after[2:])
    ):
        return f"{after[2:]} in what year"
    return (
        f"{before}what year{after}"
        if _TAIL.fullmatch(after) and re.search(r" (?:in|by|until|since) $", before)
        else None
    )


def _count(point: Point, before: str, after: str) -> str | None:
    """ "The hall has how many doors?\""""
    counted = re.match(r" (?:[a-z-]+ ){0,2}(?:[a-z]{2,}s|people|men|women|children)\b", after)
    stands_apart = re.search(
        r"(?:^|\b(?!between|and|or|to|the|than|over|about|around|only|least)\w+ )$", before
    )
    if (
        point.kind is Wh.AMOUNT
        and _COUNT.fullmatch(point.answer)
        and counted
        and stands_apart
        and "," not in after
    ):
        return None if before.startswith("There ") else f"{before}how many{after}"
    return None


def _subject(point: Point, before: str, after: str) -> str | None:
    """ "Who built the bridge?", or with the words before a name, "Which Scottish chemist…?\""""
    found = re.fullmatch(rf"{_LEAD_IN}{_ARTICLE}(?P<title>(?:[\w-]+ ){{0,4}})", before)
    words = point.statement.words
    rest = [
        word
        for word in words
        if word.start >= point.end and not word.text.endswith("ly") and word.text != "also"
    ]
    if not found or not rest or point.kind in (Wh.TIME, Wh.AMOUNT) or not after.startswith(" "):
        return None
    finite = rest[0].tag == "V" or (
        rest[0].tag == "G"
        and not rest[0].text.endswith("ing")
        and rest[1:]
        and rest[1].text not in _PREPOSITIONS
    )
    title = [word for word in words if found.start("title") <= word.start < point.start]
    if (
        not finite
        or any(word.tag not in "NPA" for word in title)
        or (title and not point.answer[0].isupper())
    ):
        return None
    if title and (not title[-1].text.islower() or title[-1].tag != "N"):
        return None
    word = f"which {found['title'].strip()}" if title else "who" if point.kind is Wh.PERSON else "what"
    if title and title[0].tag != "P" and not re.search("(?:an|ish|ese|ch)$", title[0].text):
        word = word.replace(title[0].text, title[0].text.lower(), 1)
    predicate = after.removeprefix(" also") if after.startswith(" also ") else after
    return f"{found['lead'] or ''}{word}{predicate}"


def _object(point: Point, before: str, after: str) -> str | None:
    """ "The valve closes below what?\""""
    found = _BEFORE_AN_OBJECT.fullmatch(before)
    if not _TAIL.fullmatch(after) or not found or found["head"].count(",") > 2:
        return None
    last = next(word for word in point.statement.words if word.end == found.end("last"))
    first = next(word for word in point.statement.words if word.start >= point.start)
    has_verb = any(
        word.tag == "V" and point.start <= word.start < point.end for word in point.statement.words
    )
    if (last.text not in _PREPOSITIONS and last.tag not in "VG") or first.tag in "VG" or has_verb:
        return None
    is_noun = next(word for word in reversed(point.statement.words) if word.end <= point.end).tag in "NPOF"
    word = {Wh.THING: "what", Wh.PERSON: "whom", Wh.PLACE: "what place"}.get(point.kind)
    if point.answer[0].isdigit():
        word, is_noun = point.measure and f"what {point.measure}", True
    in_a_name = last.text in ("on", "of") and re.search(r" [A-Z]\w+ \w+$", found["head"]) and first.tag == "P"
    return f"{found['head']} {word}{after}" if word and is_noun and not in_a_name else None
