"""Fair shares: whose job a free worker takes next.

Building these statements costs more than running them, so each is built once.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, Executable, Select, bindparam, exists, func, or_, select

from knowtree.shared.reports import Spender, Stage
from knowtree.store import jobs, tenants
from knowtree.store.database import Now, Transaction, upsert
from knowtree.store.jobs import DUE, EXPRESS, RUNNING, UNSUSPECTED, WAITING, Job
from knowtree.store.tables import job, tenant, turn


@dataclass(frozen=True)
class Scope:
    """Which of a stage's jobs a worker can take."""

    spends: bool = False
    """The stage uses tokens, and so passes over the tenants that have none left."""
    suspects: bool = True
    """Also a job that keeps killing its workers."""
    express: bool = False
    """Only the jobs of tenants that had little else waiting."""


def claim(transaction: Transaction, stage: Stage, lease_seconds: float, scope: Scope) -> Job | None:
    """Lease the oldest job of the least-served tenant that is under its caps."""
    chosen = transaction.execute(_least_served(stage, scope)).first()
    if chosen is None:
        return None
    # The turn's row stays locked until commit, so two workers cannot both take a tenant's last slot.
    take(transaction, chosen.id, stage)
    statement = _lease(stage, chosen.concurrency is not None, scope)
    return jobs.lease(transaction, statement, lease_seconds, owner=chosen.id, cap=chosen.concurrency)


def take(transaction: Transaction, tenant_id: int, stage: Spender) -> None:
    transaction.execute(_take_turn(transaction.dialect.name), {"tenant_id": tenant_id, "stage": stage})


def is_open(transaction: Transaction, stage: Stage, scope: Scope) -> bool:
    """Whether a claim would find a job."""
    return transaction.execute(_least_served(stage, scope)).first() is not None


@cache
def _least_served(stage: Stage, scope: Scope) -> Executable:
    """The tenant with the fewest jobs running, and of those the one that has waited longest for a turn."""
    # Hop through the index from one tenant to the next, so that the cost does not grow with the backlog.
    first = select(func.min(job.c.tenant_id).label("id")).where(job.c.stage == stage, job.c.state == WAITING)
    waiting = first.cte(recursive=True)
    following = first.where(job.c.tenant_id > waiting.c.id).scalar_subquery()
    waiting = waiting.union_all(select(following).where(waiting.c.id.is_not(None)))

    running = _running(stage, tenant.c.id)
    last_turn = select(turn.c.taken_at).where(turn.c.tenant_id == tenant.c.id, turn.c.stage == stage)
    return (
        select(tenant.c.id, tenant.c.concurrency)
        .join(waiting, waiting.c.id == tenant.c.id)
        .where(
            or_(tenant.c.concurrency.is_(None), running < tenant.c.concurrency),
            _claimable(stage, scope, tenant.c.id).limit(1).scalar_subquery().is_not(None),
            *([tenants.HAS_TOKENS] if scope.spends else []),
        )
        .order_by(running, func.coalesce(last_turn.scalar_subquery(), 0))
        .limit(1)
    )


@cache
def _take_turn(dialect: str) -> Any:
    statement = upsert(dialect, turn).values(taken_at=Now())
    return statement.on_conflict_do_update(index_elements=turn.primary_key, set_={"taken_at": Now()})


@cache
def _lease(stage: Stage, capped: bool, scope: Scope) -> Executable:
    room = [_running(stage, bindparam("owner")) < bindparam("cap")] if capped else []
    return jobs.leasing(_claimable(stage, scope, bindparam("owner")).where(*room))


def _claimable(stage: Stage, scope: Scope, tenant_id: ColumnElement[int]) -> Select[int]:
    """A tenant's jobs, the oldest first."""
    # As a range, or the planner would walk through every tenant's jobs in the order of their ids.
    which = [job.c.stage == stage, DUE, job.c.tenant_id.between(tenant_id, tenant_id)]
    if not scope.suspects:
        which.append(UNSUSPECTED)
    if scope.express:
        which.append(EXPRESS)
    if stage is Stage.MERGE:  # a second writer would only wait for the first one's lock
        other = job.alias()
        which.append(
            ~exists().where(other.c.kb_id == job.c.kb_id, other.c.stage == stage, other.c.state == RUNNING)
        )
    return select(job.c.id).where(*which).order_by(job.c.tenant_id, job.c.id)


def _running(stage: Stage, tenant_id: ColumnElement[int]) -> ColumnElement[int]:
    busy = job.alias()
    query = select(func.count()).where(
        busy.c.stage == stage, busy.c.state == RUNNING, busy.c.tenant_id == tenant_id
    )
    return query.scalar_subquery()
