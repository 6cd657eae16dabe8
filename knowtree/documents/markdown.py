"""Markdown needs no conversion, but its front matter may hold the title."""

import re

from knowtree.documents.parsed import Parsed, decode

_FRONT_MATTER = re.compile(
    r"\A\s*---[ \t]*\n((?:[\w-]+:.*\n)(?:(?:[\w-]+:|[ \t#-]).*\n|\n)*?)---[ \t]*(?:\n|\Z)"
)
_TITLE = re.compile(r"^title:(.*)$", re.MULTILINE)


def parse(data: bytes) -> Parsed:
    text = decode(data)
    front = _FRONT_MATTER.match(text)
    if front is None:
        return Parsed(text)
    title = _TITLE.search(front[1])
    return Parsed(text[front.end() :], title[1].strip(" \t\"'") if title else "")
