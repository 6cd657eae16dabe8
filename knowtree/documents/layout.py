"""Lines on pages become paragraphs and headings. The order is the file's own."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from statistics import median

from knowtree.documents.parsed import Parsed
from knowtree.shared.text import SENTENCE_END, count_words, unwrap

_BULLET = re.compile(r"[•●▪■◆◦‣·\uf000-\uf8ff]\s*|[-–] ")
_NUMBERED = re.compile(r"\d{1,2}[.)] |[(（]\w{1,2}[)）]|[\d一二三四五六七八九十]{1,2}、")
_SECTION_NUMBER = re.compile(r"\d{1,2}((?:\.\d{1,2})*)\.? ")
_ROW_END = re.compile(r"(?:(?: -?[\d.,]+%?){2}|\.{5} ?\d+)$")  # of a table or a contents list
_BROKEN_WORD = re.compile(r"([^\W\d_]{2,40})-$")


@dataclass(frozen=True)
class Line:
    text: str
    left: float
    right: float
    bottom: float
    size: float
    bold: bool


Paragraph = list[tuple[int, Line]]
"""Lines, each with the index of its page."""


def lay_out(pages: Sequence[Sequence[Line]]) -> Parsed:
    lines = _without_running_lines([_whole_lines(page) for page in pages])
    if not lines:
        return Parsed("")
    sizes = Counter[float]()
    for _, line in lines:
        sizes[line.size] += len(line.text)
    body = sizes.most_common(1)[0][0]
    paragraphs = _paragraphs(lines)
    heading_sizes = sorted({p[0][1].size for p in paragraphs if _is_heading(p, body)}, reverse=True)
    title = max((p for p in paragraphs if p[0][0] == 0), key=lambda p: p[0][1].size, default=None)
    words = set(re.findall(r"[^\W\d_]+(?:-[^\W\d_]+)?", " ".join(line.text for _, line in lines).lower()))
    words |= {word[: word.index("-") + 1] for word in words if "-" in word}

    output: list[str] = []
    lines_on_page = [0] * len(pages)
    for paragraph in paragraphs:
        parts = _join(paragraph, words)
        page, first = paragraph[0]
        if _is_heading(paragraph, body):
            numbered = _SECTION_NUMBER.match(first.text)
            level = 2 + (numbered[1].count(".") if numbered else heading_sizes.index(first.size))
            level = 1 if paragraph is title and first.size > 1.3 * body and not numbered else level
            parts = {page: f"{'#' * min(level, 6)} {' '.join(parts.values())}"}
        elif bullet := _BULLET.match(parts[page]):
            parts[page] = "- " + parts[page][bullet.end() :]
        output += [*parts.values(), ""]
        for number in (*parts, max(parts)):
            lines_on_page[number] += 1
    return Parsed("\n".join(output), page_starts=tuple(accumulate(lines_on_page[:-1], initial=0)))


def _whole_lines(pieces: Sequence[Line]) -> list[Line]:
    """Rejoin lines that a superscript or a change of font broke."""
    lines: list[Line] = []
    for piece in pieces:
        last = lines[-1] if lines else piece
        size, gap = max(last.size, piece.size), piece.left - last.right
        if lines and abs(last.bottom - piece.bottom) < 0.7 * size and -0.3 * size < gap < size:
            # Digits stay apart: 10 with a raised 3 is not 103.
            spaced = gap > 0.15 * size or (last.text[-1].isdigit() and piece.text[0].isdigit())
            longer = max(last, piece, key=lambda line: len(line.text))
            text = last.text + " " * spaced + piece.text
            lines[-1] = replace(longer, text=text, left=last.left, right=piece.right)
        else:
            lines.append(piece)
    return lines


def _without_running_lines(pages: Sequence[Sequence[Line]]) -> Paragraph:
    """Drop page numbers, and lines that keep returning at the same height at a page's edge."""

    def pattern(line: Line) -> tuple[str, int]:
        # A line that ends a sentence is content, unless it returns with the very same numbers.
        text = line.text if SENTENCE_END.search(line.text) else re.sub(r"\d+", "0", line.text)
        return text, round(line.bottom / 4)

    edges = []
    for page in pages:
        by_height = sorted(page, key=lambda line: line.bottom)
        edges.append({*by_height[:3], *by_height[-3:]})
    seen = Counter(found for edge in edges for found in {pattern(line) for line in edge})
    often = max(3, len(pages) * 0.3)

    def is_running(line: Line) -> bool:
        return seen[pattern(line)] >= (2 if line.text.isdigit() else often)

    return [
        (number, line)
        for number, page in enumerate(pages)
        for line in page
        if not (line in edges[number] and is_running(line))
    ]


def _paragraphs(lines: Paragraph) -> list[Paragraph]:
    steps = [(a.bottom - b.bottom) / a.size for (_, a), (_, b) in pairwise(lines) if a.size == b.size > 0]
    leading = median([step for step in steps if 0.8 < step < 2.6] or [1.2])
    paragraphs = [lines[:1]]
    for n, ((_, previous), (page, line)) in enumerate(pairwise(lines)):
        column = (
            other
            for _, other in lines[max(0, n - 3) : n + 4]
            if abs(other.left - previous.left) < 4 * line.size
        )
        margin = max((other.right for other in column), default=previous.right)
        if _continues(previous, line, leading, margin):
            paragraphs[-1].append((page, line))
        else:
            paragraphs.append([(page, line)])
    return paragraphs


def _continues(previous: Line, line: Line, leading: float, margin: float) -> bool:
    if abs(previous.size - line.size) > 0.1 * line.size or _BULLET.match(line.text):
        return False
    if _ROW_END.search(previous.text[-40:]):
        return False
    ended = bool(SENTENCE_END.search(previous.text)) or previous.text[-1] in ":："
    step = previous.bottom - line.bottom
    if not ended and line.text[0].islower() and step < 2 * leading * line.size:
        return True
    if previous.bold != line.bold or step > 1.3 * leading * line.size:
        return False
    # Ragged text breaks early only when the next word would not have fitted.
    next_word = len(line.text.split()[0]) if line.text[0].isascii() else 1
    full = margin - previous.right < (2 + 0.6 * min(next_word, 15)) * line.size
    if ended:
        return (
            full and step > 0 and line.left < previous.left + line.size / 2 and not _NUMBERED.match(line.text)
        )
    return full and previous.right - previous.left > 8 * line.size


def _is_heading(paragraph: Paragraph, body_size: float) -> bool:
    first = paragraph[0][1]
    stands_out = first.size > 1.12 * body_size or (first.bold and first.size >= 0.95 * body_size)
    if len(paragraph) > 3 or not stands_out or _BULLET.match(first.text):
        return False
    text = " ".join(line.text for _, line in paragraph)
    worded = len(re.findall(r"[^\W\d_]", text)) >= max(2, len(text) / 3)
    return worded and count_words(text) <= 16 and text[-1] not in ".。,，;；"


def _is_compound(head: str, tail: str, words: set[str]) -> bool:
    """Whether a hyphen at a line's end belongs to the word, going by the rest of the document."""
    if not tail.islower() or f"{head}-{tail}".lower() in words:
        return True
    begins_compounds = f"{head.lower()}-" in words and len(head) > 3
    return begins_compounds and (head + tail).lower() not in words


def _join(paragraph: Paragraph, words: set[str]) -> dict[int, str]:
    """The paragraph's text on each of its pages, with words mended across lines."""
    parts: dict[int, list[str]] = {}
    last: list[str] = []
    for page, line in paragraph:
        text = line.text
        if last and (broken := _BROKEN_WORD.search(last[-1][-41:])):
            rest, _, text = text.partition(" ")
            tail = re.split(r"[\W\d]", rest)[0]
            last[-1] = last[-1][: None if _is_compound(broken[1], tail, words) else -1] + rest
        if text:
            last = parts.setdefault(page, [])
            last.append(text)
    return {page: unwrap("\n".join(texts)) for page, texts in parts.items()}
