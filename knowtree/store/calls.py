"""Every call to a chat model: its cost, its trace, and its place in the reply cache."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import bindparam, insert, select

from knowtree.shared.reports import Outcome, Spender
from knowtree.store import tenants
from knowtree.store.database import Transaction, among
from knowtree.store.tables import call, kb

USABLE = (Outcome.VALID, Outcome.REPAIRED)
_ADD = insert(call).returning(call.c.id)
_CACHED = (
    select(call.c.id, call.c.trace)
    .join(kb)
    .where(
        call.c.key == bindparam("key"), among(call.c.outcome, USABLE), kb.c.tenant_id == bindparam("owner")
    )
    .order_by(call.c.id.desc())
    .limit(1)
)


@dataclass(frozen=True)
class Trace:
    prompt: str
    reply: str


@dataclass(frozen=True)
class Call:
    kb_id: int
    version_id: int | None
    stage: Spender
    model: str
    key: str
    outcome: Outcome
    trace: str
    prompt_tokens: int
    output_tokens: int
    seconds: float
    cost: float
    nodes: Sequence[str] = ()


def add(transaction: Transaction, tenant_id: int, made: Call) -> int:
    tenants.spend(transaction, tenant_id, made.prompt_tokens + made.output_tokens)
    return int(transaction.execute(_ADD, {"created_at": time.time(), **vars(made)}).scalar_one())


def cached(transaction: Transaction, tenant_id: int, key: str) -> tuple[int, str] | None:
    """The id and the trace of the tenant's usable reply to this request. A bad one is never served."""
    row = transaction.execute(_CACHED, {"key": key, "owner": tenant_id}).first()
    return (row.id, row.trace) if row else None
