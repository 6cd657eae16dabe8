"""The job table: the durable record of all work that is not finished."""

import time
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from sqlalchemy import ColumnElement, case, delete, func, insert, select, update

from knowtree.shared.reports import Stage
from knowtree.store.database import Transaction
from knowtree.store.tables import job

WAITING, RUNNING, FAILED = "waiting", "running", "failed"
MAX_ATTEMPTS = 5
Payload = Mapping[str, Any]


@dataclass(frozen=True)
class Job:
    id: int
    kb_id: int
    version_id: int | None
    stage: Stage
    payload: Payload
    attempts: int
    """Counting this one."""
    lease: str


def add(
    transaction: Transaction,
    kb_id: int,
    version_id: int | None,
    stage: Stage,
    payloads: Iterable[Payload] = ({},),
) -> None:
    common = {"kb_id": kb_id, "version_id": version_id, "stage": stage, "state": WAITING, "due_at": 0}
    if rows := [{**common, "payload": payload} for payload in payloads]:
        transaction.execute(insert(job), rows)


def claim(transaction: Transaction, kb_id: int, stage: Stage, lease_seconds: float) -> Job | None:
    """Lease the stage's oldest job that is due."""
    now, lease = time.time(), uuid4().hex
    due = select(job.c.id).where(
        job.c.kb_id == kb_id, job.c.stage == stage, job.c.state == WAITING, job.c.due_at <= now
    )
    row = transaction.execute(
        update(job)
        .where(
            job.c.id == due.order_by(job.c.id).limit(1).with_for_update(skip_locked=True).scalar_subquery()
        )
        .values(state=RUNNING, lease=lease, due_at=now + lease_seconds, attempts=job.c.attempts + 1)
        .returning(job.c.id, job.c.version_id, job.c.payload, job.c.attempts)
    ).first()
    return Job(row.id, kb_id, row.version_id, stage, row.payload, row.attempts, lease) if row else None


def finish(transaction: Transaction, claimed: Job) -> bool:
    """False if the attempt is no longer the job's own, in which case its result must be thrown away."""
    return transaction.execute(delete(job).where(_held(claimed))).rowcount == 1


def postpone(
    transaction: Transaction, claimed: Job, error: str | None, seconds: float, *, counts: bool
) -> None:
    values = {
        "state": WAITING,
        "error": error,
        "due_at": time.time() + seconds,
        "attempts": claimed.attempts - (not counts),
    }
    transaction.execute(update(job).where(_held(claimed)).values(lease=None, **values))


def fail(transaction: Transaction, claimed: Job, error: str) -> bool:
    return (
        transaction.execute(
            update(job).where(_held(claimed)).values(state=FAILED, error=error, lease=None)
        ).rowcount
        == 1
    )


def renew(transaction: Transaction, leases: Collection[str], lease_seconds: float) -> None:
    held = update(job).where(job.c.state == RUNNING, job.c.lease.in_(leases))
    transaction.execute(held.values(due_at=time.time() + lease_seconds))


def expire(transaction: Transaction, kb_id: int) -> set[tuple[int | None, Stage]]:
    """Free the jobs of workers that died. Returns the version and stage of those that fail for good."""
    rows = transaction.execute(
        update(job)
        .where(job.c.state == RUNNING, job.c.due_at < time.time(), job.c.kb_id == kb_id)
        .values(
            state=case((job.c.attempts >= MAX_ATTEMPTS, FAILED), else_=WAITING),
            lease=None,
            error="its worker died",
        )
        .returning(job.c.version_id, job.c.stage, job.c.state)
    )
    return {(row.version_id, Stage(row.stage)) for row in rows if row.state == FAILED}


def retry(transaction: Transaction, kb_id: int, version_ids: Collection[int] | None = None) -> None:
    """Give every job, or those of some versions, its attempts back, and start the failed ones again."""
    chosen = [job.c.kb_id == kb_id] if version_ids is None else [job.c.version_id.in_(version_ids)]
    transaction.execute(update(job).where(*chosen).values(attempts=0))
    transaction.execute(
        update(job).where(*chosen, job.c.state != RUNNING).values(state=WAITING, due_at=0, error=None)
    )


def abandon(transaction: Transaction, version_id: int) -> None:
    """Drop a version's own work. Work on its nodes goes on without it, as other documents may share them."""
    own = job.c.stage.in_([Stage.PARSE, Stage.EXTRACT, Stage.EMBED, Stage.MERGE])
    transaction.execute(delete(job).where(job.c.version_id == version_id, own))
    orphaned = {"version_id": None, "state": WAITING, "lease": None, "due_at": 0, "attempts": 0}
    transaction.execute(update(job).where(job.c.version_id == version_id).values(orphaned))


def exists(transaction: Transaction, kb_id: int, version_id: int | None, *states: str) -> bool:
    query = select(job.c.id).where(job.c.version_id == version_id, job.c.state.in_(states))
    return (
        transaction.scalar((query.where(job.c.kb_id == kb_id) if version_id is None else query).limit(1))
        is not None
    )


def backlog(transaction: Transaction, kb_id: int) -> dict[Stage, int]:
    """Jobs waiting or running, by stage."""
    query = (
        select(job.c.stage, func.count())
        .where(job.c.kb_id == kb_id, job.c.state != FAILED)
        .group_by(job.c.stage)
    )
    return {Stage(stage): count for stage, count in transaction.execute(query)}


def due(transaction: Transaction, kb_id: int, stage: Stage, limit: int) -> int:
    """How many of a stage's jobs could start now, counted up to a limit."""
    query = select(job.c.id).where(
        job.c.kb_id == kb_id, job.c.stage == stage, job.c.state == WAITING, job.c.due_at <= time.time()
    )
    return len(transaction.execute(query.limit(limit)).all())


def _held(claimed: Job) -> ColumnElement[bool]:
    return (job.c.id == claimed.id) & (job.c.lease == claimed.lease)
