"""New vectors are gathered beside the old ones, and take their place all at once."""

from collections.abc import Collection, Mapping

from sqlalchemy import ColumnElement, bindparam, delete, select, update

from knowtree.shared.reports import Stage
from knowtree.shared.types import Kind, Node
from knowtree.store.database import Transaction
from knowtree.store.jobs import WAITING
from knowtree.store.tables import job, kb, node, occurrence, passage

_EMBEDDED = {"nodes": node, "passages": passage}


def begin(transaction: Transaction, kb_id: int, embedder: str) -> None:
    """It takes the place of any that is under way."""
    transaction.execute(update(kb).where(kb.c.id == kb_id).values(next_embedder=embedder))
    for table in _EMBEDDED.values():
        begun = update(table).where(table.c.kb_id == kb_id, table.c.next_vector.is_not(None))
        transaction.execute(begun.values(next_vector=None))
    transaction.execute(delete(job).where(*_jobs(kb_id)))


def has_jobs(transaction: Transaction, kb_id: int) -> bool:
    return transaction.scalar(select(job.c.id).where(*_jobs(kb_id)).limit(1)) is not None


def left(transaction: Transaction, kb_id: int) -> dict[str, list[int]]:
    """Those of old versions too, which a rollback may bring back."""
    return {
        kind: sorted(transaction.scalars(select(t.c.id).where(t.c.kb_id == kb_id, t.c.next_vector.is_(None))))
        for kind, t in _EMBEDDED.items()
    }


def contents(transaction: Transaction, ids: Collection[int]) -> dict[int, tuple[Node, list[Node]]]:
    """Each node, with a topic's cards in the first chunk that has it."""
    rows = transaction.execute(select(*node.c["id", "question", "answer", "kind"]).where(node.c.id.in_(ids)))
    found = {id: (Node(question, answer, Kind(kind)), list[Node]()) for id, question, answer, kind in rows}
    cards = select(occurrence.c.topic_id, occurrence.c.chunk_id, node.c.question, node.c.answer)
    cards = cards.join(node, node.c.id == occurrence.c.node_id).where(occurrence.c.topic_id.in_(ids))
    first: dict[int, int] = {}
    for topic, chunk, *card in transaction.execute(
        cards.order_by(occurrence.c.chunk_id, occurrence.c.ordinal)
    ):
        if first.setdefault(topic, chunk) == chunk and Node(*card) not in found[topic][1]:
            found[topic][1].append(Node(*card))
    return found


def stage(transaction: Transaction, kind: str, vectors: Mapping[int, bytes]) -> None:
    table = _EMBEDDED[kind]
    if rows := [{"row": id, "next_vector": vector} for id, vector in vectors.items()]:
        transaction.execute(update(table).where(table.c.id == bindparam("row")), rows)


def swap(transaction: Transaction, kb_id: int) -> list[int]:
    """Returns the live nodes."""
    own = node.c.kb_id == kb_id
    for table in _EMBEDDED.values():
        swapped = {"vector": table.c.next_vector, "next_vector": None}
        transaction.execute(update(table).where(table.c.kb_id == kb_id).values(swapped))
    transaction.execute(
        update(kb).where(kb.c.id == kb_id).values(embedder=kb.c.next_embedder, next_embedder=None)
    )
    held_up = update(job).where(job.c.kb_id == kb_id, job.c.stage == Stage.EMBED, job.c.state == WAITING)
    transaction.execute(held_up.values(due_at=0))
    return sorted(transaction.scalars(select(node.c.id).where(own, node.c.position.is_not(None))))


def _jobs(kb_id: int) -> list[ColumnElement[bool]]:
    return [job.c.kb_id == kb_id, job.c.stage == Stage.EMBED, job.c.version_id.is_(None)]
