"""What an operator asks of the whole store."""

import time
from collections import Counter, defaultdict

from sqlalchemy import func, select, text

from knowtree.shared.operations import Revision
from knowtree.shared.reports import Outcome, Stage
from knowtree.store import turns
from knowtree.store.database import Transaction
from knowtree.store.jobs import RUNNING
from knowtree.store.tables import call, job, turn
from knowtree.store.turns import Scope

ROLE = "knowtree_monitor"


def let_monitor_read(transaction: Transaction) -> bool:
    """False unless this is PostgreSQL, and an operator has made the role."""
    known = text("SELECT 1 FROM pg_roles WHERE rolname = :role")
    if transaction.dialect.name != "postgresql" or not transaction.scalar(known, {"role": ROLE}):
        return False
    transaction.execute(text(f"GRANT SELECT ON demand, usage TO {ROLE}"))
    return True


def connections(transaction: Transaction) -> tuple[int, int]:
    """Of a PostgreSQL server: those in use, and the most that it takes."""
    query = "SELECT sum(numbackends)::int, current_setting('max_connections')::int FROM pg_stat_database"
    used, most = transaction.execute(text(query)).one()
    return used, most


def is_unserved(transaction: Transaction, stage: Stage, scope: Scope, seconds: float) -> bool:
    """Whether a job that a worker could take has waited so long, with no worker at that queue meanwhile."""
    since = time.time() - seconds
    old = select(job.c.id).where(job.c.stage == stage, job.c.created_at < since, job.c.due_at < since)
    busy = select(job.c.id).where(job.c.stage == stage, job.c.state == RUNNING, job.c.due_at > since)
    served = select(turn.c.stage).where(turn.c.stage == stage, turn.c.taken_at > since)
    has_old, is_busy, was_served = transaction.execute(
        select(old.exists(), busy.exists(), served.exists())
    ).one()
    return has_old and not (is_busy or was_served) and turns.is_open(transaction, stage, scope)


def revisions(transaction: Transaction, hours: float) -> list[Revision]:
    """How every model's replies have turned out lately, for all tenants."""
    groups = (call.c.stage, call.c.model, call.c.outcome)
    query = select(*groups, func.count()).where(call.c.created_at > time.time() - 3600 * hours)
    found: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for stage, model, outcome, count in transaction.execute(query.group_by(*groups)):
        found[stage, model][outcome] = count
    faults = (Outcome.INVALID, Outcome.TRUNCATED, Outcome.UNSUPPORTED)
    return [
        Revision(stage, model, counts.total(), *(counts[fault] / counts.total() for fault in faults))
        for (stage, model), counts in sorted(found.items())
    ]
