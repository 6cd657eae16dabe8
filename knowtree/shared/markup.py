"""Inline Markdown as a reader sees it: no links, tags or stars, but formulas and code intact."""

import re
from dataclasses import dataclass

from markdown_it import MarkdownIt

from knowtree.shared.text import VERBATIM

_INLINE = MarkdownIt("commonmark")
_SLOT = "\ue000"
_MARKED = re.compile(rf"[*\[<&`\\\n\r\0{_SLOT}]|_(?:(?<![^\W_]_)|(?![^\W_]))")
_CITATION = re.compile(
    r"<sup>\[[^\[\]<>]{1,30}\]</sup>"
    r"|^\[\^[\w-]+\]: ?| ?(?::cite[p]?:`[^`]*`|\[\^[\w-]+\]|\[\d+(?:[,–-] ?\d+)*\](?=[ .,;:。，；\[]|$))"
)
_BRACKETED_BOLD = re.compile(r"\[\*\*|\*\*\](?!\()|(?:(?<= )|^)\(\*\*(?=[^*]{25})")
_FORMAT_TAG = re.compile(r"</?(a|b|br|code|em|font|i|img|kbd|mark|small|span|strong|sub|sup|u)\b", re.I)
# Dropping these tags would turn 10<sup>3</sup> into 103.
_TAG_TEXT = {"<sup>": "^", "<sub>": "_", "<br>": " ", "<br/>": " ", "<br />": " "}


@dataclass(frozen=True)
class Reading:
    text: str
    emphasis: tuple[tuple[int, int], ...]
    """Where the author used italics or bold, as offsets into `text`."""


def read(markdown: str) -> Reading:
    if not _MARKED.search(markdown):  # as most sentences are, and parsing costs a hundred times more
        return Reading(markdown.rstrip(), ())
    source = _BRACKETED_BOLD.sub("", markdown.replace(_SLOT, ""))
    source = _drop_citations(source)
    kept = VERBATIM.findall(source)
    slots = iter(range(len(kept)))
    source = VERBATIM.sub(lambda _: f"{_SLOT}{next(slots)}{_SLOT}", source)

    text, opened, emphasis = "", [], []
    for token in _INLINE.parseInline(source)[0].children or []:
        if token.type in ("em_open", "strong_open"):
            opened.append(len(text))
        elif token.type in ("em_close", "strong_close"):
            emphasis.append((opened.pop(), len(text)))
        elif token.type in ("softbreak", "hardbreak"):
            text += " "
        elif token.type == "html_inline" and _FORMAT_TAG.match(token.content):
            text += _TAG_TEXT.get(token.content.lower(), "")
        elif token.type != "image" and not token.content.startswith("<!--"):
            text += re.sub(rf"{_SLOT}(\d+){_SLOT}", lambda slot: kept[int(slot[1])], token.content)
    return Reading(text.rstrip(), tuple(emphasis))


def plain(markdown: str) -> str:
    return read(markdown).text.strip()


def _drop_citations(source: str) -> str:
    """Remove footnote marks such as [3], but not `a[3]` in code or the interval [0, 1]."""
    protected = [match.span() for match in VERBATIM.finditer(source)]

    def replace(match: re.Match[str]) -> str:
        inside = any(start < match.start() < end for start, end in protected)
        interval = re.fullmatch(r" \[\d+[,–-] ?\d+\]", match[0])
        return match[0] if inside or interval else ""

    return _CITATION.sub(replace, source)
