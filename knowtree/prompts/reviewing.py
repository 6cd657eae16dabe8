"""Ask a reviewer about cards that have been made, and a teacher to repair them."""

from collections.abc import Sequence

from pydantic import BaseModel

from knowtree.prompts.extraction import Numbers, Text
from knowtree.prompts.judging import MAX_REPLY_TOKENS, line
from knowtree.prompts.request import NUMBERS, STRING, Request, array_of, object_of, template
from knowtree.shared.types import Node

_TOGETHER = (
    "Several cards may teach it between them: then list them all. If a key fact is on none, list none."
)
_ALONE = "Each must teach the whole point by itself."
_SECOND_LOOK = (
    "First say in one sentence what a learner gains by seeing them together. In doubt, they are not related."
)


class CoverReply(BaseModel):
    covering: Numbers


class CardsReply(BaseModel):
    supported: Numbers
    standalone: Numbers


class TopicReply(BaseModel):
    fitting: Numbers


class LinkReply(BaseModel):
    why: Text = ""
    linked: bool


class Translated(BaseModel):
    topic: Text
    q: Text
    a: Text


class TranslationReply(BaseModel):
    translated: list[Translated]


def cover_request(reference: Node, cards: Sequence[Node], *, together: bool) -> Request:
    task = f"{template('review_cover')} {_TOGETHER if together else _ALONE}"
    return _listing(task, f"Reference: {line(reference)}", cards, "covering")


def cards_request(source: str, cards: Sequence[Node]) -> Request:
    return _listing(template("review_cards"), f"Source:\n{source}", cards, "supported", "standalone")


def topic_request(name: str, cards: Sequence[Node]) -> Request:
    return _listing(template("review_topic"), f"Topic: {name}", cards, "fitting")


def link_request(a: Node, b: Node, *, again: bool) -> Request:
    """The second review sees the cards in the other order, and must give its reason first."""
    fields = {"why": STRING} if again else {}
    shape = '{"why":"…","linked":true}' if again else '{"linked":true}'
    task = " ".join([template("review_link"), *([_SECOND_LOOK] if again else [])])
    first, second = (b, a) if again else (a, b)
    return Request(
        f"{task}\n\nReply with JSON only: {shape}",
        f"A: {line(first)}\nB: {line(second)}",
        object_of(**fields, linked={"type": "boolean"}),
        MAX_REPLY_TOKENS,
    )


def translation_request(source: str, cards: Sequence[tuple[str, Node]]) -> Request:
    lines = [f"{n}. [{topic}] {line(card)}" for n, (topic, card) in enumerate(cards, 1)]
    shape = '{"translated":[{"topic":"…","q":"…","a":"…"}]}'
    return Request(
        f"{template('translate')}\n\nReply with JSON only: {shape}",
        "\n".join([f"Source:\n{source}", "Cards:", *lines]),
        object_of(translated=array_of(object_of(topic=STRING, q=STRING, a=STRING))),
        3 * MAX_REPLY_TOKENS,
    )


def _listing(task: str, about: str, cards: Sequence[Node], *lists: str) -> Request:
    shape = ",".join(f'"{name}":[]' for name in lists)
    return Request(
        f"{task}\n\nReply with JSON only: {{{shape}}}",
        "\n".join([about, "Cards:", *(f"{n}. {line(card)}" for n, card in enumerate(cards, 1))]),
        object_of(**dict.fromkeys(lists, NUMBERS)),
        MAX_REPLY_TOKENS,
    )
