"""Answers that rules can find: a table's cell, and words of a Chinese sentence, as Chinese asks in place."""

import re

from knowtree.answering.builtin.needs import Needs
from knowtree.answering.questions import Wants
from knowtree.documents.sentences import named_cells
from knowtree.knowledge.keywords import keywords
from knowtree.knowledge.quantities import quantities
from knowtree.models.builtin.figures import figures
from knowtree.models.builtin.sorts import Sort
from knowtree.models.builtin.statements import statement_of
from knowtree.shared.markup import Reading
from knowtree.shared.text import HAN, has_han
from knowtree.shared.types import Sentence

MAX_CHARACTERS = 24

_GAP = re.compile(r"什么(?:地方)?|谁|哪[里儿]|何处")
_COUNTED = re.compile(rf"(?:几|多少)([{HAN}])")
_NUMBER = r"(?:\d[\d.,]*|[一二两三四五六七八九十百千]+)[多余]?万?"


def cell_in(needs: Needs, row: Sentence) -> str | None:
    """The question names one column, and by its other cells this row."""
    asked = set(keywords(needs.question))
    named = [(set(keywords(column)), set(keywords(cell)), cell) for column, cell in named_cells(row)]
    found = [
        cell
        for column, own, cell in named
        if own and not own <= asked and len(column & asked) >= max(1, len(column))
    ]
    return found[0] if len(found) == 1 and any(own and own <= asked for _, own, _ in named) else None


def span_in(needs: Needs, sentence: str) -> str | None:
    """None unless there is exactly one."""
    question = needs.question.rstrip("？?。 ")
    if needs.wants in (Wants.AMOUNT, Wants.TIME):
        found = _figures(needs, question, sentence)
    else:
        found = _in_the_gap(question, sentence)
    new = {text for text in found if text not in question}
    return new.pop() if len(new) == 1 else None


def _figures(needs: Needs, question: str, sentence: str) -> list[str]:
    counted = _COUNTED.search(question)
    if counted and (found := re.findall(rf"{_NUMBER} ?{counted[1]}", sentence)):
        return found
    sort = Sort.DATE if needs.wants is Wants.TIME else Sort.FIGURE
    statement = statement_of(Reading(sentence, ()), "zh")
    found = [statement.text[one.start : one.end] for one in figures(statement) if one.sort is sort]
    return [
        text
        for text in found
        if not needs.dimensions or {q.dimension for q in quantities(text)} & needs.dimensions
    ]


def _in_the_gap(question: str, sentence: str) -> list[str]:
    """What stands between the words on either side of the question word."""
    if not (gap := _GAP.search(question)) or not has_han(sentence):
        return []
    before, after = question[: gap.start()][-3:], question[gap.end() :][:2]
    if len(before) < 3 or "为什么" in question:
        return []
    end = re.escape(after) if after else "[，。；]|$"
    return re.findall(rf"{re.escape(before)}[：:]? ?([^，。；]{{2,{MAX_CHARACTERS}}}?)(?:{end})", sentence)
