"""Which parser reads which file."""

from importlib import import_module
from pathlib import PurePath

from knowtree.documents.parsed import Parsed
from knowtree.shared.errors import BadDocument

DECK = "deck"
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


def format_of(name: str) -> str:
    suffix = PurePath(name).suffix.lower()
    if suffix not in FORMATS:
        kind = f"{suffix} files are" if suffix else "a file with no extension is"
        raise BadDocument(f"{kind} not supported; Knowtree reads Markdown, text, HTML and PDF")
    return FORMATS[suffix]


def parse(data: bytes, format: str) -> Parsed:
    parsed: Parsed = import_module(f"knowtree.documents.{format}").parse(data)
    if not parsed.markdown.strip():
        raise BadDocument("it holds no text")
    return parsed
