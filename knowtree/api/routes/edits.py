"""Users' own changes to cards and topics."""

from typing import Annotated

from fastapi import APIRouter, Path, Query

from knowtree.api.access import Readable, Writable
from knowtree.api.parameters import PAGE, Limit, Number
from knowtree.shared.changes import Correction, Edit
from knowtree.shared.reports import Page

router = APIRouter(prefix="/kbs/{kb}/edits", tags=["edits"])


@router.get("")
def list_edits(
    base: Readable,
    after: Annotated[
        str | None, Query(pattern="^[0-9]{1,15}$", description="The `next` of the page before.")
    ] = None,
    limit: Limit = PAGE,
) -> Page[Edit]:
    return base.edits(after, limit)


@router.post("", status_code=201)
def make_edit(base: Writable, correction: Correction) -> Edit:
    """Reword, hide, move, merge or split a card, rename a topic, add an alias or strike a triple."""
    return base.correct(correction)


@router.delete("/{edit}")
def undo_edit(base: Writable, edit: Annotated[Number, Path()]) -> Edit:
    return base.undo(edit)
