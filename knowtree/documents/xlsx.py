"""Excel workbooks: each sheet under its name, and each value as the sheet shows it."""

import re
import warnings
from collections import defaultdict
from decimal import ROUND_HALF_UP, Context, Decimal
from io import BytesIO
from itertools import product
from typing import Any

from openpyxl import load_workbook
from openpyxl.cell.rich_text import CellRichText
from openpyxl.utils import range_boundaries

from knowtree.documents import limits, markup, sheets
from knowtree.documents.archive import Archive, attribute, find_all, link_id
from knowtree.documents.grid import Cell
from knowtree.documents.parsed import Parsed
from knowtree.shared.errors import BadDocument
from knowtree.shared.text import clean, unwrap
from knowtree.shared.types import UNREAD_PAGE, Problem

MAX_MERGED = 1000  # cells in one; a larger one is decoration

# The library's quick mode passes over both.
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})"')
_UNCALCULATED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_EMPTY_TEXT = re.compile(rb't="str"[^<>]*><f[^<>]*>[^<>]*</f>(?:<v ?/>|<v></v>)?</c>')
_DIGITS = re.compile(r"[#0?][#0?,]*(?:\.([#0?]*))?(,*)")


def parse(data: bytes) -> Parsed:
    archive = Archive(data, "XLSX")
    part, listing = archive.main("workbook")
    links = archive.links(part)
    parts = {
        attribute(sheet, "name"): links.get(link_id(sheet)) for sheet in find_all(listing, "sheets/sheet")
    }
    blocks, problems, count = [], [], 0
    try:
        with warnings.catch_warnings(action="ignore"):  # about features that hold no text
            book = load_workbook(
                BytesIO(data), read_only=True, data_only=True, keep_links=False, rich_text=True
            )
            for sheet in book.worksheets:
                source = archive.read(link.part) if (link := parts.get(sheet.title)) else b""
                limits.require_cells(count := count + source.count(b"</c>"))
                name = markup.literal(clean(sheet.title))
                if found := list(sheets.blocks(_rows(sheet, source))):
                    blocks += [markup.heading(2, name), *found]
                if missing := len(_UNCALCULATED.findall(source)) - len(_EMPTY_TEXT.findall(source)):
                    detail = (
                        f"sheet {name} has {missing} formulas with no result; open it in Excel and save it"
                    )
                    problems.append(Problem(UNREAD_PAGE, detail))
    except (KeyError, ValueError, TypeError, IndexError, SyntaxError, OSError) as error:
        raise BadDocument(f"{archive.invalid}: a sheet is damaged") from error
    return Parsed.paged(blocks, problems=problems)


def _rows(sheet: Any, source: bytes) -> dict[int, dict[int, Cell]]:
    rows: dict[int, dict[int, Cell]] = defaultdict(dict)
    sheet.reset_dimensions()  # some programs declare them wrongly
    for line in sheet.iter_rows():
        for cell in line:
            if cell.value is not None and (
                text := unwrap(_shown(cell.value, clean(cell.number_format or "")))
            ):
                rows[cell.row][cell.column] = Cell(markup.literal(text))
    for reference in _MERGED.findall(source):
        left, top, right, bottom = range_boundaries(reference.decode())
        first = rows.get(top, {}).get(left)
        if first and (right - left + 1) * (bottom - top + 1) <= MAX_MERGED:
            for y, x in product(range(top, bottom + 1), range(left, right + 1)):
                rows[y][x] = first
    return rows


def _shown(value: Any, format: str) -> str:
    if isinstance(value, CellRichText):
        scripts = (
            markup.SCRIPTS.get(getattr(getattr(part, "font", None), "vertAlign", ""), "{}") for part in value
        )
        return "".join(script.format(clean(str(part))) for script, part in zip(scripts, value, strict=True))
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _figure(value, format)
    return clean(value) if isinstance(value, str) else str(value).removesuffix(" 00:00:00")


def _figure(value: float, format: str) -> str:
    """With the format's places, per cent sign, currency and unit. A minus stays a minus."""
    format = re.sub(r"\[\$([^\]-]*)[^\]]*\]", r'"\1"', format.partition(";")[0])
    format = re.sub(r"\[[^\]]*\]|[_*].|\\(.)", lambda found: f'"{found[1]}"' if found[1] else "", format)
    bare = re.sub(r'"[^"]*"', lambda found: '"' * len(found[0]), format)
    found, exact = _DIGITS.search(bare), Decimal(f"{value:.15g}")
    if found is None or re.search(r"[Ee][-+]|/|[#0?]", bare[found.end() :]) or not exact.is_finite():
        return f"{value:.15g}"
    whole, places = found[0].partition(".")[0], len(found[1] or "")
    thousands = len(found[2]) or len(whole) - len(whole.rstrip(","))
    exact = abs(exact).scaleb(2 * ("%" in bare) - 3 * thousands)
    exact = exact.quantize(Decimal(1).scaleb(-min(places, 30)), context=Context(400, ROUND_HALF_UP))
    text = (
        f"{exact:,f}"
        if "," in whole.rstrip(",")
        else f"{exact:f}".zfill(whole.count("0") + places + bool(places))
    )
    before, after = (side.replace('"', "") for side in (format[: found.start()], format[found.end() :]))
    return "-" * (value < 0 and exact > 0) + before.lstrip(" +") + text + after
