"""Footnotes and figures' labels, which stand in the way of the running text."""

import re
from collections.abc import Sequence

from knowtree.documents.markup import END_SUP, SUP
from knowtree.documents.pages.geometry import is_level
from knowtree.documents.pages.paragraphs import Block, Paragraph
from knowtree.shared.text import count_words

MARK = re.compile(
    rf"{SUP}([\w*∗†‡§]{{1,3}}){END_SUP} ?|([*∗†‡§①-⑳]) ?"
    r"|(\d{1,3})(?:[.)]? |(?=[A-Z]))|[(（\[](\d{1,3})[)）\]] ?"
)


def mark_of(paragraph: Paragraph) -> str:
    found = MARK.match(paragraph.lines[0].text)
    return found[found.lastindex or 0] if found else ""


def find(blocks: Sequence[Block], body_size: float) -> None:
    """Give those of one column their roles."""
    paragraphs = [block for block in blocks if isinstance(block, Paragraph) and block.role == "body"]
    for paragraph in paragraphs:
        slight = count_words(paragraph.text) <= 6 and not paragraph.lines[-1].ends_sentence
        if slight and paragraph.is_pictured:
            paragraph.role = "aside"
    _find_footnotes([paragraph for paragraph in paragraphs if paragraph.role == "body"], body_size)


def _find_footnotes(column: Sequence[Paragraph], body_size: float) -> None:
    """Small type down to the column's end, from a raised mark or a short rule on."""
    start = len(column)
    while start and _is_small(column[start - 1], body_size):
        start -= 1
    for n in range(start, len(column)):
        paragraph = column[n]
        smaller = n > 0 and paragraph.size < 0.93 * column[n - 1].size
        ruled = (smaller or n == 0) and _is_under_rule(paragraph)
        low = column[-1].lines[-1].piece.y > 0.6 * paragraph.page.height
        if low and (paragraph.text.startswith(SUP) or ruled or (smaller and mark_of(paragraph))):
            for note in column[n:]:
                note.role = "footnote"
            return


def _is_small(paragraph: Paragraph, body_size: float) -> bool:
    """On a scan, a few letters are too few to be measured."""
    return paragraph.size < 0.93 * body_size or (paragraph.page.scanned and len(paragraph.text) < 15)


def _is_under_rule(paragraph: Paragraph) -> bool:
    first = paragraph.first
    return any(
        is_level(rule)
        and -0.2 * first.size < first.top - rule.y < 1.5 * first.size
        and abs(rule.left - first.left) < 3 * first.size
        and rule.width < 0.5 * paragraph.page.width
        for rule in paragraph.page.rules
    )
