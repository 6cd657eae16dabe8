"""What an adapter learns from. Prompts are not stored: serving's own builders make them at training time."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import ClassVar, TypeVar

from knowtree.documents import records
from knowtree.library.files import replacing
from knowtree.prompts import extraction, judging
from knowtree.prompts.request import Request
from knowtree.shared.types import Chunk, Draft, Node, Outline, Relation, Triple
from knowtree.training.labelled import lines


class ExtractExample(records.Record):
    FILE: ClassVar[str] = "extract.jsonl"

    document: str
    outline: Outline
    chunk: Chunk
    drafts: tuple[Draft, ...]
    triples: tuple[Triple, ...] = ()

    @property
    def request(self) -> Request:
        return extraction.request(self.outline, self.chunk)

    @property
    def reply(self) -> str:
        topics: dict[str, list[object]] = {}
        for draft in self.drafts:
            cites, needs = ([n + 1 for n in indexes] for indexes in (draft.cites, draft.builds_on))
            card = {"q": draft.question, "a": draft.answer, "s": cites, "needs": needs}
            topics.setdefault(draft.topic, []).append(card)
        triples, values = (
            [
                {"h": one.subject, "r": one.relation, "t": one.object, "c": one.condition, "s": one.cite + 1}
                for one in self.triples
                if one.is_value is is_value
            ]
            for is_value in (False, True)
        )
        named = [{"name": name, "cards": cards} for name, cards in topics.items()]
        return _compact({"topics": named, "triples": triples, "values": values})


class JudgeExample(records.Record):
    FILE: ClassVar[str] = "judge.jsonl"

    document: str
    a: Node
    b: Node
    relation: Relation

    @property
    def request(self) -> Request:
        return judging.pair_request(self.a, self.b)

    @property
    def reply(self) -> str:
        return _compact({"relation": self.relation})


Example = ExtractExample | JudgeExample
E = TypeVar("E", ExtractExample, JudgeExample)


def in_both_orders(examples: Iterable[JudgeExample]) -> list[JudgeExample]:
    return [one for it in examples for one in (it, it.model_copy(update={"a": it.b, "b": it.a}))]


def prompt_of(example: Example) -> list[dict[str, str]]:
    return [{"role": "user", "content": example.request.text}]


def save(path: Path, examples: Sequence[Example]) -> None:
    with replacing(path) as file:
        file.writelines(
            f"{example.model_dump_json(exclude_defaults=True)}\n".encode() for example in examples
        )


def load(folder: Path, shape: type[E]) -> list[E]:
    return list(lines(folder / shape.FILE, shape))


def _compact(reply: object) -> str:
    return json.dumps(reply, ensure_ascii=False, separators=(",", ":"))
