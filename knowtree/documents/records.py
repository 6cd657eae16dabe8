"""JSON Lines files: a collection of documents, or a deck of cards."""

import json
from collections.abc import Iterator
from typing import Annotated, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from knowtree.documents.parsed import decode
from knowtree.shared.errors import BadDocument
from knowtree.shared.text import clean, unwrap
from knowtree.shared.types import Chunk, Draft, Sentence

CARDS_PER_CHUNK = 100
MAX_CARD_CHARACTERS = 10_000


def _filled(text: str) -> str:
    if not (text := clean(text).strip()):
        raise ValueError("it is empty")
    return text


Text = Annotated[str, AfterValidator(_filled)]
_Label = Annotated[str | None, AfterValidator(lambda text: unwrap(clean(text or "")))]


class Record(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class DocumentRecord(Record):
    text: Text
    title: _Label = None
    id: _Label = None


class CardRecord(Record):
    question: Text = Field(max_length=MAX_CARD_CHARACTERS)
    answer: Text = Field(max_length=MAX_CARD_CHARACTERS)
    topic: _Label = None


R = TypeVar("R", bound=Record)


def read(data: bytes, shape: type[R]) -> Iterator[tuple[int, R | BadDocument]]:
    """Each line's number, with its record or what is wrong with it."""
    for number, line in enumerate(decode(data).split("\n"), 1):
        if not line.strip():
            continue
        try:
            # Numbers stay as written: an answer of 0.50 is not 0.5.
            yield number, shape.model_validate(json.loads(line, parse_float=str, parse_int=str))
        except ValidationError as error:
            fault = error.errors()[0]
            cause = fault["msg"].removeprefix("Value error, ").lower()
            detail = f'"{fault["loc"][0]}": {cause}' if fault["loc"] else "it is not a JSON object"
            yield number, BadDocument(f"line {number}: {detail}")
        except (ValueError, RecursionError):
            yield number, BadDocument(f"line {number}: it is not valid JSON; each line holds one object")


def every(data: bytes, shape: type[R]) -> Iterator[R]:
    """For a file that one bad line spoils."""
    for _, record in read(data, shape):
        if isinstance(record, BadDocument):
            raise record
        yield record


def deck(data: bytes, title: str) -> list[Chunk]:
    """An imported card is its own source, so its quote is its own text."""
    cards = list(every(data, CardRecord))
    if not cards:
        raise BadDocument("it holds no cards")
    batches = (cards[start : start + CARDS_PER_CHUNK] for start in range(0, len(cards), CARDS_PER_CHUNK))
    return [
        Chunk(
            tuple(Sentence(f"{card.question} {card.answer}") for card in batch),
            tuple(
                Draft(card.topic or title, card.question, card.answer, (n,)) for n, card in enumerate(batch)
            ),
        )
        for batch in batches
    ]
