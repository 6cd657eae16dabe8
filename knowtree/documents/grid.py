"""A grid of cells, from any format, becomes Markdown tables in which each row has its header."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from knowtree.documents import markup

MAX_HEADER_ROWS = 4

_FIGURE = re.compile(r"[-+−–(<>≤≥~±$€£¥￥ ]*\d[\d,.，\s/:–-]*[%‰)*]*")
_PERIOD = re.compile(r"(?:19|20)\d\d(?:[-/–]\d\d(?:\d\d)?){0,2}")


@dataclass(eq=False, slots=True)
class Cell:
    """A merged cell stands in every place that it covers."""

    text: str = ""
    """Inline Markdown."""
    page: int | None = None


Row = Sequence[Cell]


def is_figure(text: str) -> bool:
    return bool(_FIGURE.fullmatch(text))


def blocks(rows: Sequence[Row], header_rows: int | None = None) -> Iterator[str]:
    """`header_rows` is how many the file marks as such. Otherwise the cells decide."""
    width = max(map(len, rows), default=0)
    rows = [[*row, *(Cell() for _ in range(width - len(row)))] for row in rows if _filled(row)]
    if all(len(_filled(row)) == 1 for row in rows):  # a frame around text
        yield from map(_caption, dict.fromkeys(cell for row in rows for cell in _filled(row)))
        return
    part, n = _Part(), 0
    while n < len(rows):
        row, ahead = rows[n], rows[n : n + MAX_HEADER_ROWS + 1]
        header = part.header_in(ahead, header_rows, after_caption=n > 0 and _is_caption(rows[n - 1]))
        if header:
            yield from part.markdown()
            part = _Part(header)
        elif _is_caption(row):
            yield from (*part.markdown(), _caption(row[0]))
            part = _Part(part.header if part.body or part.inherited else (), inherited=True)
        else:
            part.add(row)
        n += len(header) or 1
    yield from part.markdown()


@dataclass
class _Part:
    """Rows under one header, between captions."""

    header: Sequence[Row] = ()
    inherited: bool = False
    """Its header is that of the part before."""
    body: list[Row] = field(default_factory=list)

    def header_in(self, rows: Sequence[Row], marked: int | None, *, after_caption: bool) -> Sequence[Row]:
        """Those at the start of the coming rows that begin another part."""
        if _is_caption(rows[0]):
            return ()
        if self.header or self.body:
            return _new_header(rows, self.header, after_caption=after_caption)
        return _header(rows) if marked is None else rows[:marked]

    def add(self, row: Row) -> None:
        if self.inherited and self.header and not self.body and _joints(row) != _joints(self.header[-1]):
            self.header = ()  # it is divided differently, and so is another table
        self.body.append(row)

    def markdown(self) -> Iterator[str]:
        """A header with nothing under it was no header."""
        return _table(self.header, self.body) if self.body or self.inherited else _table((), self.header)


def _filled(row: Row) -> list[Cell]:
    return [cell for cell, _ in groupby(row) if cell.text]


def _joints(row: Row) -> list[bool]:
    return [a is b for a, b in pairwise(row)]


def _is_caption(row: Row) -> bool:
    return row[0] is row[-1] and bool(row[0].text)


def _caption(cell: Cell) -> str:
    return _mark([cell]) + markup.paragraph(cell.text)


def _mark(row: Row) -> str:
    page = max((cell.page for cell in row if cell.page), default=None)
    return markup.page(page) if page else ""


def _may_head(row: Row) -> bool:
    texts = [cell.text for cell in _filled(row)]
    valued = any(is_figure(text) and not _PERIOD.fullmatch(text) for text in texts)
    wordy = any(len(text) > 150 or text.endswith("。") for text in texts)
    return not (valued or wordy or texts[0].endswith((":", "：")) or _is_caption(row))


def _header(rows: Sequence[Row]) -> list[Row]:
    """The rows at the start that are one. It goes on down while a row has fewer names than the next."""
    header = [rows[0]] if _may_head(rows[0]) else []
    for lower, below in pairwise(rows[1:] if header else []):
        over_figures = any(is_figure(cell.text) for cell in below)
        upper = _spread(header[-1], lower) if over_figures else header[-1]
        sparse = over_figures and 2 * sum(bool(cell.text) for cell in upper) <= len(_filled(lower))
        divided = any(
            a is b and a.text and c is not d and c.text and d.text
            for (a, b), (c, d) in zip(pairwise(upper), pairwise(lower), strict=True)
        )
        if not ((divided or sparse) and _may_head(lower)):
            break
        header[-1:] = upper, lower
    return header


def _spread(upper: Row, lower: Row) -> Row:
    """A name may stand once for a group of columns, with no cells merged."""
    columns = [n for n in range(1, len(lower)) if _begins(lower, n)]
    names = [n for n in range(1, len(upper)) if _begins(upper, n)]
    size, over = divmod(len(columns), len(names) or 1)
    groups = [columns[n : n + size] for n in range(0, len(columns), size or 1)]
    placed = list(zip(groups, names, strict=False))
    if over or size < 2 or not all(group[0] <= name <= group[-1] for group, name in placed):
        return upper
    given = {n: upper[name] for group, name in placed for n in range(group[0], group[-1] + 1)}
    return [given.get(n, cell) for n, cell in enumerate(upper)]


def _new_header(rows: Sequence[Row], old: Sequence[Row], *, after_caption: bool) -> list[Row]:
    """Amid a table, a header has a name in every place where the row below it has a figure."""
    corner = old[0][0].text if old else ""
    if not (after_caption or rows[0][0].text in ("", corner)) or not (header := _header(rows)):
        return []
    if old and [cell.text for cell in rows[0]] == [cell.text for cell in old[0]]:
        return header
    below = enumerate(rows[len(header)] if len(rows) > len(header) else ())
    above = {header[-1][column] for column, cell in below if column and is_figure(cell.text)}
    names = {cell.text for cell in above if re.search(r"\w", cell.text)}
    distinct = len(names) == len(above) or (len(header) > 1 and all(cell.text for cell in above))
    return header if distinct and len(above) > (not after_caption) and header[-1][0] not in above else []


def _table(header: Sequence[Row], body: Sequence[Row]) -> Iterator[str]:
    if not body:
        return
    # A column counts if some cell with text begins in it.
    used = [
        column
        for column in range(len(body[0]))
        if any(_begins(row, column) for row in (*header[-1:], *body))
        or any(_begins(row, column) and row[column] not in row[column + 1 :] for row in header)
    ]
    names = [" ".join(dict.fromkeys(row[column].text for row in header)) for column in used]
    lines = [_mark(body[0]) + markup.row(names), markup.row(["---"] * len(used))]
    lines += [_mark(row) + markup.row([row[c].text if _begins(row, c) else "" for c in used]) for row in body]
    yield "\n".join(lines)


def _begins(row: Row, column: int) -> bool:
    return bool(row[column].text) and (column == 0 or row[column] is not row[column - 1])
