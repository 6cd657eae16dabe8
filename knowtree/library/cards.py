"""Pages of cards. Where a card belongs depends on the whole tree, so that is built once per change."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import islice
from threading import Condition

from cachetools import LRUCache, cached

from knowtree.library.direct import Direct
from knowtree.shared.errors import NotFound
from knowtree.shared.reports import Page
from knowtree.shared.tree import Card
from knowtree.store import bases

REMEMBERED_CARDS = 200_000


class Cards:
    """Safe to share between threads and tenants. Cards come in the order of their ids."""

    def __init__(self) -> None:
        cache = LRUCache[object, Sequence[Card]](
            REMEMBERED_CARDS, lambda c: min(len(c) + 1, REMEMBERED_CARDS)
        )
        remember = cached(cache, key=lambda kb, position: (kb.base.id, position), condition=Condition())
        self._at = remember(lambda kb, position: sorted(kb.tree().cards, key=_id))

    def page(
        self, kb: Direct, after: str | None, limit: int, document: str | None, topic: str | None
    ) -> Page[Card]:
        cards = self._current(kb)
        source = document and kb.document(document).id
        chosen = (
            card
            for card in islice(cards, bisect_right(cards, after or "", key=_id), None)
            if topic in (None, card.topic) and (not source or any(s.document == source for s in card.sources))
        )
        return Page.of(list(islice(chosen, limit + 1)), limit, _id)

    def get(self, kb: Direct, id: str) -> Card:
        """The id of a merged card gives the card that it was merged into."""
        for card in self._current(kb):
            if card.id == id or any(wording.id == id for wording in card.merged_from):
                return card
        raise NotFound(f"no card has the id {id}")

    def _current(self, kb: Direct) -> Sequence[Card]:
        with kb.context.database.read() as transaction:
            position = bases.position(transaction, kb.base.id)
        return self._at(kb, position)


def _id(card: Card) -> str:
    return card.id
