"""Pages of cards. Where a card belongs depends on the whole tree, so that is built once per change."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import islice
from threading import Condition

from cachetools import TTLCache, cached

from knowtree.library.direct import Direct
from knowtree.shared.reports import Page
from knowtree.shared.tree import Card, find_card
from knowtree.store import bases

REMEMBERED_CARDS = 200_000
REMEMBERED_SECONDS = 3600


class Cards:
    """Safe to share between threads and tenants. Cards come in the order of their ids."""

    def __init__(self) -> None:
        self._cache: TTLCache[tuple[int, int], Sequence[Card]] = TTLCache(
            REMEMBERED_CARDS, REMEMBERED_SECONDS, getsizeof=lambda c: min(len(c) + 1, REMEMBERED_CARDS)
        )
        self._changing = Condition()
        remember = cached(
            self._cache, key=lambda kb, position: (kb.base.id, position), condition=self._changing
        )
        self._at = remember(lambda kb, position: sorted(kb.tree().cards, key=_id))

    def forget(self, kb: Direct) -> None:
        """An outdated copy is never served, but after a purge it should not be kept either."""
        with self._changing:
            for key in [key for key in self._cache if key[0] == kb.base.id]:
                self._cache.pop(key, None)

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
        return find_card(self._current(kb), id)

    def _current(self, kb: Direct) -> Sequence[Card]:
        with kb.context.database.read() as transaction:
            position = bases.position(transaction, kb.base.id)
        return self._at(kb, position)


def _id(card: Card) -> str:
    return card.id
