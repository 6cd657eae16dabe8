"""Tenants, their caps, and the tokens that they have spent this month."""

import secrets
from dataclasses import asdict
from datetime import UTC, datetime, timedelta

from sqlalchemy import ColumnElement, Text, bindparam, case, or_, select, update

from knowtree.shared.errors import NotFound, QuotaSpent, UsageError
from knowtree.shared.tenancy import Caps, Tenant
from knowtree.store.database import Transaction, insert_new, upsert
from knowtree.store.tables import tenant

LOCAL = "local"  # the owner of a laptop's data

_MONTH = bindparam("this_month", type_=Text, callable_=lambda: f"{_now():%Y-%m}")
_SPENT = case((tenant.c.month == _MONTH, tenant.c.tokens), else_=0)
HAS_TOKENS = or_(tenant.c.monthly_tokens.is_(None), tenant.c.monthly_tokens > _SPENT)
_OWN = tenant.c.id == bindparam("owner")
_SALT = select(tenant.c.salt).where(_OWN)
_SPEND = update(tenant).where(_OWN).values(tokens=_SPENT + bindparam("spent"), month=_MONTH)


def create(transaction: Transaction, name: str, caps: Caps) -> int:
    statement = upsert(transaction.dialect.name, tenant).values(
        name=name, salt=secrets.token_hex(32), **asdict(caps)
    )
    made: int | None = transaction.scalar(statement.on_conflict_do_nothing().returning(tenant.c.id))
    if made is None:
        raise UsageError(f"there is already a tenant called {name}")
    return made


def create_local(transaction: Transaction) -> int:
    insert_new(transaction, tenant, [{"name": LOCAL}])
    return resolve(transaction, LOCAL)


def find(transaction: Transaction, name: str) -> int | None:
    found: int | None = transaction.scalar(select(tenant.c.id).where(tenant.c.name == name))
    return found


def resolve(transaction: Transaction, name: str) -> int:
    if (found := find(transaction, name)) is None:
        raise NotFound(f"no tenant is called {name}; `knowtree tenant list` lists them")
    return found


def get(transaction: Transaction, tenant_id: int) -> Tenant:
    return listed(transaction, tenant.c.id == tenant_id)[0]


def listed(transaction: Transaction, *conditions: ColumnElement[bool]) -> list[Tenant]:
    caps = tenant.c["concurrency", "requests_per_minute", "monthly_tokens"]
    query = select(tenant.c.name, _SPENT, *caps).where(*conditions).order_by(tenant.c.name)
    return [Tenant(name, Caps(*caps), spent) for name, spent, *caps in transaction.execute(query)]


def set_caps(transaction: Transaction, tenant_id: int, caps: Caps) -> None:
    transaction.execute(update(tenant).where(tenant.c.id == tenant_id).values(asdict(caps)))


def salt(transaction: Transaction, tenant_id: int) -> str | None:
    found: str | None = transaction.scalar(_SALT, {"owner": tenant_id})
    return found


def spend(transaction: Transaction, tenant_id: int, tokens: int) -> None:
    transaction.execute(_SPEND, {"owner": tenant_id, "spent": tokens})


def require_tokens(transaction: Transaction, tenant_id: int) -> None:
    for spent in listed(transaction, tenant.c.id == tenant_id, ~HAS_TOKENS):
        now = _now()
        renewal = (now.replace(day=1) + timedelta(32)).replace(day=1, hour=0, minute=0, second=0)
        raise QuotaSpent(
            f"the monthly quota of {spent.caps.monthly_tokens:,} tokens is spent;"
            f" it starts afresh on {renewal:%Y-%m-%d}, or an operator can raise it",
            (renewal - now).total_seconds(),
        )


def _now() -> datetime:
    return datetime.now(UTC)
