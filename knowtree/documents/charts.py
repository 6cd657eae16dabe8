"""An Office chart becomes its title and a table of the numbers that it draws."""

import re
from collections.abc import Iterator

from knowtree.documents import grid, limits, markup
from knowtree.documents.archive import Element, attribute, find, find_all, number
from knowtree.documents.grid import Cell
from knowtree.shared.text import clean


def blocks(chart: Element | None) -> Iterator[str]:
    yield markup.paragraph(
        _text("".join(part.text or "" for part in find_all(find(chart, "chart/title"), ".//t")))
    )
    every = find_all(chart, ".//ser")
    labels = {at: label for series in every for at, label in _points(series, "cat", "xVal").items()}
    columns = [_points(series, "val", "yVal") for series in every]
    places = sorted({at for column in columns for at in column}, key=number)
    limits.require_cells(len(places) * len(columns))
    rows = [["", *(_points(series, "tx").get("0", "") for series in every)]]
    rows += [[labels.get(at, ""), *(column.get(at, "") for column in columns)] for at in places]
    yield from grid.blocks([[Cell(text) for text in row] for row in rows], int(any(rows[0])))


def _points(series: Element, *names: str) -> dict[str, str]:
    """Of labels in several tiers, the innermost, which come first."""
    found = reversed([point for name in names for point in find_all(series, f"{name}//pt")])
    return {attribute(point, "idx"): _text(point.findtext("{*}v") or "") for point in found}


def _text(text: str) -> str:
    """A file holds 4.4 as 4.4000000000000004."""
    return (
        f"{float(text):.15g}"
        if re.fullmatch(r"-?\d+\.\d{14,}(E-?\d+)?", text)
        else markup.literal(clean(text))
    )
