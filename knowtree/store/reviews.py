"""One user's reviews. One review is a row for each wording of its card, all with one time."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, delete, func, insert, select

from knowtree.shared.errors import NotFound
from knowtree.shared.study import Grade, Review
from knowtree.shared.tree import Wording
from knowtree.store import nodes
from knowtree.store.database import Transaction
from knowtree.store.tables import node, review


class Last(NamedTuple):
    """A node's latest review, and what the node was shown as."""

    node: int
    key: str
    note: str
    question: str
    answer: str
    at: float
    due: float


class Lineage(NamedTuple):
    """All by which a review may belong to one card."""

    keys: Collection[str]
    notes: Collection[str]
    nodes: Collection[int]


@dataclass(frozen=True)
class Reviews:
    transaction: Transaction
    kb_id: int
    asker: str

    def latest(self, lineage: Lineage | None = None) -> list[Last]:
        """Of every node, or of one card's. The oldest first."""
        ids = select(func.max(review.c.id)).where(self._own).group_by(review.c.node_id).correlate(None)
        if lineage:
            own = select(node.c.id).where(node.c.kb_id == self.kb_id, node.c.key.in_(lineage.keys))
            noted = select(node.c.id).where(node.c.note.in_(lineage.notes) | node.c.id.in_(lineage.nodes))
            ids = ids.where(review.c.node_id.in_(own.union(noted)))
        query = select(*node.c["id", "key", "note"], *review.c["question", "answer", "created_at", "due_at"])
        query = query.join(node, node.c.id == review.c.node_id).where(review.c.id.in_(ids))
        return list(map(Last._make, self.transaction.execute(query.order_by(review.c.id))))

    def history(self, node_ids: Collection[int]) -> list[Review]:
        query = select(review.c.created_at, review.c.grade).where(self._own, review.c.node_id.in_(node_ids))
        rows = self.transaction.execute(query.distinct().order_by(review.c.created_at))
        return [Review(datetime.fromtimestamp(at, UTC), Grade(grade)) for at, grade in rows]

    def add(self, wordings: Sequence[Wording], given: Review, due: datetime) -> None:
        """Call it while holding the knowledge base's lock."""
        ids = nodes.ids_by_key(self.transaction, self.kb_id, (one.id for one in wordings))
        if len(ids) < len(wordings):
            raise NotFound("it has just been purged")
        common = {"kb_id": self.kb_id, "asker": self.asker, "grade": given.grade}
        times = {"created_at": given.at.timestamp(), "due_at": due.timestamp()}
        rows = [
            {**common, **times, "node_id": ids[one.id], "question": one.question, "answer": one.answer}
            for one in wordings
        ]
        self.transaction.execute(insert(review), rows)

    def delete(self, node_ids: Collection[int], at: float) -> None:
        which = (review.c.node_id.in_(node_ids), review.c.created_at == at)
        self.transaction.execute(delete(review).where(self._own, *which))

    @property
    def _own(self) -> ColumnElement[bool]:
        return (review.c.kb_id == self.kb_id) & (review.c.asker == self.asker)
