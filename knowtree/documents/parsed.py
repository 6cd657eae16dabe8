"""The one form that every file is parsed into."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import chardet

from knowtree.documents.markup import PAGE_MARK
from knowtree.shared.errors import BadDocument
from knowtree.shared.text import clean
from knowtree.shared.types import Problem


@dataclass(frozen=True)
class Parsed:
    markdown: str
    title: str = ""
    """The title that the file declares outside its text, if any."""
    pages: tuple[tuple[int, int], ...] = ()
    """Offsets into `markdown`, each with the page that goes on from there. A footnote leads back a page."""
    problems: tuple[Problem, ...] = ()

    @classmethod
    def paged(cls, blocks: Iterable[str], title: str = "", problems: Iterable[Problem] = ()) -> Self:
        """From blocks of Markdown, in which `markup.page` marks where each page begins."""
        parts = PAGE_MARK.split("\n\n".join(filter(None, blocks)) + "\n")
        pages: list[tuple[int, int]] = []
        offset = 0
        for before, number in zip(parts[::2], map(int, parts[1::2]), strict=False):
            offset += len(before)
            if not pages or pages[-1][1] != number:
                pages.append((offset, number))
        return cls("".join(parts[::2]), title, tuple(pages), tuple(problems))

    def page_at(self, offset: int) -> int | None:
        found = bisect_right(self.pages, offset, key=lambda start: start[0])
        return self.pages[found - 1][1] if found else None


def decode(data: bytes) -> str:
    """Text in whatever encoding it was saved, with plain line ends."""
    encoding = chardet.detect(data, max_bytes=len(data) + 1, prefer_superset=True)["encoding"]
    if encoding is None:
        raise BadDocument("it holds binary data, not text")
    try:
        text = data.decode(encoding)
    except UnicodeError as error:
        raise BadDocument(f"its text is not valid {encoding}; save it as UTF-8") from error
    return clean(text.replace("\r\n", "\n").replace("\r", "\n"))
