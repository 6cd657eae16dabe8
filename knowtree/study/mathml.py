"""Text with formulas, as data from which a page builds its elements. No markup passes through."""

import re
from functools import lru_cache
from html import unescape
from typing import Any
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from knowtree.shared.text import VERBATIM

Rich = str | list[Any]
"""Plain text, or a list of text and elements, each `[tag, attributes, children]`."""

MAX_FORMULA = 2000
_SPAN = re.compile(f"({VERBATIM.pattern})", re.DOTALL)
_TAGS = """math mrow mi mn mo ms mtext mspace mfrac msqrt mroot mstyle mpadded mphantom msub msup msubsup
    munder mover munderover mtable mtr mtd""".split()
_ATTRIBUTES = """mathvariant stretchy fence form accent accentunder linethickness width lspace rspace
    columnalign displaystyle movablelimits minsize maxsize""".split()


def rich(text: str) -> Rich:
    parts = _SPAN.split(text)
    if len(parts) == 1:
        return text
    return [_span(part) if n % 2 else part for n, part in enumerate(parts) if part]


@lru_cache(maxsize=10_000)
def _span(source: str) -> Rich:
    if source[0] == "`":
        return ["code", {}, [source.strip("`")]]
    if len(source) > MAX_FORMULA or re.search(
        r"\\(?:re)?newcommand|\\def\b", source
    ):  # a macro can expand without end
        return source
    latex = source.strip("$").replace("{aligned}", "{align*}")
    latex = re.sub(r"(\\math(?:bf|bb|cal|sf)) (\w)", r"\1{\2}", latex)  # the converter needs the braces
    try:
        return _element(convert_to_element(latex))
    except Exception:  # its errors share no base class; a formula that it cannot read stays as written
        return source


def _element(element: Element) -> Rich:
    attributes = {name: value for name, value in element.attrib.items() if name in _ATTRIBUTES}
    children = [_element(child) for child in element] or [unescape(element.text or "")]
    return [element.tag if element.tag in _TAGS else "mrow", attributes, children]
