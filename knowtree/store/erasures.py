"""Keep the erasing of a tenant's unused blobs apart from the writing of new ones.

A blob is written before the row that names it, and in between it looks unused. So a writer notes the
tenant's count of erasures before it writes blobs, and commits only if `hold` then gives the same count.
"""

from sqlalchemy import Integer, bindparam, func, select, update

from knowtree.store.database import Transaction
from knowtree.store.tables import tenant

_ERASING = 0x6B65  # with a tenant's id, an advisory lock's name
_COUNT = select(tenant.c.erasures).where(tenant.c.id == bindparam("owner"))
_HOLD = select(func.pg_advisory_xact_lock_shared(_ERASING, bindparam("owner", type_=Integer)))


def count(transaction: Transaction, tenant_id: int) -> int:
    return int(transaction.execute(_COUNT, {"owner": tenant_id}).scalar_one())


def hold(transaction: Transaction, tenant_id: int) -> int:
    """The count, which stays as it is until the transaction ends."""
    if transaction.dialect.name == "postgresql":  # SQLite has one writer at a time
        transaction.execute(_HOLD, {"owner": tenant_id})
    return count(transaction, tenant_id)


def begin(transaction: Transaction, tenant_id: int, *, owes: bool) -> None:
    """Wait for the writers that hold the count, and raise it. It `owes` if blobs are left to be erased."""
    if transaction.dialect.name == "postgresql":
        transaction.execute(select(func.pg_advisory_xact_lock(_ERASING, tenant_id)))
    raised = tenant.c.erasures + 1
    values = {"erasures": raised} | ({"owed_erasure": raised} if owes else {})
    transaction.execute(update(tenant).where(tenant.c.id == tenant_id).values(values))


def owed(transaction: Transaction, tenant_id: int) -> int | None:
    found: int | None = transaction.scalar(select(tenant.c.owed_erasure).where(tenant.c.id == tenant_id))
    return found


def settle(transaction: Transaction, tenant_id: int, debt: int) -> None:
    """Unless another has come since."""
    statement = update(tenant).where(tenant.c.id == tenant_id, tenant.c.owed_erasure == debt)
    transaction.execute(statement.values(owed_erasure=None))
