"""API keys. A secret is 256 random bits, so its plain SHA-256 gives nothing away."""

import secrets
import time
from collections.abc import Sequence
from datetime import UTC, datetime

from sqlalchemy import ColumnElement, func, insert, select, update

from knowtree.shared.errors import BadKey, NotFound
from knowtree.shared.tenancy import Grant, Key, KeyRole, NewKey
from knowtree.shared.text import digest
from knowtree.store.database import Transaction
from knowtree.store.tables import api_key, tenant

OWNER = "owner"  # a laptop's, who needs no key
_ASKER = func.coalesce(api_key.c.asker, api_key.c.key)


def create(
    transaction: Transaction,
    tenant_id: int,
    role: KeyRole,
    kbs: Sequence[str] | None,
    label: str,
    user: str | None = None,
) -> NewKey:
    """`user` is the id of another key of the same user, or `OWNER`."""
    asker = None if user is None else _asker(transaction, tenant_id, user)
    id = secrets.token_hex(8)
    secret = f"kt_{id}_{secrets.token_hex(32)}"
    values = {"key": id, "digest": digest(secret), "role": role, "kbs": kbs, "label": label, "asker": asker}
    transaction.execute(insert(api_key).values(tenant_id=tenant_id, created_at=time.time(), **values))
    return NewKey(**vars(_get(transaction, tenant_id, id)), api_key=secret)


def grant(transaction: Transaction, secret: str) -> Grant:
    query = select(api_key, _ASKER.label("user"), tenant.c.requests_per_minute).join(tenant)
    row = transaction.execute(query.where(api_key.c.digest == digest(secret), ~api_key.c.revoked)).first()
    if row is None:
        raise BadKey("the API key is unknown or has been revoked")
    return Grant(row.tenant_id, KeyRole(row.role), _names(row.kbs), row.requests_per_minute, row.user)


def revoke(transaction: Transaction, tenant_id: int, id: str) -> Key:
    statement = update(api_key).where(api_key.c.tenant_id == tenant_id, api_key.c.key == id)
    transaction.execute(statement.values(revoked=True))
    return _get(transaction, tenant_id, id)


def listed(transaction: Transaction, tenant_id: int, after: str = "", limit: int | None = None) -> list[Key]:
    return _keys(transaction, tenant_id, api_key.c.key > after, limit)


def exist(transaction: Transaction) -> bool:
    """Whether any tenant has ever had one."""
    return transaction.scalar(select(api_key.c.id).limit(1)) is not None


def _asker(transaction: Transaction, tenant_id: int, user: str) -> str:
    if user == OWNER:
        return ""
    known = _get(transaction, tenant_id, user)
    return str(transaction.scalar(select(_ASKER).where(api_key.c.key == known.id)))


def _get(transaction: Transaction, tenant_id: int, id: str) -> Key:
    for key in _keys(transaction, tenant_id, api_key.c.key == id, 1):
        return key
    raise NotFound(f"no key has the id {id}")


def _keys(
    transaction: Transaction, tenant_id: int, which: ColumnElement[bool], limit: int | None
) -> list[Key]:
    query = select(api_key).where(api_key.c.tenant_id == tenant_id, which).order_by(api_key.c.key)
    return [
        Key(
            row.key, row.label, KeyRole(row.role), _names(row.kbs),
            datetime.fromtimestamp(int(row.created_at), UTC), row.revoked,
        )
        for row in transaction.execute(query.limit(limit))
    ]  # fmt: skip


def _names(kbs: Sequence[str] | None) -> tuple[str, ...] | None:
    return None if kbs is None else tuple(kbs)
