"""Tokens and cost, by tenant, knowledge base, document and stage."""

from collections import defaultdict
from datetime import UTC, datetime, time, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Select, func, select

from knowtree.shared.reports import ANSWER, DayUsage, DocumentUsage, Stage, StageUsage, Usage
from knowtree.store.calls import USABLE
from knowtree.store.database import Transaction
from knowtree.store.tables import call, chunk, document, kb, version

DAY = 24 * 3600


def of_base(transaction: Transaction, kb_id: int) -> Usage:
    return _usage(transaction, kb.c.id == kb_id)


def of_tenant(transaction: Transaction, tenant_id: int) -> Usage:
    return _usage(transaction, kb.c.tenant_id == tenant_id)


def of_documents(transaction: Transaction, kb_id: int, after: str, limit: int) -> list[DocumentUsage]:
    """In the order of their ids."""
    read = select(func.sum(version.c.source_tokens)).where(version.c.document_id == document.c.id)
    query = (
        select(document.c.id, document.c.key, document.c.name, read.scalar_subquery())
        .order_by(document.c.key)
        .limit(limit)
    )
    documents = transaction.execute(query.where(document.c.kb_id == kb_id, document.c.key > after)).all()
    totals = _totals(version.c.document_id).select_from(call.join(version))
    stages: dict[int, list[StageUsage]] = defaultdict(list)
    for id, stage, *rest in transaction.execute(
        totals.where(version.c.document_id.in_(row.id for row in documents))
    ):
        stages[id].append(_stage(stage, *rest))
    return [
        DocumentUsage(key, name, tuple(stages[id]), sum(stage.cost for stage in stages[id]), tokens or 0)
        for id, key, name, tokens in documents
    ]


def by_day(transaction: Transaction, kb_id: int, days: int, offset: timedelta) -> list[DayUsage]:
    """Up to today, in a time zone that is `offset` ahead of UTC. Idle days are listed too."""
    first = (datetime.now(UTC) + offset).date() - timedelta(days - 1)
    start = (datetime.combine(first, time(), UTC) - offset).timestamp()
    called, added = (func.floor((table.c.created_at - start) / DAY).label("day") for table in (call, version))
    stages: dict[int, list[StageUsage]] = defaultdict(list)
    totals = _totals(called).where(call.c.kb_id == kb_id, call.c.created_at >= start)
    for day, stage, *rest in transaction.execute(totals):
        stages[int(day)].append(_stage(stage, *rest))
    read = (
        select(added, func.sum(version.c.source_tokens)).select_from(version.join(document)).group_by(added)
    )
    tokens = dict(
        transaction.execute(read.where(document.c.kb_id == kb_id, version.c.created_at >= start)).all()
    )
    return [DayUsage(first + timedelta(n), tokens.get(n, 0), tuple(stages[n])) for n in range(days)]


def _stage(stage: str, *totals: Any) -> StageUsage:
    return StageUsage(ANSWER if stage == ANSWER else Stage(stage), *totals)


def _usage(transaction: Transaction, which: ColumnElement[bool]) -> Usage:
    rows = transaction.execute(_totals().select_from(call.join(kb)).where(which))
    stages = tuple(_stage(*row) for row in rows)
    versions = version.join(document).join(kb)
    source = select(func.coalesce(func.sum(version.c.source_tokens), 0)).select_from(versions)
    extracted = select(func.count()).select_from(versions.join(chunk)).where(chunk.c.extraction.is_not(None))
    return Usage(
        source_tokens=transaction.execute(source.where(which)).scalar_one(),
        chunks_extracted=transaction.execute(extracted.where(which, ~chunk.c.reused)).scalar_one(),
        model_calls=sum(stage.model_calls for stage in stages),
        prompt_tokens=sum(stage.prompt_tokens for stage in stages),
        output_tokens=sum(stage.output_tokens for stage in stages),
        stages=stages,
        cost=sum(stage.cost for stage in stages),
    )


def _totals(*first: ColumnElement[Any]) -> Select[*tuple[Any, ...]]:
    """Rows of `first`, and then the fields of a `StageUsage`."""
    groups = (*first, call.c.stage, call.c.model)
    sums = (func.sum(column) for column in call.c["prompt_tokens", "output_tokens", "seconds", "cost"])
    bad = func.count().filter(call.c.outcome.not_in(USABLE))
    return select(*groups, func.count(), bad, *sums).group_by(*groups).order_by(*groups)
