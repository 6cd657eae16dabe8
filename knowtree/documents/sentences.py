"""Markdown becomes sentences that know their heading, page and kind."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import sentencex
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

from knowtree.documents import residue
from knowtree.documents.parsed import Parsed
from knowtree.shared.errors import BadDocument
from knowtree.shared.languages import detect
from knowtree.shared.markup import plain
from knowtree.shared.text import SENTENCE_END, VERBATIM, mask, shorten, unwrap
from knowtree.shared.types import Outline, Sentence, SentenceKind

MAX_NESTING = 60
MAX_CHARACTERS = 1500  # of one sentence; a longer one is cut, so that any sentence fits in a chunk

_WINDOW = 4 * MAX_CHARACTERS
_BLOCKS = (
    MarkdownIt("commonmark", {"maxNesting": MAX_NESTING + 10})
    .enable("table")
    .disable(["inline", "html_block"])
    .use(dollarmath_plugin, allow_blank_lines=False)
)
_UNSPLITTABLE = re.compile(rf"{VERBATIM.pattern}|\]\([^()\s]*\)|!\[[^\[\]]*", re.DOTALL)
_STARS_AFTER_STOP = re.compile(r"([.!?。！？])(\*{1,3}[\])]?)(?=\s|$)")
_WIDE_STOP = re.compile(r"(?<=\D)。(?=\d)")  # which the splitter takes for a decimal point
_COMMENT = re.compile(r"^ {0,3}<!--(?:(?!<!--).)*?-->", re.DOTALL | re.MULTILINE)
# Lines that instruct a typesetter (:label:`x`, ::: note, <div>), or show a picture.
_DIRECTIVE = re.compile(r"\s*(:\w+:(`[^`]*`)?|:::.*|\[!\w+\]|</?\w[^<>]*>|!\[.*\]\(.*\)|\{[%{].*[%}]\})\s*")
_PIECE = re.compile(rf".{{1,{MAX_CHARACTERS}}}(?:\s|$)|.{{{MAX_CHARACTERS}}}", re.DOTALL)


@dataclass(frozen=True)
class _Block:
    kind: SentenceKind
    text: str
    line: int
    heading_level: int = 0
    columns: tuple[str, ...] = ()
    opens: bool = True


def split(parsed: Parsed, fallback_title: str) -> tuple[Outline, list[Sentence]]:
    blocks = list(_blocks(parsed.markdown))
    language = detect(" ".join(block.text[:500] for block in blocks[:200] if block.kind != "code"))
    title_block = _title_block(blocks, declared=bool(parsed.title))
    title = _heading(title_block) if title_block else shorten(parsed.title or fallback_title, 120)

    sentences: list[Sentence] = []
    contents: list[str] = []
    path: dict[int, str] = {}
    starts = list(accumulate((len(line) + 1 for line in parsed.markdown.split("\n")), initial=0))
    for block in blocks:
        if not block.heading_level:
            headings = tuple(path.values())
            _add(sentences, block, list(_sentences(block, headings, language, parsed, starts[block.line])))
        elif block is title_block:
            path = {}
        elif heading := _heading(block):
            path = {level: text for level, text in path.items() if level < block.heading_level}
            path[block.heading_level] = heading
            contents.append(heading)
    if not sentences:
        raise BadDocument("it holds no text besides headings and pictures")
    return Outline(title, tuple(contents)), sentences


def cells(row: str) -> list[str]:
    """The cells of a table's row, as a reader sees them."""
    return [
        plain(cell.replace(r"\|", "|"))
        for cell in re.split(r"(?<!\\)\|", re.sub(r"^\||\|$", "", row.strip()))
    ]


def named_cells(row: Sentence) -> list[tuple[str, str]]:
    """Each cell with its column's name. A part of a row that was too long for one sentence has no names."""
    found = cells(row.text)
    return list(zip(row.columns if len(row.columns) == len(found) else [""] * len(found), found, strict=True))


def _title_block(blocks: list[_Block], *, declared: bool) -> _Block | None:
    """The first of the highest headings, if it is alone at level one or opens a file with no other title."""
    headings = [block for block in blocks if block.heading_level]
    first = min(headings, key=lambda block: block.heading_level, default=None)
    if first is None or not _heading(first):
        return None
    opens = not any(
        block.kind == "prose" and SENTENCE_END.search(block.text) for block in blocks[: blocks.index(first)]
    )
    above_all = all(other.heading_level > first.heading_level for other in headings if other is not first)
    top = first.heading_level == 1
    return first if (above_all and top) or (opens and not declared and (top or above_all)) else None


def _heading(block: _Block) -> str:
    return shorten(re.sub(r" ?(\{#[^{}]*\}|[#¶])$", "", plain(unwrap(block.text[:1000]))), 120)


def _blocks(markdown: str) -> Iterator[_Block]:
    markdown = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), markdown)
    tokens = _BLOCKS.parse(markdown)
    if any(token.level > MAX_NESTING for token in tokens):
        raise BadDocument(f"its lists or quotations are nested more than {MAX_NESTING // 2} deep")
    lines = markdown.split("\n")
    columns: tuple[str, ...] = ()
    for n, token in enumerate(tokens):
        line = token.map[0] if token.map else 0
        if token.type == "heading_open":
            yield _Block("prose", tokens[n + 1].content, line, heading_level=int(token.tag[1]))
        elif token.type == "paragraph_open":
            yield from _paragraph(tokens[n + 1], in_list=n > 0 and tokens[n - 1].type == "list_item_open")
        elif token.type in ("fence", "code_block"):
            yield _Block("code", token.content, line)
        elif token.type.startswith("math_block"):
            yield _Block("formula", f"$${token.content}$$", line)
        elif token.type == "tr_open" and tokens[n - 1].type == "thead_open":
            columns = tuple(shorten(cell, 80) for cell in cells(lines[line].lstrip("> "))[:100])
        elif token.type == "tr_open":
            first = tokens[n - 1].type == "tbody_open"
            yield _Block("row", lines[line].lstrip("> "), line, columns=columns, opens=first)


def _paragraph(inline: Token, *, in_list: bool) -> Iterator[_Block]:
    lines = inline.content.split("\n")
    prose = [n for n, line in enumerate(lines) if not _DIRECTIVE.fullmatch(line)]
    if prose:
        text = "\n".join(lines[prose[0] : prose[-1] + 1])
        yield _Block("item" if in_list else "prose", text, (inline.map or [0])[0] + prose[0])


def _sentences(
    block: _Block, headings: tuple[str, ...], language: str, parsed: Parsed, offset: int
) -> Iterator[Sentence]:
    """`offset` is that of the block's first line. A file with pages has each paragraph on one line."""
    in_residue = any(map(residue.HEADING.fullmatch, headings)) or residue.CITING_FOOTNOTE.match(block.text)
    parts = spans(block.text, language) if block.kind in ("prose", "item") else [(0, len(block.text))]
    offset = max(offset, parsed.markdown.find(block.text[:20], offset, offset + 40))  # past a list's marker
    opens = block.opens
    for start, end in parts:
        for piece in _PIECE.finditer(block.text, start, end):
            if text := piece[0].strip("\n") if block.kind == "code" else unwrap(piece[0]):
                kind = "residue" if in_residue or residue.NOTICE.search(text) else block.kind
                page = parsed.page_at(offset + piece.end() - len(piece[0].lstrip()))
                yield Sentence(text, kind, headings, opens, block.columns, page)
                opens = False


def spans(text: str, language: str) -> Iterator[tuple[int, int]]:
    masked = mask(text, _UNSPLITTABLE).replace("\n", " ")
    # Stars that close an emphasis after the full stop would hide the stop from the splitter.
    masked = _STARS_AFTER_STOP.sub(lambda found: found[2] + found[1], masked)
    ends = [0]
    while ends[-1] < len(text):  # a window at a time: the splitter is quadratic in a paragraph's length
        start = ends[-1]
        window = masked[start : start + _WINDOW]
        found = sentencex.get_sentence_boundaries(language or "en", window)
        stops = {one["end_index"] for one in found} | {one.end() for one in _WIDE_STOP.finditer(window)}
        inside = sorted(start + stop for stop in stops if 0 < stop < len(window))
        ends += inside if inside and len(window) == _WINDOW else [*inside, start + len(window)]
    return pairwise(ends)


def _add(sentences: list[Sentence], block: _Block, new: list[Sentence]) -> None:
    """Append a block's sentences. A formula on its own line finishes the sentence that leads to it."""
    last = sentences[-1] if sentences else None
    leads_in = (
        last
        and last.kind in ("prose", "item")
        and not SENTENCE_END.search(last.text)
        and not last.text.endswith("$$")
    )
    if last and leads_in and block.kind == "formula" and len(new) == 1 and last.headings == new[0].headings:
        sentences[-1] = replace(last, text=f"{last.text} {new[0].text}")
    else:
        sentences.extend(new)
