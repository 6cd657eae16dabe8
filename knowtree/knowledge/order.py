"""The order in which to learn cards: their documents' own, but with each after those that it builds on."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping

from knowtree.knowledge.refd import builds_on
from knowtree.shared.types import Node


def learning_order(
    cards: Mapping[str, Node], related: Callable[[str], Iterable[str]], learnt: Container[str] = ()
) -> Iterator[str]:
    """`cards` are in reading order. Only related cards are compared, and only as far as the order is read."""

    def groundwork(card: str) -> Iterator[str]:
        return (other for other in related(card) if is_open(other) and builds_on(cards[card], cards[other]))

    def is_open(card: str) -> bool:
        return card in cards and card not in met and card not in learnt

    met: set[str] = set()
    for first in filter(is_open, cards):
        met.add(first)
        path = [(first, groundwork(first))]
        while path:
            if (below := next(path[-1][1], None)) is None:
                yield path.pop()[0]
            else:
                met.add(below)
                path.append((below, groundwork(below)))
