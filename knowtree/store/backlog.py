"""How much work is left."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import bindparam, case, func, select

from knowtree.shared.reports import Stage
from knowtree.store import tenants
from knowtree.store.database import Now, Transaction
from knowtree.store.jobs import DUE, EXPRESS, FAILED, RUNNING, WAITING
from knowtree.store.tables import document, job, tenant

HELD = "held"  # waiting until its tenant has tokens again


@dataclass(frozen=True)
class Pile:
    """The whole fleet's jobs of one stage in one state."""

    stage: Stage
    state: str
    jobs: int
    oldest_seconds: float


def by_stage(transaction: Transaction, kb_id: int | None) -> dict[Stage, int]:
    """Jobs waiting or running, in one knowledge base or in all."""
    query = select(job.c.stage, func.count()).where(job.c.state != FAILED).group_by(job.c.stage)
    counts = dict(transaction.execute(query if kb_id is None else query.where(job.c.kb_id == kb_id)).all())
    return {stage: counts[stage] for stage in Stage if stage in counts}


def has_any(transaction: Transaction, kb_id: int) -> bool:
    query = select(job.c.id).where(job.c.kb_id == kb_id, job.c.state != FAILED)
    return transaction.scalar(query.limit(1)) is not None


def notes(transaction: Transaction, kb_id: int) -> dict[Stage, str]:
    """An error that a waiting job of each stage has met."""
    query = select(job.c.stage, func.max(job.c.error)).group_by(job.c.stage)
    query = query.where(job.c.kb_id == kb_id, job.c.state == WAITING, job.c.error.is_not(None))
    return {Stage(stage): error for stage, error in transaction.execute(query)}


def left(transaction: Transaction, kb_id: int, keys: Collection[str] | None) -> set[tuple[Stage, str]]:
    """The stages and states of the jobs that these documents, or all, and the upkeep still have."""
    query = select(job.c.stage, job.c.state).where(job.c.kb_id == kb_id, job.c.state != FAILED).distinct()
    if keys is not None:
        wanted = select(document.c.wanted_id).where(document.c.kb_id == kb_id, document.c.key.in_(keys))
        query = query.where(job.c.version_id.is_(None) | job.c.version_id.in_(wanted))
    return {(Stage(stage), state) for stage, state in transaction.execute(query)}


def due(transaction: Transaction, kb_id: int | None, stage: Stage, limit: int) -> int:
    """How many of a stage's jobs could start now, counted up to a limit."""
    return len(transaction.execute(_DUE[kb_id is None], {"base": kb_id, "stage": stage, "most": limit}).all())


_ALL_DUE = select(job.c.id).where(job.c.stage == bindparam("stage"), DUE).limit(bindparam("most"))
_DUE = {True: _ALL_DUE, False: _ALL_DUE.where(job.c.kb_id == bindparam("base"))}
# The orders make the planner take an index, even while it believes the table to be tiny.
_FIRST_DUE = {
    (stage, express): select(job.c.id).where(job.c.stage == stage, DUE, *which).order_by(*order).limit(1)
    for express, which, order in ((True, [EXPRESS], [job.c.id]), (False, [], [job.c.tenant_id, job.c.id]))
    for stage in Stage
}
_ALL_FIRST_DUE = select(*(query.scalar_subquery() for query in _FIRST_DUE.values()))


def lanes_due(transaction: Transaction) -> list[tuple[Stage, bool]]:
    """Each stage with a job that could start now, and before them, marked True, those with an express one."""
    return [
        lane for lane, id in zip(_FIRST_DUE, transaction.execute(_ALL_FIRST_DUE).one(), strict=True) if id
    ]


def piles(transaction: Transaction, spending: Collection[Stage]) -> list[Pile]:
    """Every stage in every state, empty ones too."""
    held = (job.c.state == WAITING) & job.c.stage.in_(spending) & ~tenants.HAS_TOKENS
    rows = select(job.c.stage, case((held, HELD), else_=job.c.state).label("state"), job.c.created_at)
    listed = rows.join(tenant).subquery()
    query = select(listed.c.stage, listed.c.state, func.count(), Now() - func.min(listed.c.created_at))
    found = {
        (stage, state): (count, age)
        for stage, state, count, age in transaction.execute(query.group_by(listed.c.stage, listed.c.state))
    }
    return [
        Pile(stage, state, *found.get((stage, state), (0, 0)))
        for stage in Stage
        for state in (WAITING, RUNNING, HELD, FAILED)
    ]
