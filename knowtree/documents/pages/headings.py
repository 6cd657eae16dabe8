"""Which paragraphs are headings, and at what level."""

import re
from collections.abc import Collection, Sequence
from itertools import groupby, pairwise

from knowtree.documents import residue
from knowtree.documents.markup import SCRIPT
from knowtree.documents.pages.geometry import Table
from knowtree.documents.pages.lines import BULLET
from knowtree.documents.pages.paragraphs import SECTION, Block, Paragraph
from knowtree.shared.text import count_words

_DECIMAL = re.compile(r"(?:\d{1,2}|[A-Z](?=[. ]))((?:\.\d{1,2})*)(?:\.? |(?<=\.\d))")
_CHINESE = [
    re.compile(pattern.replace("N", "[一二三四五六七八九十百]+"))
    for pattern in (r"第(N|\d+)([编篇]|部分)", r"第(N|\d+)章", r"第(N|\d+)节", "N、", "[(（]N[)）]", r"\d+、")
]

Bookmarks = Collection[tuple[int, str]]
"""The page of each of a file's bookmarks, and the `key` of its title."""


def key(title: str) -> str:
    return re.sub(r"^[\d.]+|[\W_]", "", title.lower())


def find(blocks: Sequence[Block], body_size: float, bookmarks: Bookmarks) -> None:
    for block, following in pairwise([*blocks, None]):
        if isinstance(block, Paragraph) and block.role == "body" and not block.is_pictured:
            marked = len(block.lines) <= 4 and (block.page.number, key(block.text)) in bookmarks
            if marked or (_is_short(block) and _stands_out(block, following, body_size)):
                block.role = "heading"


def find_slide_title(blocks: Sequence[Block], body_size: float) -> None:
    """The largest text at the top, or else what is much larger than the rest."""
    large = [b for b in blocks if isinstance(b, Paragraph) and _is_short(b) and b.size >= body_size]
    high = [one for one in large if one.first.y < one.page.height / 7]
    title = max(high or large, key=lambda one: (round(one.size), -one.first.y), default=None)
    if title and (title.first.y < title.page.height / 4 or title.size > 1.2 * body_size):
        title.role, title.level = "heading", 1 if title.page.number == 1 else 2


def set_levels(blocks: Sequence[Block], body_size: float) -> list[Block]:
    """A title that is set as several headings is made one."""
    paragraphs = [block for block in blocks if isinstance(block, Paragraph)]
    title = _title([paragraph for paragraph in paragraphs[:30] if paragraph.page.number == 1], body_size)
    if title:
        title[0].level, title[0].lines = 1, [line for part in title for line in part.lines]
    is_cover = title and sum(count_words(p.text) for p in paragraphs if p.page.number == 1) < 60
    for paragraph in paragraphs[: paragraphs.index(title[0])] if title else ():
        paragraph.role = "body" if paragraph.role == "heading" else paragraph.role
    headings = [p for p in paragraphs if p.role == "heading" and p not in title]
    above: list[Paragraph] = []
    for heading in headings:
        if is_cover and heading.page.number == 1 and paragraphs[-1].page.number > 3:
            heading.role = "body"
            continue
        # A guess at a level must not put a chapter under "References", where it would give no cards.
        while above and (not _is_under(heading, above[-1]) or residue.HEADING.fullmatch(above[-1].text)):
            above.pop()
        above.append(heading)
        heading.level = 1 + len(above)
    return [block for block in blocks if block not in title[1:]]


def _title(paragraphs: Sequence[Paragraph], body_size: float) -> list[Paragraph]:
    """The first page's largest heading, with those next to it that are nearly as large."""
    high = [
        p for p in paragraphs if p.role == "heading" and p.first.y < 0.75 * p.page.height and not _depth(p)
    ]
    largest = max(high, key=lambda heading: heading.size, default=None)
    if largest is None or largest.size < 1.25 * body_size:
        return []
    least = max(0.8 * largest.size, min(largest.size, 1.6 * body_size))
    runs = (list(run) for _, run in groupby(paragraphs, lambda p: p in high and p.size >= least))
    return next(run for run in runs if largest in run)


def _is_short(paragraph: Paragraph) -> bool:
    if len(paragraph.lines) > 4 or BULLET.match(paragraph.first.text):
        return False
    text = SCRIPT.sub("", paragraph.text)
    letters = len(re.findall(r"[^\W\d_]", text))
    worded = letters >= max(2 + paragraph.page.scanned, len(text) / 4) and not re.search(
        r"[=≤≥←∑∫@]|://|www\.", text
    )
    return worded and count_words(text) <= 30 and text[-1] not in "。,，;；" and not text[0].islower()


def _stands_out(paragraph: Paragraph, following: Block | None, body_size: float) -> bool:
    last, ratio = paragraph.lines[-1], paragraph.size / body_size
    bold, italic = (all(getattr(line.piece, name) for line in paragraph.lines) for name in ("bold", "italic"))
    numbered = SECTION.match(paragraph.text) or 0 < _depth(paragraph) - 10 < len(_CHINESE)
    if last.text.endswith(".") and (count_words(paragraph.text) > 3 or not _depth(paragraph)):
        return False
    if ratio > (1.3 if paragraph.page.scanned else 1.12):
        return True
    leads = isinstance(following, Table) or (following is not None and count_words(following.text) > 8)
    if bold:
        return ratio > 0.84 and (leads or not last.text.endswith((":", "：")))
    short = last.room > 2 and not last.ends_sentence and ratio > 0.93
    after_numbered = isinstance(following, Paragraph) and _depth(following) > _depth(paragraph)
    return short and bool((numbered and (leads or after_numbered)) or (italic and leads and last.indent < 1))


def _depth(heading: Paragraph) -> int:
    """By its number alone: from 1 for decimal ones, from 11 for Chinese ones, or 0."""
    text = heading.first.text
    if found := _DECIMAL.match(text):
        return 1 + found[1].count(".") if text[0].isdigit() or found[1] else 0
    return next((11 + n for n, pattern in enumerate(_CHINESE) if pattern.match(text)), 0)


def _is_under(heading: Paragraph, above: Paragraph) -> bool:
    depth, other = _depth(heading), _depth(above)
    if depth and other and (depth > 10) == (other > 10):
        return depth > other
    if abs(heading.size - above.size) > (0.15 if heading.page.scanned else 0.04) * above.size:
        return heading.size < above.size
    prominence = [(one.first.bold, one.text.isupper(), _depth(one) > 10) for one in (heading, above)]
    return prominence[0] < prominence[1]
