"""CSV and TSV, with whichever separator the program that saved it uses."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from io import StringIO
from itertools import islice

from knowtree.documents import limits, markup, sheets
from knowtree.documents.grid import Cell
from knowtree.documents.parsed import Parsed, decode
from knowtree.shared.errors import BadDocument
from knowtree.shared.text import unwrap

SEPARATORS = "\t;,|"  # of two that fit as well, the one that is rarer in text

csv.field_size_limit(limits.MAX_BYTES)


def parse(data: bytes) -> Parsed:
    found: dict[int, dict[int, Cell]] = {}
    for n, (_, row) in enumerate(rows(decode(data))):
        if cells := {x: Cell(markup.literal(unwrap(cell))) for x, cell in enumerate(row) if cell.strip()}:
            found[n] = cells
    return Parsed.paged(sheets.blocks(found))


def rows(text: str, separator: str | None = None, lines_before: int = 0) -> Iterator[tuple[int, list[str]]]:
    """Each with the number of the line on which it begins."""
    if declared := re.match(r'"?sep=([^\n"])"?\n', text):  # Excel's
        text, separator, lines_before = text[declared.end() :], declared[1], lines_before + 1
    separator = separator or max(SEPARATORS, key=lambda one: _fit(text, one))
    limits.require_cells(text.count(separator))
    # Between tabs a quotation mark is often just that.
    unquoted = separator == "\t" and re.search(r'(?:^|\t)"[^"\t\n]*"[^"\t\n]', text, re.MULTILINE)
    mark = None if unquoted else '"'
    reader = csv.reader(
        StringIO(text), delimiter=separator, quotechar=mark, skipinitialspace=True, strict=True
    )
    line = lines_before + 1
    try:
        for row in reader:
            yield line, row
            line = lines_before + reader.line_num + 1
    except csv.Error as error:
        raise BadDocument(f"line {line}: a quotation mark is not closed where its field ends") from error


def _fit(text: str, separator: str) -> int:
    """How many of the first rows it cuts into the same number of fields."""
    rows = islice(csv.reader(StringIO(text[:200_000]), delimiter=separator, skipinitialspace=True), 100)
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
