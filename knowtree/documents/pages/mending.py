"""Join the paragraphs and tables that a column's or a page's end broke, and move aside what came between."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

from knowtree.documents.grid import Cell
from knowtree.documents.pages.geometry import Table
from knowtree.documents.pages.lines import BULLET, NUMBER
from knowtree.documents.pages.notes import mark_of
from knowtree.documents.pages.paragraphs import SECTION, Block, Paragraph, same_size
from knowtree.shared.text import count_words, has_han

MAX_BETWEEN = 150  # blocks, such as the labels of a diagram


def mend(blocks: Sequence[Block]) -> list[Block]:
    mended: list[Block] = []
    joined: set[Block] = set()
    for start, block in enumerate(blocks):
        if block in joined:
            continue
        mended.append(block)
        at = start
        while (found := _rest(block, blocks[at + 1 : at + MAX_BETWEEN], joined)) is not None:
            rest = blocks[at + 1 + found]
            if isinstance(block, Paragraph) and isinstance(rest, Paragraph):
                block.lines += rest.lines
                for between in blocks[at + 1 : at + 1 + found] if block.role == "body" else ():
                    if isinstance(between, Paragraph) and between.role in ("body", "heading"):
                        between.role = "aside"
            elif isinstance(block, Table) and isinstance(rest, Table):
                _extend(block, rest)
            joined.add(rest)
            at += 1 + found
    return mended


def _rest(block: Block, later: Sequence[Block], joined: set[Block]) -> int | None:
    if isinstance(block, Table):
        return _rest_of_table(block, later)
    last = block.lines[-1]
    if block.role not in ("body", "footnote") or last.ends_sentence:
        return None
    crossed = False  # something that would end the paragraph, were its sentence whole
    for n, other in enumerate(later):
        if isinstance(other, Table) or other in joined:
            continue
        if other.page.number > last.page.number + 2:
            break
        if other.role == block.role and same_size(other.size, block.size, last.page):
            if _goes_on(block, other, crossed=crossed, adjacent=n == 0):
                return n
            if block.role == "footnote" or count_words(other.text) > 6 or other.lines[-1].ends_sentence:
                break
        if other.role == "code":
            break
        crossed |= other.role == "heading" and block.role == "body"
    return None


def _goes_on(paragraph: Paragraph, other: Paragraph, *, crossed: bool, adjacent: bool) -> bool:
    last, first = paragraph.lines[-1], other.lines[0]
    if BULLET.match(first.text) or (paragraph.role == "footnote" and mark_of(other)):
        return False
    long = len(paragraph.lines) > 1 or last.piece.width > 12 * last.piece.size
    full = long and last.is_full_before(first)
    if first.text[0].islower() and not NUMBER.match(first.text):
        return full or (long and last.room < 6)
    same_column = (
        last.page is first.page and first.piece.y > last.piece.y and first.piece.left < last.piece.right
    )
    if crossed or not full or (adjacent and same_column) or last.piece.bold != first.piece.bold:
        return False
    opens = NUMBER.match(first.text) or SECTION.match(first.text) or first.indent > last.indent + 0.7
    worded = count_words(other.text) > 6 or other.lines[-1].ends_sentence
    return not opens and (worded or (adjacent and has_han(first.text)))


def _rest_of_table(table: Table, later: Sequence[Block]) -> int | None:
    """The next block, if that is a table like it at the top of the next page."""
    for n, other in enumerate(later):
        if isinstance(other, Table):
            return n if _page(other.rows[0]) == _page(table.rows[-1]) + 1 and _fits(table, other) else None
        if other.role not in ("footnote", "aside") and other.first.y < 0.9 * other.page.height:
            break
    return None


def _page(row: Sequence[Cell]) -> int:
    return max(cell.page or 0 for cell in row)


def _fits(table: Table, rest: Table) -> bool:
    fewer, more = sorted(([x - one.left for x in one.edges] for one in (table, rest)), key=len)
    shared = all(any(abs(x - edge) < 0.025 * table.width for edge in more) for x in fewer)
    alike = len(fewer) == len(more) and (shared or table.header_rows is not None)
    return abs(table.width - rest.width) < 0.1 * table.width and (shared or alike)


def _extend(table: Table, rest: Table) -> None:
    if len(table.edges) != len(rest.edges):
        narrow, wide = sorted((table, rest), key=lambda one: len(one.edges))
        middles = [(a + b) / 2 - wide.left for a, b in pairwise([wide.left, *wide.edges, wide.right])]
        columns = [bisect_left(narrow.edges, x + narrow.left) for x in middles]
        narrow.rows = [[row[column] for column in columns] for row in narrow.rows]
        table.edges = [x - wide.left + table.left for x in wide.edges]
    repeated = [cell.text for cell in rest.rows[0]] == [cell.text for cell in table.rows[0]]
    rows = rest.rows[repeated:]
    for above, first, second in zip(table.rows[-1], *rows[:2], strict=True) if len(rows) > 1 else ():
        if first is second and not first.text:  # the rest of a merged cell
            first.text = above.text
    table.rows += rows
