"""Knowledge bases."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import bindparam, select, update

from knowtree.shared.errors import Unavailable, UsageError
from knowtree.store.database import Transaction, insert_new
from knowtree.store.tables import kb

_OWN = kb.c.id == bindparam("base")
_LOCK = select(kb.c.id).where(_OWN).with_for_update(key_share=True)
_ADVANCE = update(kb).where(_OWN).values(position=kb.c.position + bindparam("count")).returning(kb.c.position)
_POSITION = select(kb.c.position).where(_OWN)
_EMBEDDERS = select(kb.c.embedder, kb.c.next_embedder).where(_OWN)
_NAMED = select(kb.c.id).where(kb.c.tenant_id == bindparam("owner"), kb.c.name == bindparam("name"))


@dataclass(frozen=True)
class Base:
    id: int
    tenant_id: int
    name: str


def find(transaction: Transaction, tenant_id: int, name: str) -> Base | None:
    id = transaction.scalar(_NAMED, {"owner": tenant_id, "name": name})
    return None if id is None else Base(id, tenant_id, name)


def create(transaction: Transaction, tenant_id: int, name: str) -> Base:
    insert_new(transaction, kb, [{"tenant_id": tenant_id, "name": name}])
    base = find(transaction, tenant_id, name)
    assert base is not None
    return base


def listed(
    transaction: Transaction, tenant_id: int, only: Collection[str] | None, after: str, limit: int
) -> list[Base]:
    query = select(kb.c.id, kb.c.tenant_id, kb.c.name).where(kb.c.tenant_id == tenant_id, kb.c.name > after)
    query = query if only is None else query.where(kb.c.name.in_(only))
    return [Base(*row) for row in transaction.execute(query.order_by(kb.c.name).limit(limit))]


def lock(transaction: Transaction, kb_id: int) -> None:
    """Make this transaction the knowledge base's single writer. Take it before any other row."""
    if transaction.dialect.name == "postgresql":  # SQLite has one writer at a time
        transaction.execute(_LOCK, {"base": kb_id})


def take_positions(transaction: Transaction, kb_id: int, count: int) -> range:
    last = transaction.execute(_ADVANCE, {"base": kb_id, "count": count}).scalar_one()
    return range(last - count + 1, last + 1)


def position(transaction: Transaction, kb_id: int) -> int:
    """The last one handed out. It grows with every change to the view, and so dates a copy of that."""
    return int(transaction.execute(_POSITION, {"base": kb_id}).scalar_one())


def embedders(transaction: Transaction, kb_id: int) -> tuple[str | None, str | None]:
    """The one that made its vectors, and the one that a reindex is changing to."""
    used, coming = transaction.execute(_EMBEDDERS, {"base": kb_id}).one()
    return used, coming


def require_embedder(transaction: Transaction, kb_id: int, embedder: str) -> str | None:
    """Vectors of two embedders cannot be compared. Returns the one that made the stored vectors."""
    used, coming = embedders(transaction, kb_id)
    if used is not None and embedder not in (used, coming):
        raise UsageError(
            f"this knowledge base was embedded with {used}, not {embedder};"
            " set KNOWTREE_EMBEDDER back, or run `knowtree reindex`"
        )
    return used


def require_vectors(transaction: Transaction, kb_id: int, embedder: str) -> None:
    """For a search, whose query must be embedded as the stored text was."""
    if require_embedder(transaction, kb_id, embedder) not in (None, embedder):
        raise Unavailable("it is being reindexed, and can be searched once that is done")


def record_embedder(transaction: Transaction, kb_id: int, embedder: str) -> None:
    transaction.execute(update(kb).where(kb.c.id == kb_id).values(embedder=embedder))
