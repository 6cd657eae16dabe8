"""Labelled files: paragraphs with questions, and pairs of cards. docs/training.md has the formats."""

import gzip
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import AliasChoices, Field

from knowtree.documents import records, sentences
from knowtree.library.files import reading
from knowtree.shared.errors import BadDocument
from knowtree.shared.languages import detect
from knowtree.shared.text import unwrap
from knowtree.shared.types import Node, Relation

R = TypeVar("R", bound=records.Record)

_FOOTNOTE = re.compile(r"(?:\[\d+\])+")
_LABELS = {relation.value: relation for relation in Relation}
_LABELS |= {"duplicate": Relation.SAME, "linked": Relation.RELATED, "unlinked": Relation.NONE}


class _Question(records.Record):
    question: str
    answer: str
    answer_start: int = Field(ge=0)


class Paragraph(records.Record):
    title: str = ""
    paragraph: str
    qas: list[_Question]


class LabelledPair(records.Record):
    a: records.CardRecord | records.Text
    b: records.CardRecord | records.Text
    label: str = Field(validation_alias=AliasChoices("label", "expect"))
    document: str = ""

    @property
    def nodes(self) -> list[Node]:
        return [Node(s, "") if isinstance(s, str) else Node(s.question, s.answer) for s in (self.a, self.b)]

    @property
    def relation(self) -> Relation | None:
        """A number is a similarity from 0 to 5. Near a class's edge it says nothing, like an unknown word."""
        if not re.fullmatch(r"[0-5](\.\d+)?", self.label):
            return _LABELS.get(self.label.lower())
        score = float(self.label)
        if score >= 4.5 or score <= 1:
            return Relation.SAME if score >= 4.5 else Relation.NONE
        return Relation.RELATED if 2 <= score <= 3.5 else None


class _Any(records.Record, extra="allow"):
    pass


@dataclass(frozen=True)
class Asked:
    question: str
    start: int
    end: int


@dataclass(frozen=True)
class Labelled:
    """A sentence, and the questions whose answers lie in it."""

    title: str
    paragraph: int
    language: str
    text: str
    asked: tuple[Asked, ...]


def lines(path: Path, shape: type[R]) -> Iterator[R]:
    """The records of a .jsonl or .jsonl.gz file."""
    with reading(path) as file:
        try:
            data = gzip.decompress(file.read()) if path.suffix == ".gz" else file.read()
        except (OSError, EOFError) as error:
            raise BadDocument(f"it cannot be unpacked: {error}") from None
        yield from records.every(data, shape)


def fields_of(path: Path) -> set[str]:
    """Those of its first line, which say what kind of file it is."""
    return next(lines(path, _Any), _Any()).model_fields_set


def holds_pairs(path: Path) -> bool:
    return "a" in fields_of(path)


def labelled_sentences(paths: Sequence[Path]) -> Iterator[Labelled]:
    """Traditional Chinese becomes simplified."""
    for number, one in enumerate(line for path in paths for line in lines(path, Paragraph)):
        language = detect(one.paragraph)
        convert = _simplifier().convert if language == "zh" else str
        for start, end in sentences.spans(one.paragraph, language):
            text = _tidy(convert(one.paragraph[start:end]))
            asked = []
            for qa in one.qas:
                answer = _tidy(convert(qa.answer)).rstrip(".,。，")
                before = _tidy(convert(one.paragraph[start : qa.answer_start]))
                found = text.find(answer, len(before)) if start <= qa.answer_start < end else -1
                if answer and found >= 0:
                    asked.append(Asked(_tidy(convert(qa.question)), found, found + len(answer)))
            if text:
                yield Labelled(convert(one.title), number, language, text, tuple(asked))


def _tidy(text: str) -> str:
    return unwrap(_FOOTNOTE.sub("", text))


@cache
def _simplifier() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")
