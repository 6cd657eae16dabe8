"""Fair shares: whose job a free worker takes next."""

import random
from dataclasses import dataclass
from functools import cache
from typing import Any

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Double,
    Executable,
    Row,
    Select,
    bindparam,
    cast,
    exists,
    func,
    or_,
    select,
    union_all,
)

from knowtree.shared.reports import Spender, Stage
from knowtree.store import jobs, tenants
from knowtree.store.database import Now, Transaction, upsert
from knowtree.store.jobs import DUE, EXPRESS, RUNNING, UNSUSPECTED, WAITING, Job
from knowtree.store.tables import job, tenant, turn

COMPARED = 32  # tenants, at most, for one claim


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
    chosen = _choose(transaction, stage, scope)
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
    return _choose(transaction, stage, scope) is not None


def _choose(transaction: Transaction, stage: Stage, scope: Scope) -> Row[int, int | None] | None:
    return transaction.execute(_least_served(stage, scope), {"share": random.random()}).first()


@cache
def _least_served(stage: Stage, scope: Scope) -> Select[int, int | None]:
    """The tenant with the fewest jobs running, and of those the one that has waited longest for a turn.

    Of a crowd, only the first `COMPARED` from a random one on are looked at. Comparing 10,000 would take
    a tenth of a second for each claim, just when the most claims are needed.
    """
    last = select(func.max(tenant.c.id)).correlate(None).scalar_subquery()
    start = cast(last * bindparam("share", type_=Double), BigInteger)
    waiting = union_all(
        _waiting(stage, job.c.tenant_id > start), _waiting(stage, job.c.tenant_id <= start)
    ).subquery()
    running = _running(stage, tenant.c.id)
    is_served = select(tenant.c.id).where(
        tenant.c.id == waiting.c.id,
        or_(tenant.c.concurrency.is_(None), running < tenant.c.concurrency),
        _claimable(stage, scope, tenant.c.id).limit(1).scalar_subquery().is_not(None),
        *([tenants.HAS_TOKENS] if scope.spends else []),
    )
    compared = select(waiting.c.id).where(is_served.scalar_subquery().is_not(None)).limit(COMPARED).subquery()
    last_turn = select(turn.c.taken_at).where(turn.c.tenant_id == tenant.c.id, turn.c.stage == stage)
    return (
        select(tenant.c.id, tenant.c.concurrency)
        .join(compared, compared.c.id == tenant.c.id)
        .order_by(running, func.coalesce(last_turn.scalar_subquery(), 0))
        .limit(1)
    )


def _waiting(stage: Stage, which: ColumnElement[bool]) -> Select[int]:
    """Hop through the index from one tenant to the next, so that the cost does not grow with the backlog."""
    first = select(func.min(job.c.tenant_id).label("id")).where(
        job.c.stage == stage, job.c.state == WAITING, which
    )
    hops = first.cte(recursive=True)
    following = first.where(job.c.tenant_id > hops.c.id).scalar_subquery()
    return select(hops.union_all(select(following).where(hops.c.id.is_not(None))).c.id)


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
