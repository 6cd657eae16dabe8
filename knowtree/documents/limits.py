"""How large a file may be, and how long it may take. docs/formats.md states each limit."""

from collections.abc import Callable

from knowtree.shared.errors import BadDocument, TooLarge

MAX_BYTES = 100 * 2**20
MAX_PAGES = 5000
"""Pages of a PDF, frames of an image, or slides."""
MAX_UNPACKED_BYTES = 500 * 2**20
MAX_PIXELS = 150_000_000
"""Of one picture."""
MAX_CELLS = 5_000_000
"""Of a workbook, or of one table."""
MAX_SECONDS: float = 300
"""To read one file, or one page by OCR."""

on_slow_page: list[Callable[[], None]] = []
"""Whoever keeps a clock on a parser puts here what winds it back."""


def extend_time() -> None:
    """OCR takes seconds a page, so each such page has the whole time limit."""
    for rewind in on_slow_page:
        rewind()


def require_pages(count: int) -> None:
    if count > MAX_PAGES:
        raise TooLarge(f"it has more than {MAX_PAGES:,} pages")


def require_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise TooLarge(f"it has more than {MAX_CELLS:,} cells")


def locked(password: str | None) -> BadDocument:
    return BadDocument(
        "the password is wrong" if password else "it is protected by a password; give it with --password"
    )
