"""A spreadsheet's cells are tables, with titles and notes between them."""

from collections.abc import Iterator, Mapping
from itertools import groupby

from knowtree.documents import grid, limits
from knowtree.documents.grid import Cell


def blocks(rows: Mapping[int, Mapping[int, Cell]]) -> Iterator[str]:
    """From the cells that hold something, by the numbers of their rows and columns."""
    columns = sorted({column for row in rows.values() for column in row})
    limits.require_cells(len(rows) * len(columns))
    lone = {n for n, row in rows.items() if len(set(row.values())) == 1 and len(columns) > 1}
    table: list[list[Cell]] = []
    # One cell alone is a title or a note, unless it is a row amid others that has only its name.
    for _, run in groupby(enumerate(sorted(rows)), lambda entry: entry[1] - entry[0]):
        numbers = [n for _, n in run]
        full = [n for n in numbers if n not in lone]
        for n in numbers:
            row = rows[n]
            cell = next(iter(row.values()))
            amid = bool(full) and full[0] < n and (n < full[-1] or len(cell.text) < 40)
            shared = cell in rows.get(n + 1, {}).values() or cell in rows.get(n - 1, {}).values()
            over = (
                n + 1 in rows and n + 1 not in lone and min(row) > min(rows[n + 1])
            )  # a name over some of the columns
            alone = n in lone and not (amid or shared or over)
            table.append(
                [cell] * len(columns) if alone else [row.get(column) or Cell() for column in columns]
            )
    return grid.blocks(table)
