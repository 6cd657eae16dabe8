"""Run one job. Every runner goes through here, so a crash or a repeat at any point is harmless."""

import logging
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from knowtree.shared import metrics
from knowtree.shared.errors import (
    BadDocument,
    KnowtreeError,
    ModelBusy,
    ModelError,
    ModelTimeout,
    ModelUnavailable,
    Unavailable,
    UsageError,
)
from knowtree.shared.reports import Stage
from knowtree.shared.text import clean, shorten, unwrap
from knowtree.store import bases, jobs, turns
from knowtree.store.database import Transaction
from knowtree.store.jobs import DIED, MAX_ATTEMPTS, Job
from knowtree.store.turns import Scope
from knowtree.workers.context import Commit, Context, Handler, NotYet
from knowtree.workers.embed import embed
from knowtree.workers.erase import sweep_up
from knowtree.workers.extract import extract
from knowtree.workers.judge import judge
from knowtree.workers.merge import count_end, fan_in, merge
from knowtree.workers.parse import parse
from knowtree.workers.refd import refd

HANDLERS: dict[Stage, Handler] = {
    Stage.PARSE: parse,
    Stage.EXTRACT: extract,
    Stage.EMBED: embed,
    Stage.REFD: refd,
    Stage.JUDGE: judge,
    Stage.MERGE: merge,
}
OUTAGE_DELAY = 2  # seconds before a fleet tries a job again after a service was down

Result = Literal["done", "dropped", "postponed", "failed", "died"]
"""An attempt is dropped if its job has been cancelled, or given to another worker."""

log = logging.getLogger(__name__)


def run_next(
    context: Context,
    stage: Stage,
    kb_id: int | None = None,
    on_claim: Callable[[Job], None] = lambda job: None,
    *,
    suspects: bool = True,
    express: bool = False,
) -> bool:
    """Claim a stage's next job, of one knowledge base or of any, do it, and say whether one was finished.

    Raises `Unavailable` or `UsageError` when no job like it can succeed; that uses up no attempt.
    """
    lease = context.settings.lease
    with context.database.write(redoable=True) as transaction:
        if kb_id is None:
            job = turns.claim(
                transaction, stage, lease, Scope(stage in context.chat_models(), suspects, express)
            )
        else:
            job = jobs.claim(transaction, kb_id, stage, lease)
    if job is None:
        return False
    on_claim(job)
    started = time.monotonic()
    try:
        result: Result = "done" if complete(context, job, HANDLERS[stage](context, job)) else "dropped"
    except (Unavailable, UsageError) as error:
        _record(job, "postponed", error)
        _wait_out(context, job, error)
        raise
    except NotYet as later:
        _record(job, result := "postponed" if release(context, job, None, later.seconds) else "dropped")
    except Exception as error:
        _record(job, result := set_back(context, job, error), error)
    else:
        seconds = time.monotonic() - started
        metrics.STAGE_SECONDS.labels(stage).observe(seconds)
        _record(job, result, seconds=seconds)
    if result == "dropped":
        sweep_up(context, job)
    return result == "done"


def complete(context: Context, job: Job, commit: Commit) -> bool:
    with context.database.write(redoable=job.stage is not Stage.MERGE) as transaction:
        bases.lock(transaction, job.kb_id)
        if not jobs.finish(transaction, job):
            return False
        commit(transaction)
        _after(transaction, job)
        return True


def release(context: Context, job: Job, note: str | None = None, seconds: float = 0) -> bool:
    with context.database.write() as transaction:
        return jobs.postpone(transaction, job, note, seconds, counts=False)


def set_back(context: Context, job: Job, error: Exception) -> Result:
    """Try again later, or give up."""
    if isinstance(error, ModelError) and error.after_progress:
        job = replace(job, attempts=1)  # each of a job's calls has the full number of attempts
    message = str(error) if isinstance(error, KnowtreeError) else f"{type(error).__name__}: {error}"
    message = shorten(unwrap(clean(message)), 400)
    delay, counts = context.settings.retry_delay * 2 ** (job.attempts - 1), True
    if isinstance(error, ModelBusy):
        delay = error.wait if error.wait is not None else 4 * delay
        # A fleet waits for as long as it is turned away; a laptop, while the server gets through other work.
        counts = isinstance(error, ModelTimeout) if context.settings.is_fleet else not error.serving
    if isinstance(error, BadDocument) or (counts and job.attempts >= MAX_ATTEMPTS):
        return "failed" if _give_up(context, job, message) else "dropped"
    with context.database.write() as transaction:
        return "postponed" if jobs.postpone(transaction, job, message, delay, counts=counts) else "dropped"


def sweep(context: Context, kb_id: int | None = None) -> None:
    """Free the jobs whose leases nobody has extended."""
    with context.database.write() as transaction:
        lapsed = jobs.lapsed(transaction, kb_id)
        for job in lapsed:
            if job.attempts < MAX_ATTEMPTS:
                jobs.postpone(transaction, job, DIED, 0, counts=True)
    for job in lapsed:
        if job.attempts < MAX_ATTEMPTS:
            _record(job, "died")
        elif _give_up(context, job, DIED):  # apart, since a knowledge base is locked before any job
            _record(job, "failed", KnowtreeError(DIED))


def _wait_out(context: Context, job: Job, error: KnowtreeError) -> None:
    # Tenants read the note, and the model's address is none of their business.
    note = "the model is not available" if isinstance(error, ModelUnavailable) else str(error)
    release(context, job, note, OUTAGE_DELAY if context.settings.is_fleet else 0)


def _give_up(context: Context, job: Job, message: str) -> bool:
    with context.database.write() as transaction:
        bases.lock(transaction, job.kb_id)
        if failed := jobs.fail(transaction, job, message):
            _after(transaction, job)
        return failed


def _after(transaction: Transaction, job: Job) -> None:
    if job.stage is Stage.MERGE:
        count_end(transaction, job.version_id)
    else:
        fan_in(transaction, job.kb_id, job.version_id)


def _record(job: Job, result: Result, error: Exception | None = None, seconds: float | None = None) -> None:
    metrics.JOBS.labels(job.stage, result).inc()
    facts = {"job": job.id, "stage": job.stage, "attempt": job.attempts, "result": result}
    facts |= {"tenant": job.tenant_id, "kb": job.kb_id, "document": job.document}
    facts |= {"error": str(error)} if error else {"seconds": seconds and round(seconds, 3)}
    level = logging.INFO if result == "done" else logging.WARNING
    bug = None if isinstance(error, KnowtreeError) else error
    log.log(level, "%s job %s", job.stage, result, extra=facts, exc_info=bug)
