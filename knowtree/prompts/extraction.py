"""Ask for a chunk's topics, cards and triples. The model cites sentences by number, and writes no quote."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator

from knowtree.prompts.request import NUMBERS, STRING, Request, Schema, array_of, object_of, template
from knowtree.shared.text import shorten
from knowtree.shared.types import ALIAS, RELATIONS, Chunk, Outline

MAX_REPLY_TOKENS = 12_000
MAX_CONTENTS = 30

_CARD = object_of(q=STRING, a=STRING, s=NUMBERS, needs=NUMBERS)
_TOPICS = array_of(object_of(name=STRING, cards=array_of(_CARD)))


def _triples(relation: Schema) -> Schema:
    return array_of(object_of(h=STRING, r=relation, t=STRING, c=STRING, s={"type": "integer"}))


def _objects(value: Any) -> list[Any]:
    return [one for one in value if isinstance(one, dict)] if isinstance(value, list) else []


def _text(value: Any) -> str:
    return str(value) if isinstance(value, str | int | float) else ""


def _numbers(value: Any) -> list[int]:
    values = value if isinstance(value, list) else [value]
    return [int(text) for text in (str(v).strip("[] ") for v in values) if text.isdecimal() and len(text) < 9]


# A field that is missing or of the wrong type costs its own card, not the whole reply.
Text = Annotated[str, BeforeValidator(_text)]
Numbers = Annotated[list[int], BeforeValidator(_numbers)]


class CardReply(BaseModel):
    q: Text = ""
    a: Text = ""
    s: Numbers = []
    needs: Numbers = []


class TopicReply(BaseModel):
    name: Text = ""
    cards: list[CardReply]


class TripleReply(BaseModel):
    h: Text = ""
    r: Text = ""
    t: Text = ""
    c: Text = ""
    s: Numbers = []


class ExtractionReply(BaseModel):
    topics: list[TopicReply]
    triples: Annotated[list[TripleReply], BeforeValidator(_objects)] = []
    values: Annotated[list[TripleReply], BeforeValidator(_objects)] = []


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
    types = [*(outline.relations or RELATIONS), ALIAS]
    instructions = template("extract").replace("RELATIONS", ", ".join(types))
    schema = object_of(topics=_TOPICS, triples=_triples({**STRING, "enum": types}), values=_triples(STRING))
    return Request(instructions, "\n".join(lines), schema, MAX_REPLY_TOKENS, _contents(outline, chunk))


def _contents(outline: Outline, chunk: Chunk) -> str:
    """In a long document, only the headings around the chunk's own."""
    name = chunk.name(outline.title)
    here = outline.contents.index(name) if name in outline.contents else 0
    nearby = outline.contents[max(0, here - MAX_CONTENTS // 2) :][:MAX_CONTENTS]
    return "Contents: " + "; ".join(shorten(heading, 40) for heading in nearby) if nearby else ""
