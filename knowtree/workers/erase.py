"""Finish a purge: erase the blobs that no row names any more, and what the database keeps of deleted rows."""

from knowtree.shared.reports import Stage
from knowtree.store import bases, erasures, inventory, jobs
from knowtree.store.database import Transaction
from knowtree.store.jobs import Job
from knowtree.workers.context import Context


def owe(transaction: Transaction, kb_id: int, tenant_id: int) -> None:
    """The job sees to it if the caller does not live to."""
    erasures.begin(transaction, tenant_id, owes=True)
    jobs.add(transaction, kb_id, None, Stage.MERGE)


def erase(context: Context, tenant_id: int) -> None:
    with context.database.read() as transaction:
        debt = erasures.owed(transaction, tenant_id)
    if debt is None:
        return
    blobs = context.blobs(tenant_id)
    stored = set(blobs.names())
    with context.database.write() as transaction:
        erasures.begin(transaction, tenant_id, owes=False)
        blobs.delete(stored - inventory.tenant_blob_names(transaction, tenant_id))
    context.database.compact()
    with context.database.write() as transaction:
        erasures.settle(transaction, tenant_id, debt)


def sweep_up(context: Context, job: Job) -> None:
    """An attempt whose document was purged under it may have written blobs since."""
    with context.database.write() as transaction:
        bases.lock(transaction, job.kb_id)
        if erasures.count(transaction, job.tenant_id) != job.erasures:
            owe(transaction, job.kb_id, job.tenant_id)
