"""Change the view: which nodes are live, which are shown, and who leads them.

Call these only while holding the knowledge base's lock.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import Column, ColumnElement, bindparam, exists, or_, select, update

from knowtree.shared.batches import batches
from knowtree.store import bases
from knowtree.store.database import Transaction
from knowtree.store.tables import document, node, occurrence, version


def unadmitted(transaction: Transaction, version_id: int) -> set[int]:
    return set(transaction.scalars(select(node.c.id).where(_of(version_id), node.c.position.is_(None))))


def admit(transaction: Transaction, kb_id: int, key_terms: Mapping[int, Sequence[str]]) -> dict[int, int]:
    """Give each node the next position, and return them."""
    positions = dict(zip(key_terms, bases.take_positions(transaction, kb_id, len(key_terms)), strict=True))
    _set(
        transaction,
        [{"node": id, "position": positions[id], "key_terms": terms} for id, terms in key_terms.items()],
    )
    return positions


def show(transaction: Transaction, kb_id: int, version_id: int) -> set[int]:
    """Rank the version's nodes that the user has not seen, after all that they have."""
    query = select(node.c.id).where(_of(version_id), node.c.rank.is_(None)).order_by(node.c.position)
    ids = transaction.scalars(query).all()
    ranks = bases.take_positions(transaction, kb_id, len(ids))
    _set(
        transaction,
        [{"node": id, "rank": rank, "leader_id": id} for id, rank in zip(ids, ranks, strict=True)],
    )
    return set(ids)


def hide(transaction: Transaction, version_id: int) -> set[int]:
    """Stop showing those of a version's nodes that no active version has."""
    statement = update(node).where(
        _of(version_id), node.c.rank.is_not(None), ~has_source(document.c.active_id)
    )
    return set(transaction.scalars(statement.values(rank=None, leader_id=None).returning(node.c.id)))


def retire(transaction: Transaction, version_id: int) -> set[int]:
    """Retire those of a version's nodes that no active or wanted version has."""
    sourceless = ~has_source(document.c.active_id, document.c.wanted_id)
    statement = update(node).where(_of(version_id), node.c.position.is_not(None), sourceless)
    return set(transaction.scalars(statement.values(position=None).returning(node.c.id)))


def shown(transaction: Transaction, ids: Iterable[int]) -> dict[int, tuple[int, int]]:
    """The rank and the leader of those of these nodes that are shown."""
    query = select(node.c.id, node.c.rank, node.c.leader_id).where(node.c.rank.is_not(None))
    return {
        id: (rank, leader)
        for batch in batches(ids)
        for id, rank, leader in transaction.execute(query.where(node.c.id.in_(batch)))
    }


def set_leaders(transaction: Transaction, leaders: Mapping[int, int]) -> None:
    _set(transaction, [{"node": id, "leader_id": leader} for id, leader in leaders.items()])


def has_source(*pointers: Column[int]) -> ColumnElement[bool]:
    """Whether the node occurs in a version that its document points at."""
    place = occurrence.alias()
    return exists().where(
        place.c.node_id == node.c.id,
        version.c.id == place.c.version_id,
        document.c.id == version.c.document_id,
        or_(*(pointer == version.c.id for pointer in pointers)),
    )


def _of(version_id: int) -> ColumnElement[bool]:
    return node.c.id.in_(select(occurrence.c.node_id).where(occurrence.c.version_id == version_id))


def _set(transaction: Transaction, rows: Sequence[Mapping[str, Any]]) -> None:
    if rows:
        transaction.execute(update(node).where(node.c.id == bindparam("node")), rows)
