"""Cards in the rows of a CSV or TSV file: from a spreadsheet, or from Anki's or Quizlet's text export."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, dropwhile, takewhile

from knowtree.documents import csv
from knowtree.documents.decks.entries import CLOZE, Entry, clozes, text_of
from knowtree.documents.parsed import decode
from knowtree.shared.errors import BadDocument
from knowtree.shared.spreadsheets import unguarded
from knowtree.shared.text import counted, unwrap

ABOVE_HEADER = 10  # rows, at most

# For a question, an answer and a topic. Of two names for one column, the earlier counts.
_NAMES = (
    "question questions front q prompt term word 问题 题目 题干 正面 术语 单词".split(),
    "answer answers back a response definition meaning 答案 回答 背面 定义 释义".split(),
    "topic deck category subject section chapter 主题 牌组 分类 类别 章节".split(),
)
_TOO_WIDE = "more cells than the header, perhaps from an unquoted separator"
_SETTING = re.compile(r"#(separator|html|tags|columns|notetype|deck|(?:guid|notetype|deck|tags) column):(.*)")
_SEPARATORS = {"tab": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "colon": ":", "space": " "}

Row = tuple[int, list[str]]


@dataclass(frozen=True)
class _Layout:
    """Which column holds what."""

    question: int
    answer: int
    topic: int | None = None
    width: int | None = None
    is_html: bool = False


def read(data: bytes) -> list[Entry]:
    lines = decode(data).split("\n")
    found = list(takewhile(bool, map(_SETTING.fullmatch, lines)))
    settings = {one[1]: one[2] for one in found if one}
    named = settings.get("separator", "")
    separator = _SEPARATORS.get(named.lower().strip(), named[:1])
    every = csv.rows("\n".join(lines[len(found) :]), separator, len(found))
    rows = [(line, [cell.strip() for cell in row]) for line, row in every if "".join(row).strip()]
    layout, rows = (_ankis(settings), rows) if settings else _headed(rows) or _headless(rows)
    return [entry for row in rows for entry in _entries(row, layout)]


def _ankis(settings: dict[str, str]) -> _Layout:
    """Its header lines number the columns that are no fields."""
    others = {
        name: int(n) - 1 for name, n in settings.items() if name.endswith(" column") and n.strip().isdecimal()
    }
    question, answer = [n for n in range(len(others) + 2) if n not in others.values()][:2]
    return _Layout(question, answer, others.get("deck column"), is_html=settings.get("html") == "true")


def _headed(rows: list[Row]) -> tuple[_Layout, list[Row]] | None:
    for at, (_, row) in enumerate(rows[: ABOVE_HEADER + 1]):
        labels = [re.sub(r"[(（].*|[\W_]", "", cell.casefold()) for cell in row]
        question, answer, topic = (
            next((labels.index(n) for n in names if n in labels), None) for names in _NAMES
        )
        if question is not None and answer is not None:
            # A header may come again on each page.
            return _Layout(question, answer, topic, len(row)), [
                one for one in rows[at + 1 :] if one[1] != row
            ]
        if at == 0 and set(filter(None, labels)) <= set(chain(*_NAMES)) and sum(map(bool, labels)) > 1:
            raise BadDocument(f"its header names no column {'question' if question is None else 'answer'}")
    return None


def _headless(rows: list[Row]) -> tuple[_Layout, list[Row]]:
    """Two columns can only be a question and its answer. Lone cells above them are a title."""
    rows = (
        list(dropwhile(lambda row: sum(map(bool, row[1])) == 1 and not CLOZE.search("".join(row[1])), rows))
        or rows
    )
    used = sorted({n for _, row in rows for n, cell in enumerate(row) if cell})
    if len(used) == 2 or (len(used) == 1 and CLOZE.search(rows[0][1][used[0]])):
        return _Layout(used[0], max(used[-1], used[0] + 1)), rows
    raise BadDocument(
        f"it has {counted(len(used), 'column')} and no header that says which is which;"
        " give it a first row that names question and answer"
    )


def _entries(row: Row, layout: _Layout) -> Iterator[Entry]:
    line, cells = row
    question, answer, topic = (
        "" if n is None or n >= len(cells) else unguarded(cells[n])
        for n in (layout.question, layout.answer, layout.topic)
    )
    fault = _TOO_WIDE if layout.width and any(cells[layout.width :]) else ""
    for sides in list(clozes(question)) or [(question, answer)]:
        front, back = map(text_of if layout.is_html else str, sides)
        yield Entry(f"line {line}", front, back, unwrap(topic.rpartition("::")[2]), fault)
