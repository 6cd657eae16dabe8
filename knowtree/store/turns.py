"""Fair shares: whose job a free worker takes next."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Select, exists, func, or_, select

from knowtree.shared.reports import Stage
from knowtree.store import jobs, tenants
from knowtree.store.database import Now, Transaction, upsert
from knowtree.store.jobs import DUE, RUNNING, UNSUSPECTED, WAITING, Job
from knowtree.store.tables import job, tenant, turn


def claim(
    transaction: Transaction, stage: Stage, lease_seconds: float, *, spends: bool, suspects: bool = True
) -> Job | None:
    """Lease the oldest job of the least-served tenant that is under its caps.

    `spends` says that the stage uses tokens, and `suspects` that a job may be one that keeps killing workers.
    """
    which = _claimable(stage, suspects)
    chosen = transaction.execute(_least_served(stage, which, spends)).first()
    if chosen is None:
        return None
    # The turn's row stays locked until commit, so two workers cannot both take a tenant's last slot.
    taken = upsert(transaction, turn).values(tenant_id=chosen.id, stage=stage, taken_at=Now())
    transaction.execute(
        taken.on_conflict_do_update(index_elements=turn.primary_key, set_={"taken_at": Now()})
    )
    if chosen.concurrency is not None:
        which.append(_running(stage, chosen.id) < chosen.concurrency)
    return jobs.lease_oldest(transaction, lease_seconds, job.c.tenant_id == chosen.id, *which)


def is_open(transaction: Transaction, stage: Stage, *, spends: bool) -> bool:
    """Whether a claim would find a job."""
    return transaction.execute(_least_served(stage, _claimable(stage, True), spends)).first() is not None


def _claimable(stage: Stage, suspects: bool) -> list[ColumnElement[bool]]:
    which = [job.c.stage == stage, *([] if suspects else [UNSUSPECTED])]
    if stage is Stage.MERGE:  # a second writer would only wait for the first one's lock
        other = job.alias()
        which.append(
            ~exists().where(other.c.kb_id == job.c.kb_id, other.c.stage == stage, other.c.state == RUNNING)
        )
    return which


def _least_served(stage: Stage, which: Sequence[ColumnElement[bool]], spends: bool) -> Select[int, int]:
    """The tenant with the fewest jobs running, and of those the one that has waited longest for a turn."""
    # Hop through the index from one tenant to the next, so that the cost does not grow with the backlog.
    first = select(func.min(job.c.tenant_id).label("id")).where(job.c.stage == stage, job.c.state == WAITING)
    waiting = first.cte(recursive=True)
    following = first.where(job.c.tenant_id > waiting.c.id).scalar_subquery()
    waiting = waiting.union_all(select(following).where(waiting.c.id.is_not(None)))

    running = _running(stage, tenant.c.id)
    oldest = select(job.c.id).where(job.c.tenant_id == tenant.c.id, DUE, *which).order_by(job.c.id).limit(1)
    last_turn = select(turn.c.taken_at).where(turn.c.tenant_id == tenant.c.id, turn.c.stage == stage)
    return (
        select(tenant.c.id, tenant.c.concurrency)
        .join(waiting, waiting.c.id == tenant.c.id)
        .where(
            or_(tenant.c.concurrency.is_(None), running < tenant.c.concurrency),
            oldest.scalar_subquery().is_not(None),
            *([tenants.has_tokens()] if spends else []),
        )
        .order_by(running, func.coalesce(last_turn.scalar_subquery(), 0))
        .limit(1)
    )


def _running(stage: Stage, tenant_id: int | ColumnElement[int]) -> ColumnElement[int]:
    busy = job.alias()
    query = select(func.count()).where(
        busy.c.stage == stage, busy.c.state == RUNNING, busy.c.tenant_id == tenant_id
    )
    return query.scalar_subquery()
