"""The job table: the durable record of all work that is not finished."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any
from uuid import uuid4

from sqlalchemy import (
    ColumnElement,
    Executable,
    Row,
    Select,
    bindparam,
    delete,
    func,
    insert,
    or_,
    select,
    true,
    update,
)

from knowtree.shared.reports import Stage
from knowtree.store.database import Now, Transaction, among
from knowtree.store.tables import document, job, kb, tenant, version

WAITING, RUNNING, FAILED = "waiting", "running", "failed"
MAX_ATTEMPTS = 5
EXPRESS_JOBS = 32  # a tenant with no more than these to do may use the express lane
DIED = "its worker died, or ran out of time"
Payload = Mapping[str, Any]

# Adding 0 keeps the planner from the index of times, by which it would read a whole backlog for each job.
DUE = (job.c.state == WAITING) & (job.c.due_at + 0 <= Now())
EXPRESS = job.c.express == true()
# One death is likely the machine's doing. After more, the job itself may be what kills its workers.
UNSUSPECTED = or_(job.c.attempts < 2, job.c.error.is_distinct_from(DIED))

_INSERT = insert(job).values(created_at=Now())
_OWNER = select(kb.c.tenant_id).where(kb.c.id == bindparam("base")).scalar_subquery()
_LOAD = select(job.c.id).where(
    among(job.c.stage, Stage), among(job.c.state, [WAITING, RUNNING]), job.c.tenant_id == _OWNER
)
_OWNER_AND_LOAD = select(_OWNER, func.count()).select_from(_LOAD.limit(EXPRESS_JOBS).subquery())
_DOCUMENT = select(document.c.key).join(version).where(version.c.id == bindparam("version"))
_SURROUNDINGS = select(_DOCUMENT.scalar_subquery(), tenant.c.erasures).where(
    tenant.c.id == bindparam("owner")
)
_FINISH = delete(job).where(job.c.id == bindparam("job"), job.c.lease == bindparam("name"))
_FIELDS = job.c["id", "tenant_id", "kb_id", "version_id", "stage", "payload", "attempts", "lease", "error"]


@dataclass(frozen=True)
class Job:
    id: int
    tenant_id: int
    kb_id: int
    version_id: int | None
    stage: Stage
    payload: Payload
    attempts: int
    """Counting this one."""
    lease: str
    error: str | None
    """What ended the attempt before."""
    document: str | None
    """Its public id, for the log."""
    erasures: int
    """Its tenant's count when it was claimed."""

    @property
    def suspected(self) -> bool:
        return self.attempts > 2 and self.error == DIED


def add(
    transaction: Transaction,
    kb_id: int,
    version_id: int | None,
    stage: Stage,
    payloads: Iterable[Payload] = ({},),
) -> None:
    common = {"kb_id": kb_id, "version_id": version_id, "stage": stage, "state": WAITING, "due_at": 0}
    if rows := [{**common, "payload": payload} for payload in payloads]:
        owner, queued = transaction.execute(_OWNER_AND_LOAD, {"base": kb_id}).one()
        lane = {"tenant_id": owner, "express": queued + len(rows) <= EXPRESS_JOBS}
        transaction.execute(_INSERT, [row | lane for row in rows])


def claim(transaction: Transaction, kb_id: int, stage: Stage, lease_seconds: float) -> Job | None:
    """Lease a knowledge base's oldest job that is due. `turns.claim` chooses among all tenants'."""
    return lease(transaction, _LEASE_IN_A_BASE, lease_seconds, base=kb_id, queue=stage)


def leasing(oldest: Select[int]) -> Executable:
    """A statement for `lease`, which takes the first of these jobs that no other worker is taking."""
    free = oldest.limit(1).correlate(None).with_for_update(skip_locked=True)
    return (
        update(job)
        .where(job.c.id == free.scalar_subquery())
        .values(
            state=RUNNING,
            lease=bindparam("name"),
            due_at=Now() + bindparam("seconds"),
            attempts=job.c.attempts + 1,
        )
        .returning(*_FIELDS)
    )


def lease(transaction: Transaction, statement: Executable, seconds: float, **values: object) -> Job | None:
    row = transaction.execute(statement, {"name": uuid4().hex, "seconds": seconds, **values}).first()
    return _job(transaction, row) if row else None


_LEASE_IN_A_BASE = leasing(
    select(job.c.id)
    .where(DUE, job.c.kb_id == bindparam("base"), job.c.stage == bindparam("queue"))
    .order_by(job.c.id)
)


def finish(transaction: Transaction, claimed: Job) -> bool:
    """False if the attempt is no longer the job's own, in which case its result must be thrown away."""
    return transaction.execute(_FINISH, {"job": claimed.id, "name": claimed.lease}).rowcount == 1


def is_held(transaction: Transaction, claimed: Job) -> bool:
    return transaction.scalar(select(job.c.id).where(_held(claimed))) is not None


def postpone(
    transaction: Transaction, claimed: Job, error: str | None, seconds: float, *, counts: bool
) -> bool:
    values = {"error": error, "due_at": Now() + seconds, "attempts": claimed.attempts - (not counts)}
    statement = update(job).where(_held(claimed)).values(state=WAITING, lease=None, **values)
    return transaction.execute(statement).rowcount == 1


def fail(transaction: Transaction, claimed: Job, error: str) -> bool:
    statement = update(job).where(_held(claimed)).values(state=FAILED, error=error, lease=None)
    return transaction.execute(statement).rowcount == 1


def renew(transaction: Transaction, leases: Collection[str], lease_seconds: float) -> None:
    # A locked job is storing its result, which may take long; waiting for it would let the others lapse.
    held = select(job.c.id).where(job.c.state == RUNNING, job.c.lease.in_(leases)).correlate(None)
    statement = update(job).where(job.c.id.in_(held.with_for_update(skip_locked=True)))
    transaction.execute(statement.values(due_at=Now() + lease_seconds))


def lapsed(transaction: Transaction, kb_id: int | None) -> list[Job]:
    """The jobs whose workers have died, in one knowledge base or in all."""
    query = select(*_FIELDS).where(job.c.state == RUNNING, job.c.due_at < Now())
    query = query if kb_id is None else query.where(job.c.kb_id == kb_id)
    return [
        _job(transaction, row) for row in transaction.execute(query.with_for_update(skip_locked=True)).all()
    ]


def retry(transaction: Transaction, kb_id: int, version_ids: Collection[int] | None = None) -> None:
    """Give every job, or those of some versions, its attempts back, and start the failed ones again."""
    chosen = [job.c.kb_id == kb_id] if version_ids is None else [job.c.version_id.in_(version_ids)]
    transaction.execute(update(job).where(*chosen).values(attempts=0))
    transaction.execute(
        update(job).where(*chosen, job.c.state != RUNNING).values(state=WAITING, due_at=0, error=None)
    )


def halt(transaction: Transaction, version_id: int) -> None:
    """Fail those of a version's jobs that would ask a model."""
    statement = update(job).where(
        job.c.version_id == version_id, job.c.stage.in_([Stage.EXTRACT, Stage.JUDGE]), job.c.state != FAILED
    )
    transaction.execute(statement.values(state=FAILED, error="it was cancelled", lease=None))


def abandon(transaction: Transaction, version_id: int) -> None:
    """Drop a version's own work. Work on its nodes goes on without it, as other documents may share them."""
    own = job.c.stage.in_([Stage.PARSE, Stage.EXTRACT, Stage.EMBED, Stage.MERGE])
    transaction.execute(delete(job).where(job.c.version_id == version_id, own))
    orphaned = {"version_id": None, "state": WAITING, "lease": None, "due_at": 0, "attempts": 0}
    transaction.execute(update(job).where(job.c.version_id == version_id).values(orphaned))


def exists(transaction: Transaction, kb_id: int, version_id: int | None, *states: str) -> bool:
    found = transaction.scalar(_any(version_id is None, states), {"base": kb_id, "version": version_id})
    return found is not None


@cache
def _any(upkeep: bool, states: tuple[str, ...]) -> Select[int]:
    of_upkeep = job.c.version_id.is_(None) & (job.c.kb_id == bindparam("base"))
    whose = of_upkeep if upkeep else job.c.version_id == bindparam("version")
    return select(job.c.id).where(whose, among(job.c.state, states)).limit(1)


def _job(transaction: Transaction, row: Row[*tuple[Any, ...]]) -> Job:
    key, erasures = transaction.execute(
        _SURROUNDINGS, {"version": row.version_id, "owner": row.tenant_id}
    ).one()
    return Job(**{**row._asdict(), "stage": Stage(row.stage), "document": key, "erasures": erasures})


def _held(claimed: Job) -> ColumnElement[bool]:
    return (job.c.id == claimed.id) & (job.c.lease == claimed.lease)
