"""Cards and topics as facts: their text, their vectors and where they occur."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy import bindparam, insert, select, update

from knowtree.shared.batches import batches
from knowtree.shared.tree import Wording
from knowtree.shared.types import Kind, Mention, Node, Vectors
from knowtree.store.database import Transaction, insert_new
from knowtree.store.tables import node, occurrence


@dataclass(frozen=True)
class Live:
    node: Node
    vector: Vectors
    key_terms: Sequence[str]


def to_vector(data: bytes) -> Vectors:
    return np.frombuffer(data, dtype="<f4")


def to_bytes(vector: Vectors) -> bytes:
    return vector.astype("<f4").tobytes()


def ids_by_key(transaction: Transaction, kb_id: int, keys: Iterable[str]) -> dict[str, int]:
    query = select(node.c.key, node.c.id).where(node.c.kb_id == kb_id)
    return {
        key: id
        for batch in batches(keys)
        for key, id in transaction.execute(query.where(node.c.key.in_(batch)))
    }


def vectors(transaction: Transaction, kb_id: int, wanted: Iterable[Node]) -> dict[Node, Vectors]:
    """Those of these nodes that are already stored."""
    by_key = {one.key: one for one in wanted}
    query = select(node.c.key, node.c.vector).where(node.c.kb_id == kb_id)
    return {
        by_key[key]: to_vector(vector)
        for batch in batches(by_key)
        for key, vector in transaction.execute(query.where(node.c.key.in_(batch)))
    }


def add(transaction: Transaction, kb_id: int, embedded: Mapping[Node, Vectors]) -> None:
    rows = [
        {
            "kb_id": kb_id,
            "key": new.key,
            "note": new.key,
            "kind": new.kind,
            "question": new.question,
            "answer": new.answer,
            "vector": to_bytes(vector),
        }
        for new, vector in embedded.items()
    ]
    insert_new(transaction, node, rows)


def add_occurrences(
    transaction: Transaction, kb_id: int, version_id: int, chunk_id: int, mentions: Sequence[Mention]
) -> None:
    ids = ids_by_key(transaction, kb_id, {mention.node.key for mention in mentions})
    rows = [
        {
            "chunk_id": chunk_id,
            "ordinal": ordinal,
            "version_id": version_id,
            "node_id": ids[mention.node.key],
            "topic_id": ids[mention.topic.key] if mention.topic else None,
            "quote": mention.quote,
            "page": mention.page,
            "builds_on": [ids[other.key] for other in mention.builds_on],
        }
        for ordinal, mention in enumerate(mentions)
    ]
    if rows:
        transaction.execute(insert(occurrence), rows)


def of_version(transaction: Transaction, version_id: int) -> dict[int, Node]:
    """In reading order."""
    query = (
        select(node.c.id, node.c.question, node.c.answer, node.c.kind)
        .join(occurrence, occurrence.c.node_id == node.c.id)
        .where(occurrence.c.version_id == version_id)
        .order_by(occurrence.c.chunk_id, occurrence.c.ordinal)
    )
    return {
        id: Node(question, answer, Kind(kind)) for id, question, answer, kind in transaction.execute(query)
    }


def cards_of(transaction: Transaction, version_id: int) -> dict[int, Mention]:
    """In reading order, each with its first quote."""
    query = (
        select(node.c.id, node.c.question, node.c.answer, occurrence.c.quote, occurrence.c.page)
        .join(occurrence, occurrence.c.node_id == node.c.id)
        .where(occurrence.c.version_id == version_id, occurrence.c.topic_id.is_not(None))
        .order_by(occurrence.c.chunk_id, occurrence.c.ordinal)
    )
    found: dict[int, Mention] = {}
    for id, question, answer, quote, page in transaction.execute(query):
        found.setdefault(id, Mention(Node(question, answer), None, quote, page))
    return found


def pass_on_notes(transaction: Transaction, predecessors: Mapping[int, int]) -> None:
    earlier = node.alias()
    note = select(earlier.c.note).where(earlier.c.id == bindparam("before")).scalar_subquery()
    if rows := [{"after": after, "before": before} for after, before in predecessors.items()]:
        transaction.execute(update(node).where(node.c.id == bindparam("after")).values(note=note), rows)


def live(transaction: Transaction, ids: Iterable[int]) -> dict[int, Live]:
    """Those of these nodes that are admitted and not retired."""
    query = select(node).where(node.c.position.is_not(None))
    return {
        row.id: Live(
            Node(row.question, row.answer, Kind(row.kind)), to_vector(row.vector), row.key_terms or ()
        )
        for batch in batches(sorted(ids))
        for row in transaction.execute(query.where(node.c.id.in_(batch)).order_by(node.c.id))
    }


def wordings(transaction: Transaction, ids: Iterable[int]) -> dict[int, Wording]:
    query = select(*node.c["id", "key", "question", "answer"])
    rows = (row for batch in batches(ids) for row in transaction.execute(query.where(node.c.id.in_(batch))))
    return {id: Wording(*wording) for id, *wording in rows}


def live_ids(transaction: Transaction, ids: Iterable[int]) -> set[int]:
    query = select(node.c.id).where(node.c.position.is_not(None))
    return {id for batch in batches(ids) for id in transaction.scalars(query.where(node.c.id.in_(batch)))}


def builds_on(transaction: Transaction, ids: Iterable[int]) -> dict[int, set[int]]:
    """The live cards that an extractor said each of these builds on."""
    said: dict[int, set[int]] = defaultdict(set)
    for batch in batches(ids):
        for id, others in transaction.execute(
            select(occurrence.c.node_id, occurrence.c.builds_on).where(occurrence.c.node_id.in_(batch))
        ):
            said[id].update(others)
    alive = live_ids(transaction, set().union(*said.values()))
    return defaultdict(set, {id: others & alive for id, others in said.items()})
