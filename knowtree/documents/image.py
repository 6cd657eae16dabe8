"""Pictures of pages: scans, photographs and screenshots."""

from collections.abc import Iterator
from io import BytesIO

import numpy as np
from PIL import Image, ImageOps, ImageSequence

from knowtree.documents import limits
from knowtree.documents.pages import ocr
from knowtree.documents.pages.compose import compose
from knowtree.documents.pages.geometry import Page
from knowtree.documents.parsed import Parsed
from knowtree.shared.errors import BadDocument, TooLarge
from knowtree.shared.types import TEXTLESS_PAGE, UNREAD_PAGE, Problem

WIDTH = 600  # a page's, in the points that the layout's tolerances assume
KINDS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP", "GIF")  # of the others, some start outside programs

Image.MAX_IMAGE_PIXELS = None  # `frames` holds each frame to our own limit


def parse(data: bytes) -> Parsed:
    pages: list[Page] = []
    problems = []
    for number, frame in enumerate(frames(data), 1):
        try:
            pages.append(ocr.read(frame, number, WIDTH))
        except BadDocument as error:
            problems.append(Problem(UNREAD_PAGE, f"page {number} {error}"))
        else:
            problems += [] if pages[-1].pieces else [Problem(TEXTLESS_PAGE, f"page {number} shows no text")]
    return Parsed.paged(compose(pages, ()), problems=problems)


def shows_print(data: bytes) -> bool:
    try:
        return ocr.looks_like_print(next(frames(data, 800)))
    except BadDocument:
        return False


def frames(data: bytes, side: int = ocr.SIDE) -> Iterator[ocr.Image]:
    try:
        with Image.open(BytesIO(data), formats=KINDS) as file:
            paged = file.format == "TIFF"  # other frames are an animation's, or a camera's previews
            limits.require_pages(getattr(file, "n_frames", 1) if paged else 1)
            for frame in ImageSequence.Iterator(file) if paged else [file]:
                if frame.width * frame.height > limits.MAX_PIXELS:
                    raise TooLarge(f"it has more than {limits.MAX_PIXELS // 10**6} million pixels")
                yield _grey(frame, side)
    except (OSError, SyntaxError, ValueError) as error:
        raise BadDocument("it is not a valid picture, or is cut short") from error


def _grey(frame: Image.Image, side: int) -> ocr.Image:
    """As it would print: upright, on white, and in square pixels, which a fax does not have."""
    across, down = frame.info.get("dpi") or (1, 1)
    stretch = min(max(float(across) / float(down), 0.5), 2) if across and down else 1
    frame = ImageOps.exif_transpose(frame)
    if frame.mode.startswith(("I", "F")):
        shades = np.asarray(frame, np.float32)
        frame = Image.fromarray((shades * 255 / max(shades.max(), 1)).astype(np.uint8))
    if frame.has_transparency_data:
        frame = Image.alpha_composite(Image.new("RGBA", frame.size, "white"), frame.convert("RGBA"))
    scale = min(1, ocr.scale_for(*frame.size, side))
    size = (max(1, round(frame.width * scale)), max(1, round(frame.height * scale * stretch)))
    return np.asarray(frame.convert("L").resize(size, Image.Resampling.LANCZOS))
