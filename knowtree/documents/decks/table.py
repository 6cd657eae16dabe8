"""Cards in the rows of a CSV or TSV file: from a spreadsheet, or from Anki's or Quizlet's text export."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from knowtree.documents import csv
from knowtree.documents.decks.entries import CLOZE, Entry, clozes, text_of
from knowtree.documents.parsed import decode
from knowtree.shared.errors import BadDocument
from knowtree.shared.spreadsheets import unguarded
from knowtree.shared.text import counted, unwrap

ABOVE_HEADER = 10  # rows, at most

# Of two names for one column, the earlier counts.
_NAMES = {
    "question": "question questions front q prompt term word 问题 题目 题干 正面 术语 单词".split(),
    "answer": "answer answers back a response definition meaning 答案 回答 背面 定义 释义".split(),
    "topic": "topic deck category subject section chapter 主题 牌组 分类 类别 章节".split(),
}
_SETTING = re.compile(r"#(separator|html|tags|columns|notetype|deck|(?:guid|notetype|deck|tags) column):(.*)")
_SEPARATORS = {"tab": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "colon": ":", "space": " "}

Row = tuple[int, list[str]]


def read(data: bytes) -> list[Entry]:
    lines = decode(data).split("\n")
    found = list(takewhile(bool, map(_SETTING.fullmatch, lines)))
    settings = {one[1]: one[2] for one in found if one}
    named = settings.get("separator", "")
    separator = _SEPARATORS.get(named.lower().strip(), named[:1])
    every = csv.rows("\n".join(lines[len(found) :]), separator, len(found))
    rows = [(line, [cell.strip() for cell in row]) for line, row in every if "".join(row).strip()]
    columns, rows = (_ankis(settings, rows), rows) if settings else _columns(rows)
    return [entry for row in rows for entry in _entries(row, columns, is_html=settings.get("html") == "true")]


def _ankis(settings: dict[str, str], rows: Sequence[Row]) -> dict[str, int]:
    """Its header lines number the columns that are no fields."""
    others = {
        name: int(n) - 1 for name, n in settings.items() if name.endswith(" column") and n.strip().isdecimal()
    }
    question, answer = [n for n in range(len(others) + 2) if n not in others.values()][:2]
    deck = {"topic": others["deck column"]} if "deck column" in others else {}
    return {"question": question, "answer": answer, **deck}


def _columns(rows: list[Row]) -> tuple[dict[str, int], list[Row]]:
    for at, (_, row) in enumerate(rows[: ABOVE_HEADER + 1]):
        labels = [re.sub(r"[(（].*|[\W_]", "", cell.casefold()) for cell in row]
        named = {
            role: next((labels.index(n) for n in names if n in labels), None)
            for role, names in _NAMES.items()
        }
        if named["question"] is not None and named["answer"] is not None:
            below = [one for one in rows[at + 1 :] if one[1] != row]  # a header may come again on each page
            return {role: n for role, n in named.items() if n is not None}, below
    used = sorted({n for _, row in rows for n, cell in enumerate(row) if cell})
    if len(used) == 2 or (len(used) == 1 and CLOZE.search(rows[0][1][used[0]])):
        return {"question": used[0], "answer": used[0] + 1 if len(used) == 1 else used[1]}, rows
    raise BadDocument(
        f"it has {counted(len(used), 'column')} and no header that says which is which;"
        " give it a first row that names question and answer"
    )


def _entries(row: Row, columns: dict[str, int], *, is_html: bool) -> Iterator[Entry]:
    line, cells = row
    question, answer, topic = (
        unguarded(cells[columns[role]]) if columns.get(role, len(cells)) < len(cells) else ""
        for role in _NAMES
    )
    for sides in list(clozes(question)) or [(question, answer)]:
        front, back = map(text_of if is_html else str, sides)
        yield Entry(f"line {line}", front, back, unwrap(topic.rpartition("::")[2]))
