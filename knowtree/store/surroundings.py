"""Read only as much as it takes to build some cards just as the whole tree has them.

A card's topic is settled in its first document. That depends on the sizes of all topics there, which
count the cards of other documents that share them. A move also depends on every topic of that name.
"""

from collections.abc import Collection, Iterable, Sequence

from sqlalchemy import Executable, bindparam, func, select

from knowtree.knowledge.amendments import Amended
from knowtree.shared.tree import Amendment, EditKind, Snapshot
from knowtree.shared.types import Kind
from knowtree.store import snapshot
from knowtree.store.database import LISTED, Transaction, rows_for
from knowtree.store.tables import document, node, occurrence, version

_OWN = node.c.kb_id == bindparam("base")
_IS_CARD = node.c.kind == Kind.CARD
_ACTIVE = occurrence.join(version).join(
    document, (document.c.id == version.c.document_id) & (document.c.active_id == version.c.id)
)
_KEYED = select(node.c.id, node.c.leader_id).where(_OWN, _IS_CARD, node.c.key.in_(LISTED))
_HOMES = (
    select(func.min(document.c.id))
    .select_from(_ACTIVE)
    .where(occurrence.c.node_id.in_(LISTED))
    .group_by(occurrence.c.node_id)
)
_NODES = _ACTIVE.join(node, node.c.id == occurrence.c.node_id)
_LEADERS_IN = (
    select(node.c.leader_id)
    .select_from(_NODES)
    .where(
        occurrence.c.version_id.in_(
            select(document.c.active_id).where(document.c.id.in_(LISTED)).correlate(None)
        )
    )
)
_HOLDERS = select(document.c.id).select_from(_NODES)
_SHARERS = _HOLDERS.where(node.c.leader_id.in_(LISTED))
_NAMING = _HOLDERS.where(_OWN, node.c.kind == Kind.TOPIC, node.c.question.in_(LISTED))
_DOCUMENTS = (
    select(document.c.id)
    .join(version, version.c.id == document.c.active_id)
    .where(document.c.kb_id == bindparam("base"))
)


def of_cards(transaction: Transaction, kb_id: int, keys: Iterable[str]) -> Snapshot:
    """Other cards that come along may be under the wrong topic, and no card has its links."""

    def ids(statement: Executable, listed: Iterable[object]) -> set[int]:
        return {id for (id,) in rows_for(transaction, statement, listed, base=kb_id) if id}

    edited, amendments = snapshot.edited(transaction, kb_id)
    by_hand = Amended(edited, amendments).leaders
    wanted = {by_hand.get(id, leader) for id, leader in rows_for(transaction, _KEYED, keys, base=kb_id)}
    homes = ids(_HOMES, wanted)
    if names := _moved_to(amendments):
        homes |= ids(_NAMING, names) | ids(_DOCUMENTS.where(version.c.title.in_(LISTED)), names)
        homes |= ids(
            _DOCUMENTS.where(document.c.key.in_(LISTED)),
            {one.document for one in amendments if one.kind is EditKind.RENAME},
        )
    sharers = ids(_SHARERS, ids(_LEADERS_IN.where(~_IS_CARD), homes))
    leaders = ids(_LEADERS_IN.where(_IS_CARD), homes | sharers) | {one.leader for one in edited.values()}
    return snapshot.part(transaction, homes, leaders, amendments)


def keys_in(transaction: Transaction, kb_id: int, key: str) -> Sequence[str]:
    """Of a document's cards."""
    query = select(node.c.key).select_from(_NODES).where(document.c.kb_id == kb_id, document.c.key == key)
    return transaction.scalars(query).all()


def keys_after(transaction: Transaction, kb_id: int, after: str, count: int) -> list[str]:
    """Of the next cards, in the order of their ids."""
    edited, amendments = snapshot.edited(transaction, kb_id)
    by_hand = {edited[id].key for id in Amended(edited, amendments).leaders.values()}
    # Written so that the planner walks the index of keys, and does not sort all cards.
    query = select(node.c.id, node.c.key).where(
        node.c.kb_id == kb_id, node.c.key > after, node.c.leader_id == node.c.id, node.c.kind != Kind.TOPIC
    )
    rows = transaction.execute(query.order_by(node.c.key).limit(count + len(edited)))
    return sorted({*(key for id, key in rows if id not in edited), *(key for key in by_hand if key > after)})[
        :count
    ]


def _moved_to(amendments: Collection[Amendment]) -> set[str | None]:
    return {one.name for one in amendments if one.kind is EditKind.MOVE}
