"""Who says whether a card is right: a chat model, or with none at hand, the cards' words."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

from knowtree.knowledge.cleaning import supports
from knowtree.knowledge.guards import overrule
from knowtree.knowledge.quantities import quantities, unmatched
from knowtree.knowledge.terms import terms
from knowtree.models.builtin.grounding import leans
from knowtree.models.consultant import Consultant
from knowtree.prompts import extraction, reviewing
from knowtree.shared.batches import batches
from knowtree.shared.types import Chunk, Draft, Node, Outline, Relation

A = TypeVar("A")
T = TypeVar("T")

CARDS_PER_CALL = 25


@dataclass(frozen=True)
class Grade:
    supported: bool
    standalone: bool


class Reviewer(Protocol):
    """None means that this reviewer cannot tell."""

    @property
    def name(self) -> str: ...

    @property
    def reads(self) -> bool:
        """Whether it can tell of topics and links."""
        ...

    def covers(self, reference: Node, cards: Sequence[Node], *, together: bool) -> bool:
        """Whether one of the cards teaches the reference's point, or with `together`, several do."""
        ...

    def grades(self, outline: Outline, chunk: Chunk, drafts: Sequence[Draft]) -> list[Grade]: ...

    def fits(self, topic: str, cards: Sequence[Node]) -> list[bool] | None: ...

    def related(self, a: Node, b: Node, *, again: bool) -> bool | None: ...

    def each(self, do: Callable[[A], T], items: Iterable[A]) -> list[T]:
        """Many reviews, as fast as it takes them."""
        ...


@dataclass(frozen=True)
class ChatReviewer:
    ask: Consultant
    reads = True

    @property
    def name(self) -> str:
        return self.ask.model

    def covers(self, reference: Node, cards: Sequence[Node], *, together: bool) -> bool:
        request = reviewing.cover_request(reference, cards, together=together)
        return bool(cards) and self.ask(
            request, reviewing.CoverReply, lambda r: any(_flags(r.covering, cards))
        )

    def grades(self, outline: Outline, chunk: Chunk, drafts: Sequence[Draft]) -> list[Grade]:
        source, grades = extraction.request(outline, chunk).content, list[Grade]()
        for cards in batches((draft.node for draft in drafts), CARDS_PER_CALL):
            reply = self.ask(reviewing.cards_request(source, cards), reviewing.CardsReply, lambda r: r)
            grades += map(Grade, _flags(reply.supported, cards), _flags(reply.standalone, cards))
        return grades

    def fits(self, topic: str, cards: Sequence[Node]) -> list[bool]:
        found: list[bool] = []
        for some in batches(cards, CARDS_PER_CALL):
            reply = self.ask(reviewing.topic_request(topic, some), reviewing.TopicReply, lambda r: r)
            found += _flags(reply.fitting, some)
        return found

    def related(self, a: Node, b: Node, *, again: bool) -> bool:
        return self.ask(reviewing.link_request(a, b, again=again), reviewing.LinkReply, lambda r: r.linked)

    def each(self, do: Callable[[A], T], items: Iterable[A]) -> list[T]:
        return self.ask.each(do, items)


class WordReviewer:
    """It counts shared words and figures, so it misses paraphrases, and passes a twisted quote."""

    name, reads = "word overlap", False

    def covers(self, reference: Node, cards: Sequence[Node], *, together: bool) -> bool:
        """The cards hold the reference's answer, and a third of what it asks."""
        asked = terms(reference.question)
        agreeing = [
            card for card in cards if overrule(reference, card, Relation.SAME) is not Relation.CONFLICT
        ]
        on_it = [card.statement for card in agreeing if len(asked & terms(card.statement)) >= len(asked) / 3]
        return any(holds(text, reference.answer) for text in ([" ".join(on_it)] if together else on_it))

    def grades(self, outline: Outline, chunk: Chunk, drafts: Sequence[Draft]) -> list[Grade]:
        return [
            Grade(
                supports(
                    [chunk.sentences[n] for n in draft.cites], draft.question, draft.answer, outline.title
                ),
                not leans(draft.question),
            )
            for draft in drafts
        ]

    def fits(self, topic: str, cards: Sequence[Node]) -> None:
        return None

    def related(self, a: Node, b: Node, *, again: bool) -> None:
        return None

    def each(self, do: Callable[[A], T], items: Iterable[A]) -> list[T]:
        return list(map(do, items))


def holds(text: str, part: str, share: float = 0.7) -> bool:
    """Whether a text has all of a part's figures, and most of its terms."""
    wanted, figures = terms(part), quantities(part)
    if not wanted and not figures:
        return bool(part.strip()) and part.strip().casefold() in text.casefold()
    return len(wanted & terms(text)) >= share * len(wanted) and not unmatched(figures, quantities(text))


def _flags(numbers: Sequence[int], cards: Sequence[Node]) -> list[bool]:
    return [number in numbers for number in range(1, len(cards) + 1)]
