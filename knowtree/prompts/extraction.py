"""Ask for a chunk's topics and cards. The model cites sentences by number, and so writes no quote."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator

from knowtree.prompts.request import NUMBERS, STRING, Request, array_of, object_of, template
from knowtree.shared.text import shorten
from knowtree.shared.types import Chunk, Outline

MAX_REPLY_TOKENS = 12_000
MAX_CONTENTS = 30

_CARD = object_of(q=STRING, a=STRING, s=NUMBERS, needs=NUMBERS)
_SCHEMA = object_of(topics=array_of(object_of(name=STRING, cards=array_of(_CARD))))


def _text(value: Any) -> str:
    return str(value) if isinstance(value, str | int | float) else ""


def _numbers(value: Any) -> list[int]:
    values = value if isinstance(value, list) else [value]
    return [int(text) for text in (str(v).strip("[] ") for v in values) if text.isdecimal() and len(text) < 9]


# A field that is missing or of the wrong type costs its own card, not the whole reply.
_Text = Annotated[str, BeforeValidator(_text)]
Numbers = Annotated[list[int], BeforeValidator(_numbers)]


class CardReply(BaseModel):
    q: _Text = ""
    a: _Text = ""
    s: Numbers = []
    needs: Numbers = []


class TopicReply(BaseModel):
    name: _Text = ""
    cards: list[CardReply]


class ExtractionReply(BaseModel):
    topics: list[TopicReply]


def request(outline: Outline, chunk: Chunk) -> Request:
    lines = [f"Title: {outline.title}"]
    headings: tuple[str, ...] = ()
    for number, sentence in enumerate(chunk.sentences, 1):
        if not sentence.citable:
            continue
        if sentence.headings != headings:
            lines.append("# " + " > ".join(sentence.headings))
        if sentence.columns and (sentence.opens or number == 1):
            lines.append(f"| {' | '.join(sentence.columns)} |")
        lines.append(f"[{number}] {sentence.text}")
        headings = sentence.headings
    return Request(
        template("extract"), "\n".join(lines), _SCHEMA, MAX_REPLY_TOKENS, _contents(outline, chunk)
    )


def _contents(outline: Outline, chunk: Chunk) -> str:
    """In a long document, only the headings around the chunk's own."""
    name = chunk.name(outline.title)
    here = outline.contents.index(name) if name in outline.contents else 0
    nearby = outline.contents[max(0, here - MAX_CONTENTS // 2) :][:MAX_CONTENTS]
    return "Contents: " + "; ".join(shorten(heading, 40) for heading in nearby) if nearby else ""
