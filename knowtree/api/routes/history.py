"""A document's versions, and going back to one."""

from typing import Annotated

from fastapi import APIRouter, Query

from knowtree.api.access import Readable, Writable
from knowtree.api.parameters import PAGE, After, Limit, Name, Number
from knowtree.shared.changes import Diff, Version
from knowtree.shared.reports import Accepted, Page, Removed

Reference = Annotated[Name, Query(description="An id, a name or a base name, of a removed document too.")]

router = APIRouter(prefix="/kbs/{kb}", tags=["versions"])


@router.get("/versions")
def list_versions(base: Readable, document: Reference) -> list[Version]:
    return base.versions(document)


@router.get("/diff")
def diff(base: Readable, document: Reference, old: Number | None = None, new: Number | None = None) -> Diff:
    """Cards added, changed and gone. By default, between the last two finished versions."""
    return base.diff(document, old, new)


@router.post("/rollback", status_code=202)
def rollback(base: Writable, document: Reference, version: Number | None = None) -> Accepted:
    """Without `version` it goes one back, and so one further each time that it is sent."""
    return base.rollback(document, version)


@router.get("/removed")
def list_removed(base: Readable, after: After = None, limit: Limit = PAGE) -> Page[Removed]:
    """The documents that can be restored, by name."""
    return base.removed(after, limit)


@router.post("/restore", status_code=202)
def restore(base: Writable, document: Reference) -> Accepted:
    """Bring a removed document back."""
    return base.restore(document)


@router.post("/purge", status_code=202)
def purge(base: Writable, document: Reference) -> Accepted:
    """Erase every version for good. Its text is gone by the time of the answer."""
    return base.purge(document)
