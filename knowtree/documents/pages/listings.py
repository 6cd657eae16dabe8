"""Parts of a printed document that are not prose: program listings, and the list of contents."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from knowtree.documents.pages.geometry import Table, share
from knowtree.documents.pages.paragraphs import Block, Paragraph

_CONTENTS = re.compile(r"(table of )?contents|目 ?[录錄次]", re.IGNORECASE)
_ENTRY = re.compile(r"(?:[.·…] ?){4}\s*(\d{1,4}|[ivxlc]+)$")
_PROSE = re.compile(r"[a-z]{2}[.,](?: |$)|[。，]")


def without_contents(blocks: Sequence[Block]) -> list[Block]:
    """Dotted lines that lead to rising page numbers, or whatever list of pages stands under its name."""
    kept: list[Block] = []
    for listed, group in groupby(blocks, lambda block: bool(_pages(block))):
        run = list(group)
        named = listed and kept and isinstance(kept[-1], Paragraph) and _CONTENTS.fullmatch(kept[-1].text)
        dotted = [
            int(page) for b in run if isinstance(b, Paragraph) for page in _pages(b) if page.isdecimal()
        ]
        if named:
            kept.pop()
        elif len(dotted) < 3 or any(a > b for a, b in pairwise(dotted)):
            kept += run
        else:
            kept += [block for block in run if isinstance(block, Table)]
    return kept


def with_code(blocks: Sequence[Block]) -> Iterator[Block]:
    """Typewriter's letters amid other type are a listing, unless they are sentences."""
    lines = [line for block in blocks if isinstance(block, Paragraph) for line in block.lines]
    typescript = share([line.piece.typed for line in lines]) > 0.7
    for typed, group in groupby(blocks, lambda block: not typescript and _is_typed(block)):
        run = list(group)
        own = [line for block in run if typed and isinstance(block, Paragraph) for line in block.lines]
        listing = own and share([bool(_PROSE.search(line.text)) for line in own]) < 0.4
        yield from [Paragraph(own, "code")] if listing else run


def _pages(block: Block) -> list[str]:
    if isinstance(block, Table):
        last = [row[-1].text for row in block.rows]
        return last if share([text.isdecimal() for text in last]) > 0.8 else []
    found = _ENTRY.search(block.lines[-1].text[-40:])
    return [found[1]] if found else []


def _is_typed(block: Block) -> bool:
    return (
        isinstance(block, Paragraph) and block.role == "body" and all(one.piece.typed for one in block.lines)
    )
