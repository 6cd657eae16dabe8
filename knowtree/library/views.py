"""The tree, kept ready until it changes. While it is not ready, a few cards are built without the rest."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from itertools import islice
from threading import Lock

from cachetools import TTLCache

from knowtree.knowledge import tree
from knowtree.shared.reports import Page
from knowtree.shared.text import digest
from knowtree.shared.tree import Card, Snapshot, Tree, Wording, no_such_card
from knowtree.shared.types import Relation
from knowtree.store import backlog, bases, snapshot, surroundings
from knowtree.store.database import Database
from knowtree.store.reviews import Lineage

REMEMBERED_CARDS = 200_000
REMEMBERED_SECONDS = 3600


class View:
    def __init__(self, stored: Snapshot, position: int = 0) -> None:
        self.tree, self.position = tree.build(stored), position
        self._ranked = sorted((shown.rank, shown.key, shown.note) for shown in stored.nodes.values())
        self._survivors = {
            gone: stored.nodes[kept].key
            for ends, relation in stored.links.items()
            if relation is Relation.SAME
            for gone, kept in (ends, ends[::-1])
            if gone not in stored.nodes and kept in stored.nodes
        }

    @cached_property
    def wordings(self) -> dict[str, Wording]:
        return {wording.id: wording for card in self.tree.cards for wording in card.wordings}

    @cached_property
    def cards(self) -> dict[str, Card]:
        """By the id of any wording."""
        return {wording.id: card for card in self.tree.cards for wording in card.wordings}

    @cached_property
    def notes(self) -> dict[str, str]:
        """Each wording's own. Of two that have come by one note, the later gets another."""
        return {
            key: note if self._holders[note] == key else digest(note, key)[:20]
            for _, key, note in self._ranked
            if key in self.cards
        }

    def card(self, id: str) -> Card:
        if id not in self.cards:
            raise no_such_card(id)
        return self.cards[id]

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
    def _holders(self) -> dict[str, str]:
        return {note: key for _, key, note in reversed(self._ranked) if key in self.cards}

    @cached_property
    def _by_id(self) -> list[Card]:
        return sorted(self.tree.cards, key=_id)


class Views:
    """Safe to share between threads and tenants."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._cache: TTLCache[int, View] = TTLCache(
            REMEMBERED_CARDS,
            REMEMBERED_SECONDS,
            getsizeof=lambda v: min(len(v.tree.cards) + 1, REMEMBERED_CARDS),
        )
        self._lock = Lock()
        self._building = [Lock() for _ in range(64)]  # those who ask meanwhile share the next build

    def current(self, kb_id: int) -> View:
        position = self._position(kb_id)
        if found := self._kept(kb_id, position):
            return found
        with self._building[kb_id % len(self._building)]:
            if found := self._kept(kb_id, position):
                return found
            self.forget(kb_id)
            with self._database.read() as transaction:
                position, stored = bases.position(transaction, kb_id), snapshot.read(transaction, kb_id)
            found = View(stored, position)
            with self._lock:
                self._cache[kb_id] = found
            return found

    def tree(self, kb_id: int) -> Tree:
        """A document's state can change while the tree stays as it is."""
        view = self.current(kb_id)
        with self._database.read() as transaction:
            if bases.position(transaction, kb_id) == view.position:
                return replace(view.tree, documents=snapshot.documents(transaction, kb_id))
        return view.tree

    def with_cards(self, kb_id: int, ids: Iterable[str]) -> View:
        """It is right about these cards, but for their links."""
        if found := self._kept(kb_id, self._position(kb_id)):
            return found
        with self._database.read() as transaction:
            stored = surroundings.of_cards(transaction, kb_id, ids)
        return View(stored)

    def page(
        self, kb_id: int, after: str | None, limit: int, document: str | None, topic: str | None
    ) -> Page[Card]:
        """While jobs go on, a whole tree would be outdated by the time it was built."""
        with self._database.read() as transaction:
            view = self._kept(kb_id, bases.position(transaction, kb_id))
            if not (view or topic) and (document or backlog.has_any(transaction, kb_id)):
                keys = (
                    surroundings.keys_in(transaction, kb_id, document)
                    if document
                    else surroundings.keys_after(transaction, kb_id, after or "", limit + 1)
                )
                view = View(surroundings.of_cards(transaction, kb_id, keys))
        return (view or self.current(kb_id)).page(after, limit, document, topic)

    def forget(self, kb_id: int) -> None:
        """An outdated copy is never served, but it takes room, and after a purge it must not be kept."""
        with self._lock:
            self._cache.pop(kb_id, None)

    def _position(self, kb_id: int) -> int:
        with self._database.read() as transaction:
            return bases.position(transaction, kb_id)

    def _kept(self, kb_id: int, position: int) -> View | None:
        with self._lock:
            found = self._cache.get(kb_id)
        return found if found and found.position >= position else None


def _id(card: Card) -> str:
    return card.id
