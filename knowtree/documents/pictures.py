"""A page as it looks, with the places where a quote stands on it."""

import re
import unicodedata
from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import closing
from difflib import SequenceMatcher
from io import BytesIO
from itertools import groupby, islice
from typing import TYPE_CHECKING, Any

from knowtree.shared.reading import Picture
from knowtree.shared.text import has_han

if TYPE_CHECKING:
    from knowtree.documents.pages.geometry import Page, Piece

SIDE = 1800  # pixels, of the longer one
FOUND = 0.5  # of a quote's letters. With fewer in a PDF's text layer, the page is read by OCR

Mark = tuple[float, float, float, float]


def draw(data: bytes, format: str, number: int, quote: str) -> list[Picture]:
    """Empty if there is no such page. Run it in isolation."""
    if format != "pdf":
        from knowtree.documents.image import frames

        return [_scanned(frame, quote) for frame in islice(frames(data), number - 1, number)]
    from knowtree.documents import pdf

    with pdf.opened(data) as document:
        if number > len(document):
            return []
        with closing(pdf.page_of(document, number - 1)) as source:
            sheet = pdf.Sheet(source, number, {})
            marks, share = _marks(sheet.layer, quote)
            if share < FOUND and sheet.may_be_scanned and (seen := _scanned(sheet.scan(), quote)).marks:
                return [seen]
            return [Picture(_url(sheet.photograph(SIDE)), marks)]


def _scanned(image: Any, quote: str) -> Picture:
    """OCR turns a page upright, so the picture is the one that it has read."""
    from knowtree.documents.pages import ocr

    if not quote:
        return Picture(_url(image), ())
    upright, page = ocr.read_upright(image, 1, 600)
    return Picture(_url(upright), _marks(page, quote)[0])


def _url(pixels: Any) -> str:
    from PIL import Image

    image, file = Image.fromarray(pixels), BytesIO()
    image.thumbnail((SIDE, SIDE))
    image.save(file, "WEBP", quality=80, method=1)
    return f"data:image/webp;base64,{b64encode(file.getvalue()).decode()}"


def _marks(page: "Page", quote: str) -> tuple[tuple[Mark, ...], float]:
    """A box for each piece of a line that the quote runs through, and the share of it that was found."""
    letters = [(letter, piece, n) for piece in page.pieces for n, letter in _letters(piece.text)]
    text, wanted = "".join(letter for letter, *_ in letters), "".join(letter for _, letter in _letters(quote))
    if not wanted:
        return (), 1
    if (start := text.find(wanted)) >= 0:
        found = list(range(start, start + len(wanted)))
    else:  # a footnote's mark, or the next column's line, may stand in its way
        least = min(len(wanted), 3 if has_han(wanted) else 7)
        blocks = SequenceMatcher(None, text, wanted, autojunk=False).get_matching_blocks()
        found = [n for block in blocks if block.size >= least for n in range(block.a, block.a + block.size)]
    marks = (
        _mark(page, piece, [n for *_, n in run])
        for piece, run in groupby((letters[n] for n in found), lambda letter: letter[1])
    )
    return tuple(marks), len(found) / len(wanted)


def _letters(text: str) -> Iterator[tuple[int, str]]:
    """Spaces, hyphens, case and ligatures differ between a page and its parsed text."""
    for found in re.finditer(r"[^\W_]", text):
        yield from ((found.start(), letter) for letter in unicodedata.normalize("NFKC", found[0]).casefold())


def _mark(page: "Page", piece: "Piece", offsets: Sequence[int]) -> Mark:
    """Letters have no boxes of their own here, so their widths are estimated."""
    widths = [
        2
        if unicodedata.east_asian_width(c) in "WF"
        else 0.55
        if c in " iljtfr.,;:()'"
        else 1.35
        if c.isupper()
        else 1
        for c in piece.text
    ]
    rest = piece.text[offsets[-1] + 1 :]
    end = len(piece.text) - len(rest.lstrip(".,;:!?)%。，；：！？）"))
    left, right = (piece.left + piece.width * sum(widths[:n]) / sum(widths) for n in (offsets[0], end))
    return left / page.width, piece.top / page.height, right / page.width, piece.bottom / page.height
