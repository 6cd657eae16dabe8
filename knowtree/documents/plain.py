"""Plain text: find the paragraphs and headings that its layout implies."""

import re
from itertools import pairwise

from knowtree.documents.markup import escape_year
from knowtree.documents.parsed import Parsed, decode
from knowtree.shared.languages import FUNCTION_WORDS
from knowtree.shared.markup import plain
from knowtree.shared.text import SENTENCE_END, count_words, has_han

_LIST_ITEM = re.compile(r"[-*•·] |\d{1,3}[.)] ")
_UNDERLINE = re.compile(r"[=-]{3,}")
_MARKDOWN_LINE = re.compile(r"#{1,6} |\||```")
_DIVISION = re.compile(
    r"第[一二三四五六七八九十百\d]+(?:(分?编|部分)|(章)|节|(?P<article>条))|(Part)\b|(Chapter)\b", re.I
)


def parse(data: bytes) -> Parsed:
    lines = [line.strip() for line in decode(data).splitlines()]
    lengths = sorted(len(line) for line in lines if line) or [0]
    width = lengths[len(lengths) * 9 // 10]  # where the writer wrapped, if at all

    paragraphs = [lines[:1]]
    for previous, line in pairwise(lines):
        if _continues(previous, line, width):
            paragraphs[-1].append(line)
        elif line:
            paragraphs.append([line])
    blocks = [text for paragraph in paragraphs if (text := "\n".join(paragraph))]
    marked = [
        f"{'#' * level} {block}" if (level := heading_level(block, following, first=n == 0)) else block
        for n, (block, following) in enumerate(pairwise([*blocks, ""]))
    ]
    return Parsed("\n\n".join(re.sub(r"^[•·] ", "- ", escape_year(block)) for block in marked) + "\n")


def _continues(previous: str, line: str, width: int) -> bool:
    """Whether the break between two lines only wraps a paragraph."""
    if not previous or not line or _LIST_ITEM.match(line):
        return False
    if _UNDERLINE.fullmatch(line) or (previous[0] == line[0] == "|"):
        return True
    if _MARKDOWN_LINE.match(previous) or _UNDERLINE.fullmatch(previous):
        return False
    full = len(previous) >= max(0.65 * width, 20)
    if SENTENCE_END.search(previous):
        return full and width <= 100 and previous[-1].isascii()
    return full or line[0].islower()


def heading_level(
    block: str, following: str, *, first: bool, stands_out: bool = False, sure: bool = False
) -> int:
    """0 for what is no heading. If one must be `sure`, a short line before a long one is not enough."""
    if "\n" in block or _MARKDOWN_LINE.match(block) or (_LIST_ITEM.match(block) and not stands_out):
        return 0
    evident = stands_out or first or bool(_DIVISION.match(block))
    found = (evident or not sure) and _is_heading(block, following, evident=stands_out or first)
    return _level(block, first=first) if found else 0


def _is_heading(block: str, following: str, *, evident: bool) -> bool:
    if (
        not 0 < count_words(block) <= (20 if _DIVISION.match(block) and has_han(block) else 10)
        or SENTENCE_END.search(plain(block))
        or block[-1] in ",;:，；：、"
    ):
        return False
    if block.split()[-1] in FUNCTION_WORDS["en"] or (following[:1].islower() and not evident):
        return False
    labelled_value = re.search(r"[:：=] ?\S*\d", block)
    return bool(_DIVISION.match(block)) or (
        not labelled_value and (_is_prose(following) or (evident and bool(following)))
    )


def _is_prose(block: str) -> bool:
    return bool(SENTENCE_END.search(block) or _LIST_ITEM.match(block)) or count_words(block) > 12


def _level(heading: str, *, first: bool) -> int:
    division = _DIVISION.match(heading)
    if division is None:
        return 1 if first else 4
    if division["article"]:
        return 5
    return 2 if division[1] or division[4] else 3 if division[2] or division[5] else 4
