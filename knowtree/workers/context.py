"""What a handler works with, and what it gives back."""

from collections.abc import Callable
from threading import Semaphore

from knowtree.models.lineup import Models
from knowtree.shared.reports import Stage
from knowtree.shared.settings import Role, Settings
from knowtree.store import erasures, location
from knowtree.store.blobs import Blobs
from knowtree.store.catalogue import Catalogue
from knowtree.store.database import Transaction
from knowtree.store.jobs import Job
from knowtree.store.vectors import VectorIndex
from knowtree.workers.throttle import Throttle

_ROLES: dict[Stage, Role] = {Stage.JUDGE: "judge", Stage.EXTRACT: "extract"}


class Context:
    """All that a process keeps open, for every tenant. Safe to share between threads."""

    def __init__(self, settings: Settings, patience: float = 0) -> None:
        """A transaction waits `patience` seconds for a database server that is down."""
        self.settings = settings
        self.storage = location.open_storage(settings)
        self.database = location.open_database(settings, patience)
        self.models = Models(settings)
        self.index = VectorIndex()
        self.catalogue = Catalogue()
        self.throttle = Throttle(settings)
        self.slots = Semaphore(settings.model_concurrency)
        """Held for each call of a job to a chat model."""

    def close(self) -> None:
        self.models.close()
        self.database.close()

    def blobs(self, tenant_id: int) -> Blobs:
        return Blobs(self.storage, tenant_id)

    def chat_models(self) -> dict[Stage, list[str]]:
        """The stages that spend tokens, and their models. Raises `UsageError` if the settings disagree."""
        return {
            s: self.models.identities(role) for s, role in _ROLES.items() if not self.models.is_builtin(role)
        }


Commit = Callable[[Transaction], None]
"""Stores a job's result and adds its successors. It runs at most once, under the knowledge base's lock."""

Handler = Callable[[Context, Job], Commit]
"""Does the slow part of a job, outside any transaction. It may run any number of times."""


class NotYet(Exception):
    """The job must wait, or be done over, through no fault of its own."""

    def __init__(self, seconds: float = 0) -> None:
        self.seconds = seconds


def require_blobs(transaction: Transaction, job: Job, seen: int) -> None:
    """For a commit that names blobs which were written, or read, when the count of erasures was `seen`."""
    if erasures.hold(transaction, job.tenant_id) != seen:
        raise NotYet


def version_of(job: Job) -> int:
    assert job.version_id is not None, f"a {job.stage} job belongs to a version"
    return job.version_id
