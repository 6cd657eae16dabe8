"""Tenants and their knowledge bases."""

from dataclasses import dataclass

from sqlalchemy import select, update

from knowtree.shared.errors import UsageError
from knowtree.store.database import Transaction, insert_new
from knowtree.store.tables import kb, tenant

LOCAL_TENANT = "local"


@dataclass(frozen=True)
class Base:
    id: int
    tenant_id: int


def find(transaction: Transaction, tenant_name: str, name: str) -> Base | None:
    query = (
        select(kb.c.id, kb.c.tenant_id).join(tenant).where(tenant.c.name == tenant_name, kb.c.name == name)
    )
    row = transaction.execute(query).first()
    return Base(*row) if row else None


def create(transaction: Transaction, tenant_name: str, name: str) -> Base:
    insert_new(transaction, tenant, [{"name": tenant_name}])
    tenant_id = transaction.scalar(select(tenant.c.id).where(tenant.c.name == tenant_name))
    insert_new(transaction, kb, [{"tenant_id": tenant_id, "name": name}])
    base = find(transaction, tenant_name, name)
    assert base is not None
    return base


def lock(transaction: Transaction, kb_id: int) -> None:
    """Make this transaction the knowledge base's single writer. Take it before any other row."""
    transaction.execute(select(kb.c.id).where(kb.c.id == kb_id).with_for_update(key_share=True))


def take_positions(transaction: Transaction, kb_id: int, count: int) -> range:
    statement = (
        update(kb).where(kb.c.id == kb_id).values(position=kb.c.position + count).returning(kb.c.position)
    )
    last = transaction.execute(statement).scalar_one()
    return range(last - count + 1, last + 1)


def require_embedder(transaction: Transaction, kb_id: int, embedder: str) -> None:
    """Vectors of two embedders cannot be compared."""
    used = transaction.scalar(select(kb.c.embedder).where(kb.c.id == kb_id))
    if used not in (None, embedder):
        raise UsageError(
            f"this knowledge base was embedded with {used}, not {embedder};"
            " set KNOWTREE_EMBEDDER back, or use another --kb"
        )


def record_embedder(transaction: Transaction, kb_id: int, embedder: str) -> None:
    require_embedder(transaction, kb_id, embedder)
    transaction.execute(update(kb).where(kb.c.id == kb_id, kb.c.embedder.is_(None)).values(embedder=embedder))
