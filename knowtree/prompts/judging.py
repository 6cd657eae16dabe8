"""Ask how cards, or topics, relate: a neighbourhood at a time, or one pair."""

from collections import Counter
from collections.abc import Sequence

from pydantic import BaseModel, field_validator

from knowtree.prompts.extraction import Numbers
from knowtree.prompts.request import NUMBERS, Request, object_of, template
from knowtree.shared.errors import BadReply
from knowtree.shared.text import shorten, unwrap
from knowtree.shared.types import Kind, Node, Relation

MAX_REPLY_TOKENS = 4000  # far more than the labels need, because thinking counts against it
_LABELS = {Kind.CARD: tuple(Relation), Kind.TOPIC: (Relation.SAME, Relation.NONE)}


class PairReply(BaseModel):
    relation: Relation

    @field_validator("relation", mode="before")
    @classmethod
    def _any_case(cls, label: object) -> str:
        return str(label).strip().lower()


class BatchReply(BaseModel):
    same: Numbers = []
    conflict: Numbers = []
    related: Numbers = []
    none: Numbers = []

    def relations(self, count: int) -> list[Relation | None]:
        """A relation per pair, or None for a pair that was left out or listed twice."""
        listed = [(number, relation) for relation in Relation for number in set(getattr(self, relation))]
        times = Counter(number for number, _ in listed)
        found = {
            number: relation for number, relation in listed if times[number] == 1 and 0 < number <= count
        }
        if len(found) < count / 2:
            raise BadReply(f"it labels only {len(found)} of {count} pairs")
        return [found.get(number) for number in range(1, count + 1)]


def pair_request(a: Node, b: Node) -> Request:
    instructions = f'{template(f"judge_{a.kind}s")}\n\nReply with JSON only: {{"relation":"…"}}'
    schema = object_of(relation={"type": "string", "enum": [label.value for label in _LABELS[a.kind]]})
    return Request(instructions, f"A: {line(a)}\nB: {line(b)}", schema, MAX_REPLY_TOKENS)


def batch_request(pairs: Sequence[tuple[Node, Node]]) -> Request:
    """Each node is printed once, under a name made of letters; pairs are numbered."""
    kind = pairs[0][0].kind
    names = {node: _name(n) for n, node in enumerate(dict.fromkeys(node for ends in pairs for node in ends))}
    shape = ",".join(f'"{label}":[]' for label in _LABELS[kind])
    task = f"Put each pair's number in exactly one list. Reply with JSON only: {{{shape}}}"
    instructions = f"{template(f'judge_{kind}s')}\n\n{task}"
    lines = [f"{name}: {line(node)}" for node, name in names.items()]
    lines += ["Pairs:", *(f"{number} {names[a]} {names[b]}" for number, (a, b) in enumerate(pairs, 1))]
    schema = object_of(**{label.value: NUMBERS for label in _LABELS[kind]})
    return Request(instructions, "\n".join(lines), schema, MAX_REPLY_TOKENS)


def _name(index: int) -> str:
    return (_name(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def line(node: Node) -> str:
    if node.kind is Kind.TOPIC:
        return f"{node.question} → {' '.join(shorten(one, 100) for one in node.answer.splitlines())}"
    return f"{unwrap(node.question)} → {unwrap(node.answer)}"
