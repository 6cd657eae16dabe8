"""Write a file's text as Markdown, so that none of it is taken for markup."""

import re
from collections.abc import Sequence

from knowtree.shared.text import MATH, unwrap

# Unicode keeps these code points for a program's own use, and `clean` takes them out of every input.
SUP, END_SUP, SUB, END_SUB, _PAGE, _END_PAGE = map(chr, range(0xFDD0, 0xFDD6))
PAGE_MARK = re.compile(f"{_PAGE}(\\d+){_END_PAGE}")
SCRIPT = re.compile(f"[{SUP}{SUB}]([^{END_SUP}{END_SUB}]*)[{END_SUP}{END_SUB}]")
SCRIPTS = {"superscript": f"{SUP}{{}}{END_SUP}", "subscript": f"{SUB}{{}}{END_SUB}"}

_TAGS = str.maketrans({SUP: "<sup>", END_SUP: "</sup>", SUB: "<sub>", END_SUB: "</sub>"})
_FRACTION = re.compile(f"(\\w?){SUP}(\\d+){END_SUP} ?[/⁄] ?(?:{SUB}(\\d+){END_SUB}|(\\d+))")
_INLINE = re.compile(r"\\(?=[!-/:-@\[-`{-~])|<(?=[a-zA-Z/!])|&(?=#?\w+;)|(?<=\])\(")
_EMPHASIS = re.compile(r"\*+(?=\S)|(?<=\S)\*+|(?<!\w)_+(?=[^\s_])|(?<=[^\s_])_+(?!\w)")
_OPENS_BLOCK = re.compile(
    rf"^((?:{PAGE_MARK.pattern})*)(?=#{{1,6}}(?: |$)|>|```|~~~|[-=*_ ]+$|[+*] |\[[^^\]][^\]]*\]:|:\w+:|:::)"
)


def page(number: int) -> str:
    """Marks where a page begins. `Parsed.paged` takes the marks out again."""
    return f"{_PAGE}{number}{_END_PAGE}"


def literal(text: str) -> str:
    """A backslash goes only where Markdown would misread the text, because quotes show it."""
    text = text.replace(END_SUP + SUP, "").replace(END_SUB + SUB, "")
    text = _FRACTION.sub(
        lambda found: f"{found[1] and found[1] + ' '}{found[2]}/{found[3] or found[4]}", text
    )
    text = _INLINE.sub(r"\\\g<0>", text)
    if "**" in text or len(_EMPHASIS.findall(text)) > 1:
        text = _EMPHASIS.sub(lambda found: "".join(f"\\{mark}" for mark in found[0]), text)
    if "$" in text:
        text = MATH.sub(lambda m: m[0] if re.search(r"[\\^_=]", m[0]) else m[0].replace("$", r"\$"), text)
    return text.translate(_TAGS)


def paragraph(inline: str) -> str:
    """One line, which does not begin as a heading or a quotation would."""
    return escape_year(_OPENS_BLOCK.sub(r"\1\\", unwrap(inline)))


def escape_year(text: str) -> str:
    """Markdown would take "2007." for the number of a list's item, which is no part of its text."""
    return re.sub(rf"^((?:{PAGE_MARK.pattern})*\d{{4,}})(?=[.)](?: |$))", r"\1\\", text)


def heading(level: int, inline: str) -> str:
    return f"{'#' * min(level, 6)} {unwrap(inline)}"


def item(inline: str, depth: int = 0) -> str:
    """Two levels are shown: deeper ones would be read as code wherever a level is skipped."""
    return f"{'  ' * min(depth, 1)}- {paragraph(inline)}"


def footnote(mark: str, inline: str) -> str:
    return f"[^{mark}]: {unwrap(inline)}"


def row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(unwrap(cell).replace("|", r"\|") for cell in cells) + " |"


def code(lines: Sequence[str]) -> str:
    text = SCRIPT.sub(r"\1", "\n".join(lines))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"
