"""A knowledge base's documents as their users see them: each chunk's cards, with corrections applied."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from knowtree.documents.formats import DECK
from knowtree.knowledge.mentions import mentions
from knowtree.library.knowledge_base import KnowledgeBase
from knowtree.shared.errors import UsageError
from knowtree.shared.traces import DocumentTrace
from knowtree.shared.tree import Branch, Card, Edge, Tree
from knowtree.shared.types import Chunk, Draft, Mention, Node

_FINISHED = ("ready", "partial")


class Shown:
    """The tree, by the keys of the nodes that it was made from."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.cards: dict[str, Card] = {}
        """A merged node's key gives the card that it was merged into."""
        self.wordings: dict[str, Node] = {}
        for card in tree.cards:
            for one in card.wordings:
                self.cards[one.id], self.wordings[one.id] = card, Node(one.question, one.answer)
        self._edges = {frozenset((edge.a, edge.b)): edge for edge in tree.edges}
        self.branches: dict[str, list[Branch]] = {document.id: [] for document in tree.documents}
        for branch in tree.branches:
            self.branches[branch.document].append(branch)

    def edge(self, a: Card, b: Card) -> Edge | None:
        return self._edges.get(frozenset((a.id, b.id)))


@dataclass(frozen=True)
class Material:
    trace: DocumentTrace
    shown: Shown

    @property
    def branches(self) -> list[Branch]:
        return self.shown.branches.get(self.trace.id, [])

    @property
    def is_finished(self) -> bool:
        return any(one.id == self.trace.id and one.status in _FINISHED for one in self.shown.tree.documents)

    @property
    def is_deck(self) -> bool:
        return self.trace.format == DECK

    @cached_property
    def chunks(self) -> list[tuple[Chunk, tuple[Draft, ...]]]:
        """Hidden cards are left out, and the rest have the words and the topic that they are shown with."""
        topics = {leaf.card: branch.topic.name for branch in self.branches for leaf in branch.leaves}

        def corrected(drafts: Sequence[Draft]) -> Iterator[Draft]:
            for draft in drafts:
                if card := self.shown.cards.get(draft.node.key):
                    now, topic = self.shown.wordings[draft.node.key], topics.get(card.id, draft.topic)
                    yield replace(draft, topic=topic, question=now.question, answer=now.answer)

        return [
            (one.chunk, tuple(corrected(one.extraction.drafts if one.extraction else ())))
            for one in self.trace.chunks
        ]

    @property
    def cards(self) -> list[Node]:
        return list(dict.fromkeys(draft.node for _, drafts in self.chunks for draft in drafts))

    @property
    def mentions(self) -> list[list[Mention]]:
        return [mentions(chunk, drafts) for chunk, drafts in self.chunks]


def gather(kb: KnowledgeBase, documents: Sequence[str] = ()) -> list[Material]:
    """Of the documents that are named, or else of all that are shown."""
    shown = Shown(kb.tree())
    finished = [one.id for one in shown.tree.documents if one.status in _FINISHED]
    if not (documents or finished):
        raise UsageError(f"the knowledge base {kb.name} has no finished document; add some first")
    traces = {trace.id: trace for trace in map(kb.trace, documents or finished)}
    return [Material(trace, shown) for trace in traces.values()]
