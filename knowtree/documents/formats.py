"""Which parser reads which file."""

from importlib import import_module
from pathlib import PurePath

from knowtree.documents import isolation, locks
from knowtree.documents.parsed import Parsed
from knowtree.shared.errors import BadDocument
from knowtree.shared.types import UNREAD_PAGE

DECK = "deck"
DECKS = (".jsonl", ".apkg", ".colpkg", ".csv", ".tsv", ".txt")  # from which cards are imported
# A format is the name of the module that parses it. Each loads its libraries only when it is used.
FORMATS = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".txt": "plain",
    ".text": "plain",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".pdf": "pdf",
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp"), "image"),
    ".docx": "docx",
    ".pptx": "pptx",
    ".xlsx": "xlsx",
    ".csv": "csv",
    ".tsv": "csv",
    ".epub": "epub",
}
KNOWN = frozenset({*FORMATS.values(), DECK})
PICTURED = ("pdf", "image")  # whose pages can be drawn
NAMES = "PDF, DOCX, PPTX, XLSX, CSV, EPUB, HTML, Markdown, text and pictures of pages"


def format_of(name: str) -> str:
    suffix = PurePath(name).suffix.lower()
    if suffix == ".apkg":
        raise BadDocument("it is a deck of Anki's; `knowtree import` takes its cards")
    if suffix not in FORMATS:
        kind = f"{suffix} files are" if suffix else "a file with no extension is"
        raise BadDocument(f"{kind} not supported; Knowtree reads {NAMES}")
    return FORMATS[suffix]


def parse(data: bytes, format: str) -> Parsed:
    """Text needs no library that could hang or crash, and so no process of its own."""
    return (
        parse_here(data, format)
        if format in ("markdown", "plain")
        else isolation.run(parse_here, data, format)
    )


def unlock(data: bytes, format: str, password: str | None) -> bytes:
    return (
        isolation.run(locks.unlock, data, format, password) if password and format in locks.LOCKABLE else data
    )


def parse_here(data: bytes, format: str) -> Parsed:
    parsed: Parsed = import_module(f"knowtree.documents.{format}").parse(data)
    if not parsed.markdown.strip():
        causes = (problem.detail for problem in parsed.problems if problem.kind == UNREAD_PAGE)
        raise BadDocument(next(causes, "it holds no text"))
    return parsed
