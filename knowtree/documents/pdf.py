"""Born-digital PDF: read each page's lines, with where they stand and how they are set."""

import threading
from collections.abc import Iterator
from contextlib import closing
from ctypes import create_string_buffer
from dataclasses import replace
from itertools import accumulate

import pypdfium2 as pdfium
from pypdfium2 import raw

from knowtree.documents.layout import Line, lay_out
from knowtree.documents.parsed import Parsed
from knowtree.shared.errors import BadDocument
from knowtree.shared.text import clean
from knowtree.shared.types import UNREAD_PAGE, Problem

_PDFIUM = threading.Lock()  # the library is not thread-safe
_SOFT_HYPHEN = "\ufffe"  # how it marks a hyphen at the end of a line, which it joins to the next
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", _SOFT_HYPHEN: "-"})


def parse(data: bytes) -> Parsed:
    pages, problems = [], []
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(data)) as document:
            for number, page in enumerate(document, 1):
                with closing(page):
                    pages.append(list(_lines(page)))
                    if not pages[-1] and raw.FPDFPage_CountObjects(page):
                        problems.append(Problem(UNREAD_PAGE, f"page {number} has no text layer"))
    except pdfium.PdfiumError as error:
        locked = error.err_code == raw.FPDF_ERR_PASSWORD
        raise BadDocument("it is protected by a password" if locked else "it is not a valid PDF") from error
    if problems and not any(pages):
        raise BadDocument("it is a scan with no text layer; run OCR on it first")
    return replace(lay_out(pages), problems=tuple(problems))


def _lines(page: pdfium.PdfPage) -> Iterator[Line]:
    with closing(page.get_textpage()) as layer:
        pieces = (
            layer.get_text_range()
            .replace(_SOFT_HYPHEN, _SOFT_HYPHEN + "\0")
            .replace("\n", "\n\0")
            .split("\0")
        )
        lengths = (len(piece.encode("utf-16-le")) // 2 for piece in pieces)
        for piece, start in zip(pieces, accumulate(lengths, initial=0), strict=False):
            text = " ".join(clean(piece.translate(_LIGATURES)).split())
            inked = [n for n, character in enumerate(piece) if not character.isspace()]
            if not text:
                continue
            samples = (start + inked[len(inked) * n // 4] for n in range(4))
            indexes = [
                raw.FPDFText_GetCharIndexFromTextIndex(layer, n) for n in (*samples, start + inked[-1])
            ]
            indexes = [index for index in indexes if index >= 0] or [0]
            boxes = [layer.get_charbox(index, loose=True) for index in indexes]
            yield Line(
                text,
                left=boxes[0][0],
                right=boxes[-1][2],
                bottom=sorted(box[1] for box in boxes)[len(boxes) // 2],
                size=sorted(_font_size(layer, index) for index in indexes)[len(indexes) // 2],
                bold=all(_is_bold(layer, index) for index in indexes),
            )


def _font_size(layer: pdfium.PdfTextPage, index: int) -> float:
    """The size as it stands upright, so that a stamp along the margin is no heading."""
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(layer, index, matrix)
    return round(float(raw.FPDFText_GetFontSize(layer, index) * abs(matrix.d or matrix.c / 2)), 1)


def _is_bold(layer: pdfium.PdfTextPage, index: int) -> bool:
    name = create_string_buffer(128)
    raw.FPDFText_GetFontInfo(layer, index, name, len(name), None)
    return any(
        mark in name.value.lower()
        for mark in (b"bold", b"-medi", b"black", b"cmbx", b"-bd", b"demi", b"heavy")
    )
