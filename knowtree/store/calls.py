"""Every call to a chat model: its cost, its trace, and its place in the reply cache."""

import time
from dataclasses import asdict, dataclass
from enum import StrEnum

from sqlalchemy import func, insert, select

from knowtree.shared.reports import Stage, StageUsage, Usage
from knowtree.store.database import Transaction
from knowtree.store.tables import call, chunk, document, kb, version


class Outcome(StrEnum):
    VALID = "valid"
    REPAIRED = "repaired"
    INVALID = "invalid"
    TRUNCATED = "truncated"
    UNSUPPORTED = "unsupported"
    """Well-formed, but most of what it said failed its checks."""


_USABLE = (Outcome.VALID, Outcome.REPAIRED)


@dataclass(frozen=True)
class Trace:
    prompt: str
    reply: str


@dataclass(frozen=True)
class Call:
    kb_id: int
    version_id: int | None
    stage: Stage
    model: str
    key: str
    outcome: Outcome
    trace: str
    prompt_tokens: int
    output_tokens: int
    seconds: float


def add(transaction: Transaction, made: Call) -> int:
    statement = insert(call).values(created_at=time.time(), **asdict(made)).returning(call.c.id)
    return int(transaction.execute(statement).scalar_one())


def cached(transaction: Transaction, tenant_id: int, key: str) -> tuple[int, str] | None:
    """The id and the trace of the tenant's usable reply to this request. A bad one is never served."""
    query = (
        select(call.c.id, call.c.trace)
        .join(kb)
        .where(call.c.key == key, call.c.outcome.in_(_USABLE), kb.c.tenant_id == tenant_id)
    )
    row = transaction.execute(query.order_by(call.c.id.desc()).limit(1)).first()
    return (row.id, row.trace) if row else None


def usage(transaction: Transaction, kb_id: int) -> Usage:
    totals = (func.sum(call.c[name]) for name in ("prompt_tokens", "output_tokens", "seconds"))
    bad = func.count().filter(call.c.outcome.not_in(_USABLE))
    query = select(call.c.stage, call.c.model, func.count(), bad, *totals).where(call.c.kb_id == kb_id)
    rows = transaction.execute(
        query.group_by(call.c.stage, call.c.model).order_by(call.c.stage, call.c.model)
    )
    stages = tuple(StageUsage(Stage(row[0]), *row[1:]) for row in rows)
    own = document.c.kb_id == kb_id
    extracted = (
        select(func.count())
        .select_from(chunk.join(version).join(document))
        .where(own, chunk.c.extraction.is_not(None), ~chunk.c.reused)
    )
    return Usage(
        source_tokens=transaction.scalar(select(func.sum(version.c.source_tokens)).join(document).where(own))
        or 0,
        chunks_extracted=transaction.execute(extracted).scalar_one(),
        model_calls=sum(stage.model_calls for stage in stages),
        prompt_tokens=sum(stage.prompt_tokens for stage in stages),
        output_tokens=sum(stage.output_tokens for stage in stages),
        stages=stages,
    )
