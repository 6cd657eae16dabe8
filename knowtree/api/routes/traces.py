"""What each stage made of a document, and the file that it came from. Both hold more than readers see."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from knowtree.api.access import Writable
from knowtree.api.parameters import Name
from knowtree.shared.traces import DocumentTrace

Reference = Annotated[Name, Query(description="An id, a name, or a base name that only one document has.")]

router = APIRouter(prefix="/kbs/{kb}", tags=["traces"])


class _Download(Response):
    media_type = "application/octet-stream"


@router.get("/trace")
def trace(base: Writable, document: Reference) -> DocumentTrace:
    """Its parsed text, chunks, extractions, model replies, candidates and verdicts."""
    return base.trace(document)


@router.get("/source", response_class=_Download)
def source(base: Writable, document: Reference) -> Response:
    """The file as it was added, less any password. A browser saves it, and never shows it."""
    headers = {"Content-Disposition": "attachment", "X-Content-Type-Options": "nosniff"}
    return _Download(base.source(document), headers=headers)
