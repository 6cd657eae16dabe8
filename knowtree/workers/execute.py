"""Run one job. Every runner goes through here, so a crash or a repeat at any point is harmless."""

import logging
from collections.abc import Callable

from knowtree.shared.errors import BadDocument, KnowtreeError, ModelBusy, ModelUnavailable, UsageError
from knowtree.shared.reports import Stage
from knowtree.shared.text import clean, shorten, unwrap
from knowtree.store import bases, jobs
from knowtree.store.database import Transaction
from knowtree.store.jobs import MAX_ATTEMPTS, Job
from knowtree.workers.context import Commit, Context, Handler
from knowtree.workers.embed import embed
from knowtree.workers.extract import extract
from knowtree.workers.judge import judge
from knowtree.workers.merge import fan_in, merge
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

log = logging.getLogger(__name__)


def run_next(context: Context, stage: Stage, on_claim: Callable[[Job], None] = lambda job: None) -> bool:
    """Claim a stage's next job, do it, and say whether one was finished.

    Raises `ModelUnavailable` or `UsageError` when no job like it can succeed; that uses up no attempt.
    """
    with context.database.write() as transaction:
        job = jobs.claim(transaction, context.base.id, stage, context.settings.lease)
    if job is None:
        return False
    on_claim(job)
    try:
        return complete(context, job, HANDLERS[stage](context, job))
    except (ModelUnavailable, UsageError):
        release(context, job)
        raise
    except Exception as error:
        set_back(context, job, error)
        return False


def complete(context: Context, job: Job, commit: Commit) -> bool:
    with context.database.write() as transaction:
        bases.lock(transaction, job.kb_id)
        if not jobs.finish(transaction, job):
            return False
        commit(transaction)
        _after(transaction, job)
        return True


def release(context: Context, job: Job) -> None:
    with context.database.write() as transaction:
        jobs.postpone(transaction, job, None, 0, counts=False)


def set_back(context: Context, job: Job, error: Exception) -> None:
    """Try again later, or give up."""
    if not isinstance(error, KnowtreeError):
        log.debug("%s job %d raised", job.stage, job.id, exc_info=error)
    message = str(error) if isinstance(error, KnowtreeError) else f"{type(error).__name__}: {error}"
    message = shorten(unwrap(clean(message)), 400)
    delay = context.settings.retry_delay * 2 ** (job.attempts - 1)
    # Being turned away is no fault of the job's while the server gets through other work.
    counts = not (isinstance(error, ModelBusy) and error.serving)
    if isinstance(error, ModelBusy):
        delay = error.wait if error.wait is not None else 4 * delay
    with context.database.write() as transaction:
        bases.lock(transaction, job.kb_id)
        if isinstance(error, BadDocument) or (counts and job.attempts >= MAX_ATTEMPTS):
            if jobs.fail(transaction, job, message):
                _after(transaction, job)
        else:
            jobs.postpone(transaction, job, message, delay, counts=counts)


def sweep(context: Context, leases: list[str]) -> None:
    """Extend the leases that this process still holds, and free those that nobody extended."""
    with context.database.write() as transaction:
        bases.lock(transaction, context.base.id)
        jobs.renew(transaction, leases, context.settings.lease)
        for version_id, stage in jobs.expire(transaction, context.base.id):
            if stage is not Stage.MERGE:
                fan_in(transaction, context.base.id, version_id)


def _after(transaction: Transaction, job: Job) -> None:
    if job.stage is not Stage.MERGE:
        fan_in(transaction, job.kb_id, job.version_id)
