"""The order in which to learn cards: their documents' own, but with each after those that it builds on."""

from collections.abc import Iterable, Iterator, Mapping

from knowtree.knowledge.refd import builds_on
from knowtree.shared.tree import Wording


def learning_order(cards: Mapping[str, Wording], related: Mapping[str, Iterable[str]]) -> Iterator[str]:
    """`cards` are in reading order. Only related ones are compared, and only as far as the order is read."""

    def groundwork(card: str) -> Iterator[str]:
        near = (other for other in related.get(card, ()) if other in cards and other not in met)
        return (other for other in near if builds_on(cards[card].node, cards[other].node))

    met: set[str] = set()
    for first in (card for card in cards if card not in met):
        met.add(first)
        path = [(first, groundwork(first))]
        while path:
            if (below := next(path[-1][1], None)) is None:
                yield path.pop()[0]
            else:
                met.add(below)
                path.append((below, groundwork(below)))
