"""The tree, kept ready. Where a card belongs depends on all of it, so it is built once per change."""

from bisect import bisect_right
from collections import defaultdict
from functools import cached_property
from itertools import islice
from threading import Condition

from cachetools import TTLCache, cached

from knowtree.knowledge import tree
from knowtree.shared.reports import Page
from knowtree.shared.text import digest
from knowtree.shared.tree import Card, Snapshot, find_card
from knowtree.shared.types import Relation
from knowtree.store import bases, snapshot
from knowtree.store.database import Database
from knowtree.store.reviews import Lineage

REMEMBERED_CARDS = 200_000
REMEMBERED_SECONDS = 3600


class View:
    def __init__(self, stored: Snapshot) -> None:
        self.tree = tree.build(stored)
        self.wordings = {wording.id: wording for card in self.tree.cards for wording in card.wordings}
        self.cards = {wording.id: card for card in self.tree.cards for wording in card.wordings}
        """By the id of any wording."""
        self.notes: dict[str, str] = {}
        """Each wording's own. Of two that have come by one note, the later gets another."""
        self._holders: dict[str, str] = {}
        for shown in sorted(stored.nodes.values(), key=lambda shown: shown.rank):
            if shown.key in self.cards:
                first = self._holders.setdefault(shown.note, shown.key) == shown.key
                self.notes[shown.key] = shown.note if first else digest(shown.note, shown.key)[:20]
        self._survivors = {
            gone: stored.nodes[kept].key
            for ends, relation in stored.links.items()
            if relation is Relation.SAME
            for gone, kept in (ends, ends[::-1])
            if gone not in stored.nodes and kept in stored.nodes
        }

    def card(self, id: str) -> Card:
        return self.cards.get(id) or find_card((), id)

    def wording_of(self, key: str, note: str) -> str | None:
        """The id under which a node is shown, or under which a later version words it."""
        return key if key in self.cards else self._holders.get(note)

    def survivor(self, node: int) -> Card | None:
        """The card that a node had been merged with, before its document left."""
        return self.cards.get(self._survivors.get(node, ""))

    def lineage(self, card: Card) -> Lineage:
        """What `wording_of` and `survivor` lead to it from."""
        keys = {wording.id for wording in card.wordings}
        gone = [node for node, key in self._survivors.items() if key in keys]
        return Lineage(keys, [self.notes[key] for key in keys], gone)

    def page(self, after: str | None, limit: int, document: str | None, topic: str | None) -> Page[Card]:
        chosen = (
            card
            for card in islice(self._by_id, bisect_right(self._by_id, after or "", key=_id), None)
            if topic in (None, card.topic)
            and (not document or any(s.document == document for s in card.sources))
        )
        return Page.of(list(islice(chosen, limit + 1)), limit, _id)

    @cached_property
    def related(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for edge in self.tree.edges:
            if edge.kind == "related":
                found[edge.a].append(edge.b)
                found[edge.b].append(edge.a)
        return dict(found)

    @cached_property
    def _by_id(self) -> list[Card]:
        return sorted(self.tree.cards, key=_id)


class Views:
    """Safe to share between threads and tenants."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._cache: TTLCache[tuple[int, int], View] = TTLCache(
            REMEMBERED_CARDS, REMEMBERED_SECONDS, getsizeof=lambda v: min(len(v.cards) + 1, REMEMBERED_CARDS)
        )
        self._changing = Condition()
        self._at = cached(self._cache, key=lambda *key: key, condition=self._changing)(self._build)

    def current(self, kb_id: int) -> View:
        with self._database.read() as transaction:
            position = bases.position(transaction, kb_id)
        return self._at(kb_id, position)

    def forget(self, kb_id: int) -> None:
        """An outdated copy is never served, but it takes room, and after a purge it must not be kept."""
        with self._changing:
            for key in [key for key in self._cache if key[0] == kb_id]:
                self._cache.pop(key, None)

    def _build(self, kb_id: int, position: int) -> View:
        self.forget(kb_id)
        with self._database.read() as transaction:
            stored = snapshot.read(transaction, kb_id)
        return View(stored)


def _id(card: Card) -> str:
    return card.id
