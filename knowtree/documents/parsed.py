"""The one form that every file is parsed into."""

from bisect import bisect_right
from dataclasses import dataclass

import chardet

from knowtree.shared.errors import BadDocument
from knowtree.shared.text import clean
from knowtree.shared.types import Problem


@dataclass(frozen=True)
class Parsed:
    markdown: str
    title: str = ""
    """The title that the file declares outside its text, if any."""
    page_starts: tuple[int, ...] = ()
    """The line of `markdown` at which each page begins."""
    problems: tuple[Problem, ...] = ()

    def page_at(self, line: int) -> int | None:
        return bisect_right(self.page_starts, line) or None


def decode(data: bytes) -> str:
    """Text in whatever encoding it was saved, with plain line ends."""
    encoding = chardet.detect(data, max_bytes=len(data), prefer_superset=True)["encoding"]
    if encoding is None:
        raise BadDocument("it holds binary data, not text")
    try:
        text = data.decode(encoding)
    except UnicodeError as error:
        raise BadDocument(f"its text is not valid {encoding}; save it as UTF-8") from error
    return clean(text.replace("\r\n", "\n").replace("\r", "\n"))
