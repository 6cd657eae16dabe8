"""Cards and topics as facts: their text, their vectors and where they occur."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy import bindparam, insert, select, update

from knowtree.shared.tree import Wording
from knowtree.shared.types import Kind, Mention, Node, Vectors
from knowtree.store.database import LISTED, Transaction, insert_new, rows_for
from knowtree.store.tables import node, occurrence

_KEYED = (node.c.kb_id == bindparam("base"), node.c.key.in_(LISTED))
_IDS, _VECTORS = (select(node.c.key, column).where(*_KEYED) for column in (node.c.id, node.c.vector))
_LIVE_IDS = select(node.c.id).where(node.c.position.is_not(None), node.c.id.in_(LISTED))
_LIVE = _LIVE_IDS.add_columns(*node.c["question", "answer", "kind", "vector", "key_terms"]).order_by(
    node.c.id
)
_WORDINGS = select(*node.c["id", "key", "question", "answer"]).where(node.c.id.in_(LISTED))
_VERSIONS = select(occurrence.c.node_id, occurrence.c.version_id).where(occurrence.c.node_id.in_(LISTED))
_BUILDS_ON = select(occurrence.c.node_id, occurrence.c.builds_on).where(occurrence.c.node_id.in_(LISTED))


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
    return dict(map(tuple, rows_for(transaction, _IDS, keys, base=kb_id)))


def vectors(transaction: Transaction, kb_id: int, wanted: Iterable[Node]) -> dict[Node, Vectors]:
    """Those of these nodes that are already stored."""
    by_key = {one.key: one for one in wanted}
    return {by_key[key]: to_vector(data) for key, data in rows_for(transaction, _VECTORS, by_key, base=kb_id)}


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
    return {
        id: Live(Node(question, answer, Kind(kind)), to_vector(vector), key_terms or ())
        for id, question, answer, kind, vector, key_terms in rows_for(transaction, _LIVE, sorted(ids))
    }


def wordings(transaction: Transaction, ids: Iterable[int]) -> dict[int, Wording]:
    return {id: Wording(*wording) for id, *wording in rows_for(transaction, _WORDINGS, ids)}


def live_ids(transaction: Transaction, ids: Iterable[int]) -> set[int]:
    return {id for (id,) in rows_for(transaction, _LIVE_IDS, ids)}


def versions(transaction: Transaction, ids: Iterable[int]) -> dict[int, set[int]]:
    """Those in which each occurs."""
    found = defaultdict(set)
    for id, version_id in rows_for(transaction, _VERSIONS, ids):
        found[id].add(version_id)
    return found


def builds_on(transaction: Transaction, ids: Iterable[int]) -> dict[int, set[int]]:
    """The live cards that an extractor said each of these builds on."""
    said: dict[int, set[int]] = defaultdict(set)
    for id, others in rows_for(transaction, _BUILDS_ON, ids):
        said[id].update(others)
    alive = live_ids(transaction, set().union(*said.values()))
    return defaultdict(set, {id: others & alive for id, others in said.items()})
