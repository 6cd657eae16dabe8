"""Lay users' edits over what the judge and the extractor made, in the order in which they were made.

An edit follows its card's note into later versions. One that rests on what the card says stops holding
when the document says something else, so that an old correction never hides a new value.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from knowtree.knowledge.guards import overrule
from knowtree.shared.text import digest
from knowtree.shared.tree import Amendment, EditKind, Noted, Shown, Topic
from knowtree.shared.types import Node, Relation

Leaves = dict[tuple[str, int], Topic]
"""The topic under which each document shows each cluster."""


class Amended:
    def __init__(self, nodes: Mapping[int, Shown], amendments: Sequence[Amendment]) -> None:
        self._nodes, self._amendments = nodes, amendments
        self._noted: dict[str, list[int]] = defaultdict(list)
        self._members: dict[int, set[int]] = defaultdict(set)
        self.leaders = {id: shown.leader for id, shown in nodes.items()}
        """Of the nodes that are not hidden."""
        self.wordings: dict[int, Node] = {}
        for id, shown in nodes.items() if amendments else ():
            self._noted[shown.note].append(id)
            self._members[shown.leader].add(id)
        steps = {EditKind.REWORD: self._reword, EditKind.MERGE: self._merge, EditKind.SPLIT: self._split}
        for amendment in amendments:
            if amendment.kind in steps:
                steps[amendment.kind](amendment)
        hidden = (id for one in amendments if one.kind is EditKind.HIDE for id in self._heirs(one.card))
        for leader in {self.leaders[id] for id in hidden}:
            for id in self._members[leader]:
                del self.leaders[id]

    def rearranged(self, leaves: Leaves) -> Leaves:
        """With cards moved and topics renamed. In one document, two topics with one name become one."""
        changes = [one for one in self._amendments if one.kind in (EditKind.MOVE, EditKind.RENAME)]
        if not changes:
            return leaves
        shelves = _Shelves(leaves)
        for change in changes:
            if change.kind is EditKind.RENAME:
                shelves.rename(change.document or "", change.topic or "", change.name or "")
            for leader in {self.leaders[id] for id in self._heirs(change.card) if id in self.leaders}:
                shelves.move(leader, change.name or "")
        return shelves.leaves

    def _heirs(self, card: Noted | None) -> list[int]:
        return self._noted.get(card.note, []) if card else []

    def _unchanged(self, card: Noted | None) -> list[int]:
        """Its heirs that still say what it said."""
        return [id for id in self._heirs(card) if card and says_the_same(card.node, self._nodes[id].node)]

    def _reword(self, amendment: Amendment) -> None:
        unchanged = self._unchanged(amendment.card)
        for id in self._heirs(amendment.card):
            own = self._nodes[id].node
            asks_the_same = amendment.card is not None and own.question == amendment.card.node.question
            now = self.wordings.get(id, own)
            if amendment.question and (id in unchanged or asks_the_same):
                now = replace(now, question=amendment.question)
            if amendment.answer and id in unchanged:
                now = replace(now, answer=amendment.answer)
            self.wordings[id] = now

    def _merge(self, amendment: Amendment) -> None:
        for target in self._unchanged(amendment.other)[:1]:
            for id in self._unchanged(amendment.card):
                self._lead(self.leaders[target], self._members[self.leaders[id]])

    def _split(self, amendment: Amendment) -> None:
        for id in self._heirs(amendment.card):
            rest = self._members[self.leaders[id]] - {id}
            if not rest.isdisjoint(self._heirs(amendment.other)):
                earliest = min(rest, key=lambda other: self._nodes[other].rank)
                self._lead(self.leaders[id] if self.leaders[id] in rest else earliest, rest)
                self._lead(id, {id})

    def _lead(self, leader: int, ids: set[int]) -> None:
        for id in list(ids):
            self._members[self.leaders[id]].remove(id)
            self._members[leader].add(id)
            self.leaders[id] = leader


def says_the_same(old: Node, new: Node) -> bool:
    return old == new or (old.answer == new.answer and overrule(old, new, Relation.SAME) is Relation.SAME)


class _Shelves:
    def __init__(self, leaves: Leaves) -> None:
        self.leaves = dict(leaves)
        self._topics: dict[str, dict[str, Topic]] = defaultdict(dict)  # by name, then by document
        self._held: dict[tuple[str, str], set[int]] = defaultdict(set)
        self._documents: dict[int, list[str]] = defaultdict(list)
        for (document, leader), topic in leaves.items():
            self._topics[topic.name].setdefault(document, topic)
            self._held[document, topic.name].add(leader)
            self._documents[leader].append(document)

    def rename(self, document: str, old: str, name: str) -> None:
        if topic := self._topics[old].pop(document, None):
            topic = self._topics[name].setdefault(document, Topic(topic.id, name))
            for leader in list(self._held[document, old]):
                self._put(document, leader, topic)

    def move(self, leader: int, name: str) -> None:
        named = self._topics[name]
        for document in self._documents[leader]:
            anywhere = next(iter(named.values()), Topic(digest("topic", name)[:20], name))
            self._put(document, leader, named.setdefault(document, anywhere))

    def _put(self, document: str, leader: int, topic: Topic) -> None:
        self._held[document, self.leaves[document, leader].name].discard(leader)
        self._held[document, topic.name].add(leader)
        self.leaves[document, leader] = topic
