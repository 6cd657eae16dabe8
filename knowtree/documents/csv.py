"""CSV and TSV, with whichever separator the program that saved it uses."""

import csv
import re
from collections import Counter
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
    text = decode(data)
    declared = re.match(r'"?sep=([^\n"])"?\n', text)  # Excel's
    text = text[declared.end() :] if declared else text
    separator = declared[1] if declared else max(SEPARATORS, key=lambda one: _fit(text, one))
    limits.require_cells(text.count(separator))
    # Between tabs a quotation mark is often just that.
    unquoted = separator == "\t" and re.search(r'(?:^|\t)"[^"\t\n]*"[^"\t\n]', text, re.MULTILINE)
    mark = None if unquoted else '"'
    reader = csv.reader(
        StringIO(text), delimiter=separator, quotechar=mark, skipinitialspace=True, strict=True
    )
    rows: dict[int, dict[int, Cell]] = {}
    line = 0
    try:
        for n, row in enumerate(reader):
            line = reader.line_num
            if cells := {x: Cell(markup.literal(unwrap(cell))) for x, cell in enumerate(row) if cell.strip()}:
                rows[n] = cells
    except csv.Error as error:
        raise BadDocument(f"line {line + 1}: a quotation mark is not closed where its field ends") from error
    return Parsed.paged(sheets.blocks(rows))


def _fit(text: str, separator: str) -> int:
    """How many of the first rows it cuts into the same number of fields."""
    rows = islice(csv.reader(StringIO(text[:200_000]), delimiter=separator, skipinitialspace=True), 100)
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
