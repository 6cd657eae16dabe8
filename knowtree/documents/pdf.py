"""PDF: each page from its text layer, or by OCR where that is missing or wrong."""

import math
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from knowtree.documents import limits
from knowtree.documents.pages import drawing, headings, textlayer, trust
from knowtree.documents.pages.characters import Characters
from knowtree.documents.pages.compose import compose
from knowtree.documents.pages.geometry import Box, Page, around
from knowtree.documents.parsed import Parsed
from knowtree.shared.errors import BadDocument, TooLarge
from knowtree.shared.types import TEXTLESS_PAGE, UNREAD_PAGE, Problem

MAX_BOOKMARKS = 20_000
OUTLINED_LETTERS = 100  # shapes on a page with no text: it may be print that was turned into curves


def parse(data: bytes) -> Parsed:
    pages, problems = [], []
    with opened(data) as document:
        limits.require_pages(len(document))
        verdicts: dict[object, bool] = {}
        for index in range(len(document)):
            try:
                with closing(page_of(document, index)) as source:
                    sheet = Sheet(source, index + 1, verdicts)
                    pages.append(sheet.read())
                    if not pages[-1].pieces and sheet.drawing.images + sheet.drawing.shapes:
                        problems.append(Problem(TEXTLESS_PAGE, f"page {index + 1} shows no text"))
            except (pdfium.PdfiumError, BadDocument) as error:
                cause = error if isinstance(error, BadDocument) else "is damaged"
                problems.append(Problem(UNREAD_PAGE, f"page {index + 1} {cause}"))
        bookmarks = set(_bookmarks(document))
    return Parsed.paged(compose(pages, bookmarks), problems=problems)


@contextmanager
def opened(data: bytes, password: str | None = None) -> Iterator[Any]:
    try:
        document = pdfium.PdfDocument(data, password)
    except pdfium.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            raise limits.locked(password) from error
        raise BadDocument("it is not a valid PDF") from error
    with closing(document):
        yield document


def page_of(document: Any, index: int) -> Any:
    """What was filled in on a form is drawn over the page, until that is flattened."""
    page = document[index]
    if not (document.get_formtype() and raw.FPDFPage_GetAnnotCount(page)):
        return page
    with closing(page):
        raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
    return document[index]


def _bookmarks(document: Any) -> Iterator[tuple[int, str]]:
    for _, bookmark in zip(range(MAX_BOOKMARKS), document.get_toc(), strict=False):
        if (target := bookmark.get_dest()) and (index := target.get_index()) is not None:
            yield index + 1, headings.key(bookmark.get_title())


class Sheet:
    def __init__(self, source: Any, number: int, verdicts: dict[object, bool]) -> None:
        """`verdicts` keeps what comparing a layer with its picture showed, for the document's other pages."""
        self._source, self._verdicts = source, verdicts
        with closing(source.get_textpage()) as text:
            characters = Characters(text, source.get_bbox(), source.get_rotation() // 90)
            self.drawing = drawing.read(source, characters.view)
            pieces = textlayer.pieces(characters, self.drawing.rules, self.drawing.grounds)
        self._view, self._is_hidden = characters.view, characters.is_hidden
        self._fonts = frozenset(characters.fonts.values())
        width, height = self._view.size
        self._whole = Box(0, 0, width, height)
        pictures = [
            box for box in self.drawing.images + self.drawing.shapes if box.area > width * height / 200
        ]
        self.layer = Page(number, width, height, pieces, self.drawing.rules, pictures[:200])

    def read(self) -> Page:
        page = self.layer
        covered = sum(image.area for image in self.drawing.images) > 0.7 * self._whole.area
        if not page.pieces:
            drawn = self.drawing.images or len(self.drawing.shapes) > 1
            return self._recognised(self._whole) if drawn else page
        if trust.is_unmapped(page.pieces):
            return self._recognised(self._whole)
        if covered and self._is_hidden:
            page.scanned = True
            return self._recognised(self._whole) if self._is_wrong(0.985) else page
        if trust.is_doubtful(page.pieces) and self._is_wrong(0.5):
            return self._recognised(self._whole)
        for box in self._printed_pictures():
            self._add(box)
        return page

    @property
    def may_be_scanned(self) -> bool:
        return bool(self.drawing.images) or not self.layer.pieces or trust.is_doubtful(self.layer.pieces)

    def scan(self) -> Any:
        """All of it, as OCR takes it."""
        from knowtree.documents.pages import ocr

        return self._picture(self._whole, ocr.scale_for(*self._view.size))

    def photograph(self, side: int) -> Any:
        """All of it in colour, with this many pixels along its longer side."""
        return self._picture(self._whole, side / max(self._view.size), grey=False)

    def _is_wrong(self, agreement: float) -> bool:
        """A layer in the same fonts is as good on one page as on the next."""
        from knowtree.documents.pages import ocr

        kind = (self._is_hidden, self._fonts)
        if kind not in self._verdicts:
            limits.extend_time()
            lines = trust.sample(self.layer.pieces)
            boxes = [
                Box(p.left - 2, p.top - 0.2 * p.size, p.right + 2, p.bottom + 0.2 * p.size) for p in lines
            ]
            seen = ocr.recognise([self._picture(box, 48 / box.height) for box in boxes])
            self._verdicts[kind] = trust.is_contradicted(lines, seen, agreement)
        return self._verdicts[kind]

    def _printed_pictures(self) -> Iterator[Box]:
        """Large pictures of text that has no layer, such as a scanned table or a page under a stamp.

        Amid a page's own text only black-and-white ones count. The others are screenshots and diagrams.
        """
        page, shapes = self.layer, self.drawing.shapes
        few = sum(len(piece.text) for piece in page.pieces) < 200
        if few and len(shapes) > OUTLINED_LETTERS:
            boxes = [Box(*around(shapes))]
        elif few and len(self.drawing.images) > 3:  # a scan in strips
            boxes = [Box(*around(self.drawing.images))]
        else:
            boxes = self.drawing.images
        boxes = [box for box in boxes if box.area > self._whole.area / 16]
        boxes = [box for box in boxes if few or not any(map(box.holds, page.pieces))]
        images = self._source.get_objects([raw.FPDF_PAGEOBJ_IMAGE])
        if boxes and (few or any(image.get_metadata().bits_per_pixel == 1 for image in images)):
            from knowtree.documents.pages import ocr

            scale = 800 / max(page.width, page.height)
            yield from (box for box in boxes if ocr.looks_like_print(self._picture(box, scale)))

    def _add(self, box: Box) -> None:
        found, page = self._recognised(box), self.layer
        for one in (*found.pieces, *found.rules):
            one.left, one.right = one.left + box.left, one.right + box.left
            one.top, one.bottom = one.top + box.top, one.bottom + box.top
        known = list(page.pieces)
        fresh = [new for new in found.pieces if not any(new.holds(old) or old.holds(new) for old in known)]
        page.scanned |= len(fresh) > 3 * len(known)
        page.pieces += fresh
        page.rules += found.rules

    def _recognised(self, box: Box) -> Page:
        from knowtree.documents.pages import ocr

        scale = ocr.scale_for(*self._view.size)
        return ocr.read(self._picture(box, scale), self.layer.number, box.width)

    def _picture(self, box: Box, scale: float, *, grey: bool = True) -> Any:
        images = self._source.get_objects([raw.FPDF_PAGEOBJ_IMAGE])
        if any(math.prod(image.get_px_size()) > limits.MAX_PIXELS for image in images):
            raise TooLarge(f"holds a picture of more than {limits.MAX_PIXELS // 10**6} million pixels")
        width, height = self._view.size
        crop = [max(0, side) for side in (box.left, height - box.bottom, width - box.right, box.top)]
        if min(width - crop[0] - crop[2], height - crop[1] - crop[3]) * scale < 4:
            return np.full((8, 8), 255, np.uint8)
        turn = (90 * self._view.turns - self._source.get_rotation()) % 360
        with closing(
            self._source.render(scale, turn, crop, grayscale=grey, rev_byteorder=not grey)
        ) as bitmap:
            return bitmap.to_numpy().reshape(bitmap.height, bitmap.width, -1).squeeze().copy()
