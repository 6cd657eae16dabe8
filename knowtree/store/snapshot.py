"""Read everything that the tree is built from."""

from collections.abc import Collection, Iterable, Mapping
from operator import itemgetter
from typing import Any

from sqlalchemy import Row, case, func, select

from knowtree.knowledge.amendments import Amended
from knowtree.shared.tree import Amendment, Document, Occurrence, Shown, Snapshot, Source
from knowtree.shared.types import Kind, Node, Relation
from knowtree.store import edits
from knowtree.store.database import LISTED, Transaction, rows_for
from knowtree.store.nodes import to_vector
from knowtree.store.status import STATE
from knowtree.store.tables import document, node, occurrence, verdict, version

Rows = Iterable[Row[*tuple[Any, ...]]]

_DOCUMENTS = select(document.c.key, document.c.name, version.c.title, version.c.number, STATE).join(
    version, version.c.id == func.coalesce(document.c.active_id, document.c.wanted_id)
)
_NODES = select(
    *node.c["id", "key", "question", "answer", "kind", "leader_id", "rank", "note"],
    case((node.c.kind == Kind.TOPIC, node.c.vector)),
).where(node.c.rank.is_not(None))
_ORDER = (document.c.id, occurrence.c.chunk_id, occurrence.c.ordinal)
_PLACES = (
    select(*occurrence.c["node_id", "topic_id"], document.c.key, *occurrence.c["quote", "page"])
    .select_from(occurrence.join(version).join(document))
    .where(document.c.active_id == occurrence.c.version_id)
)


def read(transaction: Transaction, kb_id: int) -> Snapshot:
    nodes = _shown(transaction.execute(_NODES.where(node.c.kb_id == kb_id)).all())
    links = select(*verdict.c["a_id", "b_id", "relation"]).where(
        verdict.c.kb_id == kb_id, verdict.c.relation != Relation.NONE
    )
    return Snapshot(
        documents(transaction, kb_id),
        nodes,
        _occurrences(
            transaction.execute(_PLACES.where(document.c.kb_id == kb_id).order_by(*_ORDER)).all(), nodes
        ),
        {(a, b): Relation(relation) for a, b, relation in transaction.execute(links).all()},
        edits.amendments(transaction, kb_id),
    )


def documents(transaction: Transaction, kb_id: int) -> tuple[Document, ...]:
    rows = transaction.execute(_DOCUMENTS.where(document.c.kb_id == kb_id).order_by(document.c.id))
    return tuple(Document(*row) for row in rows)


def part(
    transaction: Transaction,
    document_ids: Collection[int],
    leaders: Collection[int],
    amendments: tuple[Amendment, ...],
) -> Snapshot:
    """Some documents, and some clusters of cards with the topics that they are under anywhere."""
    nodes = _shown(rows_for(transaction, _NODES.where(node.c.leader_id.in_(LISTED)), leaders))
    places = rows_for(
        transaction, _PLACES.add_columns(*_ORDER).where(occurrence.c.node_id.in_(LISTED)), nodes
    )
    by_id = _NODES.where(node.c.id.in_(LISTED))
    topics = _shown(rows_for(transaction, by_id, {row[1] for row in places}))
    topics |= _shown(rows_for(transaction, by_id, {one.leader for one in topics.values()} - topics.keys()))
    chosen = rows_for(transaction, _DOCUMENTS.where(document.c.id.in_(LISTED)), document_ids)
    nodes |= topics
    in_order = sorted(places, key=lambda row: row[-len(_ORDER) :])
    return Snapshot(
        tuple(Document(*row) for row in chosen), nodes, _occurrences(in_order, nodes), {}, amendments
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
    rows = transaction.execute(_NODES.where(edits.clusters_of(kb_id))).all() if amendments else ()
    return _shown(rows), amendments


def _shown(rows: Rows) -> dict[int, Shown]:
    return {
        id: Shown(key, Node(question, answer, Kind(kind)), leader, rank, vector and to_vector(vector), note)
        for id, key, question, answer, kind, leader, rank, note, vector in sorted(rows, key=itemgetter(0))
    }


def _occurrences(rows: Rows, nodes: Mapping[int, Shown]) -> tuple[Occurrence, ...]:
    """A retried chunk of an active version stays out of sight until its nodes have been merged."""
    return tuple(
        Occurrence(card, topic, Source(key, quote, page))
        for card, topic, key, quote, page, *_ in rows
        if card in nodes and topic in nodes
    )
