"""HTML to Markdown by markdownify, with merged cells put right and links reduced to their text."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from markdownify import MarkdownConverter

from knowtree.documents import grid, limits
from knowtree.documents.archive import number
from knowtree.documents.grid import Cell

MAX_SPAN = 200


class Converter(MarkdownConverter):
    def __init__(self) -> None:
        super().__init__(
            heading_style="ATX",
            bullets="-",
            strip=["a"],
            escape_asterisks=False,
            escape_underscores=False,
            sub_symbol="<sub>",
            sup_symbol="<sup>",
            bs4_options="lxml",
        )
        self._texts: dict[int, str] = {}

    def convert_td(self, el: Any, text: str, parent_tags: Any) -> str:
        self._texts[id(el)] = text.strip()
        return "" if "table" in parent_tags else f" {text} "

    convert_th = convert_td

    def convert_tr(self, el: Any, text: str, parent_tags: Any) -> str:
        return text

    def convert_table(self, el: Any, text: str, parent_tags: Any) -> str:
        """`text` is what stands outside the cells: the caption."""
        lines = [line.find_all(["td", "th"], recursive=False) for line in el.find_all("tr")]
        rows: list[dict[int, Cell]] = [{} for _ in lines]
        count = 0
        for y, line in enumerate(lines):
            x = 0
            for element in line:
                while x in rows[y]:
                    x += 1
                cell = Cell(self._texts.get(id(element), ""))
                across, down = (
                    min(number(element.get(s, ""), 1) or 1, MAX_SPAN) for s in ("colspan", "rowspan")
                )
                limits.require_cells(count := count + across * down)
                for row in rows[y : y + down]:
                    row.update(dict.fromkeys(range(x, x + across), cell))
        width = max((max(row, default=0) + 1 for row in rows), default=0)
        limits.require_cells(width * len(rows))
        table = [[row.get(x) or Cell() for x in range(width)] for row in rows]
        blocks = grid.blocks(table, _header_rows([line for line in lines if len(line) > 1]))
        return "\n\n" + "\n\n".join([text.strip(), *blocks]) + "\n\n"


def _header_rows(lines: Sequence[Any]) -> int | None:
    """With names down its side and none along its top, a table lists one thing's properties."""
    named = [[cell.name == "th" or not cell.get_text().strip() for cell in line] for line in lines[:5]]
    marked = len(list(takewhile(all, named)))
    if 0 < marked < len(named):
        return marked
    return 0 if named and all(line[0].name == "th" != line[-1].name for line in lines[:3]) else None
