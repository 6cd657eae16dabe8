"""What a handler works with, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field

from knowtree.models.lineup import Models
from knowtree.shared.settings import Settings
from knowtree.store.bases import Base
from knowtree.store.blobs import Blobs
from knowtree.store.database import Database, Transaction
from knowtree.store.jobs import Job
from knowtree.store.vectors import VectorIndex


@dataclass(frozen=True)
class Context:
    settings: Settings
    database: Database
    blobs: Blobs
    base: Base
    models: Models
    index: VectorIndex = field(default_factory=VectorIndex)


Commit = Callable[[Transaction], None]
"""Stores a job's result and adds its successors. It runs at most once, under the knowledge base's lock."""

Handler = Callable[[Context, Job], Commit]
"""Does the slow part of a job, outside any transaction. It may run any number of times."""


def version_of(job: Job) -> int:
    assert job.version_id is not None, f"a {job.stage} job belongs to a version"
    return job.version_id
