"""RefD: one card refers to another when its answer uses the key terms of the other's question."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from heapq import nlargest

from knowtree.knowledge.terms import terms
from knowtree.shared.types import Node

COMMON_SHARE = 0.3
COMMON_COUNT = 4  # in a short document, a term in this many cards or fewer is never common


def key_terms(cards: Sequence[Node]) -> list[set[str]]:
    """Each question's terms, less those common among these cards, which are one document's."""
    asked = [terms(card.question) for card in cards]
    counts = Counter(
        term for card, own in zip(cards, asked, strict=True) for term in own | terms(card.answer)
    )
    limit = max(COMMON_COUNT, COMMON_SHARE * len(cards))
    return [{term for term in own if counts[term] <= limit} for own in asked]


def strongest(
    card: int,
    keys: Iterable[str],
    used: Iterable[str],
    asked_by: Mapping[str, Sequence[int]],
    used_by: Mapping[str, Sequence[int]],
    count: int,
) -> list[int]:
    """The cards that `card` refers to most, or that refer to it most. Rarer terms break ties."""
    scores: dict[int, tuple[int, float]] = {}
    for own, postings in ((used, asked_by), (keys, used_by)):
        for term in sorted(own):
            for other in postings.get(term, ()):
                shared, rarity = scores.get(other, (0, 0.0))
                scores[other] = (shared + 1, rarity + 1 / len(postings[term]))
    scores.pop(card, None)
    return nlargest(count, scores, key=scores.__getitem__)


def builds_on(card: Node, other: Node) -> bool:
    """RefD's direction: it uses all that the other asks to have explained, and not the other way round."""
    return _refers(card, other) and not _refers(other, card)


def _refers(card: Node, other: Node) -> bool:
    # Between cards that explain no term, such as most blanks, the direction is little better than chance.
    asked = terms(other.question)
    return 0 < len(asked) <= len(terms(other.answer)) and asked <= terms(card.statement)
