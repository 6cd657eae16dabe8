"""Read everything that the tree is built from."""

from sqlalchemy import ColumnElement, case, func, select

from knowtree.knowledge.amendments import Amended
from knowtree.shared.tree import Amendment, Document, Occurrence, Shown, Snapshot, Source
from knowtree.shared.types import Kind, Node, Relation
from knowtree.store import edits
from knowtree.store.database import Transaction
from knowtree.store.nodes import to_vector
from knowtree.store.status import STATE
from knowtree.store.tables import document, node, occurrence, verdict, version


def read(transaction: Transaction, kb_id: int) -> Snapshot:
    documents = transaction.execute(
        select(document.c.key, document.c.name, version.c.title, version.c.number, STATE)
        .join(version, version.c.id == func.coalesce(document.c.active_id, document.c.wanted_id))
        .where(document.c.kb_id == kb_id)
        .order_by(document.c.id)
    ).all()

    nodes = _shown(transaction, kb_id)

    places = transaction.execute(
        select(
            occurrence.c.node_id, occurrence.c.topic_id, document.c.key, occurrence.c.quote, occurrence.c.page
        )
        .join(document, document.c.active_id == occurrence.c.version_id)
        .where(document.c.kb_id == kb_id)
        .order_by(document.c.id, occurrence.c.chunk_id, occurrence.c.ordinal)
    )
    # A retried chunk of an active version stays out of sight until its nodes have been merged.
    occurrences = tuple(
        Occurrence(card, topic, Source(key, quote, page))
        for card, topic, key, quote, page in places
        if card in nodes and topic in nodes
    )

    links = transaction.execute(
        select(verdict.c.a_id, verdict.c.b_id, verdict.c.relation).where(
            verdict.c.kb_id == kb_id, verdict.c.relation != Relation.NONE
        )
    )
    return Snapshot(
        tuple(Document(*row) for row in documents),
        nodes,
        occurrences,
        {(a, b): Relation(r) for a, b, r in links},
        edits.amendments(transaction, kb_id),
    )


def card_count(transaction: Transaction, kb_id: int) -> int:
    """As many as the tree has, without building it."""
    leading = (node.c.kb_id == kb_id, node.c.kind == Kind.CARD, node.c.leader_id == node.c.id)
    count = transaction.execute(select(func.count()).where(*leading)).scalar_one()
    nodes, amendments = edited(transaction, kb_id)
    before = {shown.leader for shown in nodes.values()}
    return count - len(before) + len(set(Amended(nodes, amendments).leaders.values()))


def edited(transaction: Transaction, kb_id: int) -> tuple[dict[int, Shown], tuple[Amendment, ...]]:
    """The edits, and the nodes of the clusters that they bear on."""
    amendments = edits.amendments(transaction, kb_id)
    return _shown(transaction, kb_id, edits.clusters_of(kb_id)) if amendments else {}, amendments


def _shown(transaction: Transaction, kb_id: int, *conditions: ColumnElement[bool]) -> dict[int, Shown]:
    topic_vector = case((node.c.kind == Kind.TOPIC, node.c.vector)).label("vector")
    columns = node.c["id", "key", "question", "answer", "kind", "leader_id", "rank", "note"]
    query = select(*columns, topic_vector).where(node.c.kb_id == kb_id, node.c.rank.is_not(None), *conditions)
    return {
        row.id: Shown(
            row.key,
            Node(row.question, row.answer, Kind(row.kind)),
            row.leader_id,
            row.rank,
            to_vector(row.vector) if row.vector else None,
            row.note,
        )
        for row in transaction.execute(query.order_by(node.c.id))
    }
