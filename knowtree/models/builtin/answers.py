"""Which of the picker's spans will do as an answer. It reads tokens, and knows no words or phrases."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from knowtree.knowledge.terms import terms
from knowtree.models.builtin.blanks import is_fair, is_vague, normal
from knowtree.models.builtin.cues import word_list
from knowtree.models.builtin.figures import figures
from knowtree.models.builtin.phrases import with_gloss
from knowtree.models.builtin.picker import Span
from knowtree.models.builtin.sorts import Phrase, Sort
from knowtree.models.builtin.statements import Statement
from knowtree.models.builtin.words import Word, commonness
from knowtree.shared.languages import FUNCTION_WORDS
from knowtree.shared.text import WORD, count_words

LONGEST = 14  # words

_SPANS_PHRASES = re.compile(r"[，；;—]| – |^[(（]|^[^“]*”")
_CLAUSE_OPENERS = ("to", "that", "because", "where", "when", "how", "whether", "if", "as", "by")
_PAIRS = tuple(zip("(（“《[", ")）”》]", strict=True))


def tidied(statement: Statement, spans: Sequence[Span], offset: int) -> list[Span]:
    """Without marks at their ends, but with the rest of a date, or a translation that gives them away."""
    dates = [one for one in figures(statement) if one.sort is Sort.DATE and statement.language == "zh"]
    found = []
    for span in spans:
        start, end = span.start + offset, span.end + offset
        text = statement.text[start:end]
        start += len(text) - len(text.lstrip(' ,.;:"“，。、；：'))
        end -= len(text) - len(text.rstrip(' ,.;:"”，。、；：'))
        for date in dates:
            if date.start <= start < end <= date.end:
                start, end = date.start, date.end
        found.append(replace(span, start=start, end=max(start, with_gloss(statement, end))))
    return found


def will_do(statement: Statement, span: Span, title: str) -> bool:
    """A whole phrase that says something, and that neither the rest nor the title gives away."""
    answer, rest = (
        statement.text[span.start : span.end],
        f"{statement.text[: span.start]} {statement.text[span.end :]}",
    )
    words = [word for word in statement.words if span.start < word.end and word.start < span.end]
    if (
        not words
        or (words[0].start, words[-1].end) != (span.start, span.end)
        or count_words(answer) > LONGEST
    ):
        return False
    if any(answer.count(a) != answer.count(b) for a, b in _PAIRS) or answer.count('"') % 2:
        return False
    given_away = normal(answer) == normal(title) or set() < terms(answer) <= terms(rest)
    return (
        not (given_away or _SPANS_PHRASES.search(answer) or _cuts_a_phrase(statement, span, words))
        and _says_something(words, statement.language)
        and is_fair(Phrase(span.start, span.end, Sort.TERM), statement)
    )


def _says_something(words: Sequence[Word], language: str) -> bool:
    glue, last = FUNCTION_WORDS[language], words[-1]
    content = [word.text for word in words if WORD.search(word.text) and word.text.lower() not in glue]
    if not content or last.text.lower() in glue - {"a", "i", "中"}:
        return False
    if len(content) > 1 or last.tag in "PDF":
        return True
    points_back = words[0].text == "The" and last.tag == "N"  # "The gorge is deep"
    return not (
        points_back
        or last.text.endswith("ly")
        or is_vague(content[0])
        or commonness(content[0]) > (4 if last.tag == "A" else 5)
    )


def _cuts_a_phrase(statement: Statement, span: Span, words: Sequence[Word]) -> bool:
    """It takes part of a name or a range, or runs from one phrase into the next."""
    before, after = statement.text[: span.start], statement.text[span.end :]
    in_a_figure = (words[0].tag == "D" and re.search(r"\d ?[-–~/]$|\d[.,:]$", before)) or (
        words[-1].text[-1].isdigit() and re.match(r" ?[-–~/.,:]\d", after)
    )
    has_verb, ends_clause = any(word.tag == "V" for word in words), not re.match(r" ?\w", after)
    is_a_clause = has_verb and re.search("(?:^|[,，] ?)$", before) and re.match(" ?[,，。.!]", after)
    links = word_list("opens_no_answer")
    if (
        in_a_figure
        or is_a_clause
        or words[0].text.lower() in links
        or (has_verb and ", " in statement.text[span.start : span.end])
    ):
        return True
    if before.endswith(("·", "-")) or after.startswith(("·", "-")) or _after_an_initial(statement, span):
        return True
    if statement.language == "zh":
        runs_on = any(word.text in (*links, "处于", "位于") for word in words[1:-1]) and not ends_clause
        following = next((word for word in statement.words if word.start == span.end), None)
        in_a_compound = (
            following and following.tag in "NPA" and 1 in (len(following.text), len(words[-1].text))
        )
        return (
            runs_on
            or bool(in_a_compound and words[-1].tag in "NPA")
            or (words[-1].tag == "V" and after.startswith("的"))
        )
    return _cuts_an_english_phrase(statement, span, words)


def _cuts_an_english_phrase(statement: Statement, span: Span, words: Sequence[Word]) -> bool:
    before, after = statement.text[: span.start], statement.text[span.end :]
    has_verb, ends_clause = any(word.tag == "V" for word in words), not re.match(r" ?\w", after)
    previous = next((word for word in statement.words if word.end + 1 == span.start), None)
    following = next((word for word in statement.words if word.start == span.end + 1), None)
    opens_a_clause = (
        words[0].tag == "G"
        or words[0].text.lower() in _CLAUSE_OPENERS
        or (previous and previous.text in _CLAUSE_OPENERS)
    )
    joins_a_verb = (
        any(a.text == "and" and b.tag in "VG" for a, b in pairwise(words)) and words[0].tag not in "VG"
    )
    inverted = (
        not before and words[0].text in ("At", "In", "On", "Among") and after.startswith((" is ", " are "))
    )
    said_again = before == "The " and len(words) == 1 and words[0].text.islower()  # "The boards are…"
    if (
        joins_a_verb
        or inverted
        or said_again
        or (has_verb and not (ends_clause and (opens_a_clause or words[0].tag == "V")))
    ):
        return True
    return any(
        outer and outer.tag == inner.tag == "P" and outer.start and outer.text not in word_list("titles")
        for outer, inner in ((previous, words[0]), (following, words[-1]))
    )


def _after_an_initial(statement: Statement, span: Span) -> bool:
    """It starts or ends at the full stop of "William E. Simon"."""
    stops = re.finditer(r"(?<=\b[A-Z])\. (?=[A-Z])", statement.text)
    return any(span.end == stop.start() or span.start == stop.end() for stop in stops)
