"""Every call to a chat model: its cost, its trace, and its place in the reply cache."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from sqlalchemy import insert, select

from knowtree.shared.reports import Outcome, Spender
from knowtree.store import tenants
from knowtree.store.database import Transaction
from knowtree.store.tables import call, kb

USABLE = (Outcome.VALID, Outcome.REPAIRED)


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
    statement = insert(call).values(created_at=time.time(), **asdict(made)).returning(call.c.id)
    return int(transaction.execute(statement).scalar_one())


def cached(transaction: Transaction, tenant_id: int, key: str) -> tuple[int, str] | None:
    """The id and the trace of the tenant's usable reply to this request. A bad one is never served."""
    query = (
        select(call.c.id, call.c.trace)
        .join(kb)
        .where(call.c.key == key, call.c.outcome.in_(USABLE), kb.c.tenant_id == tenant_id)
    )
    row = transaction.execute(query.order_by(call.c.id.desc()).limit(1)).first()
    return (row.id, row.trace) if row else None
