"""A card as a file holds it, and Anki's markup in its fields."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from lxml import etree

from knowtree.documents.archive import Element
from knowtree.shared.text import BLANK, clean

CLOZE = re.compile(r"\{\{c(\d{1,3})::((?:(?!\{\{c\d).)*?)\}\}", re.DOTALL)  # an innermost one
MAX_NESTING = 8

_FORMULA = re.compile(
    r"\\\(((?:(?!\\\().)+?)\\\)|\\\[((?:(?!\\\[).)+?)\\\]|\[\$\$?\]((?:(?!\[\$).)+?)\[/\$\$?\]", re.DOTALL
)
_MEDIA = re.compile(r"\[sound:[^\[\]]*\]|\[/?latex\]")
_BLOCKS = ("br", "div", "p", "li", "tr", "hr", "h1", "h2", "h3", "h4", "pre")
_AROUND = {
    **dict.fromkeys(_BLOCKS, ("\n", "\n")),
    **dict.fromkeys(("td", "th"), (" ", " ")),
    "sup": ("^", ""),
    "sub": ("_", ""),
    "code": ("`", "`"),
    "anki-mathjax": ("$", "$"),
}


@dataclass(frozen=True)
class Entry:
    where: str
    """For a message, such as `line 3`."""
    question: str
    answer: str
    topic: str = ""
    fault: str = ""
    """What makes it useless, besides a side that is empty or too long."""


def text_of(field: str) -> str:
    """Without tags, pictures and sounds, and with its formulas between dollars."""
    field = _FORMULA.sub(
        lambda found: f"${found[found.lastindex or 0].strip()}$", _MEDIA.sub("", clean(field))
    )
    if "<" in field or "&" in field:
        field = clean("".join(_texts(etree.HTML(f"<html><body><div>{field}</div></body></html>"))))
    return "\n".join(filter(None, (" ".join(line.split()) for line in field.split("\n"))))


def _texts(element: Element) -> Iterator[str]:
    """The parser gives no tree that is more than 256 deep."""
    if isinstance(element.tag, str) and element.tag not in ("script", "style"):
        before, after = _AROUND.get(element.tag, ("", ""))
        yield before + (element.text or "")
        for child in element:
            yield from (*_texts(child), child.tail or "")
        yield after


def clozes(field: str) -> Iterator[tuple[str, str]]:
    """A question and an answer, still as markup, for each number that a field's deletions have."""
    for number in sorted({int(number) for number in re.findall(r"\{\{c(\d{1,3})::", field)}):
        answers: list[str] = []

        def shown(found: re.Match[str], number: int = number, answers: list[str] = answers) -> str:
            text = found[2].partition("::")[0]  # a hint follows
            if int(found[1]) != number:
                return text
            answers.append(text)
            return BLANK

        question = field
        for _ in range(MAX_NESTING):
            question = CLOZE.sub(shown, question)
        # A deletion on a last line of its own is a plain question's answer.
        yield re.sub(rf"(?<=\S)<br>{BLANK}$", "", question), "; ".join(answers)
