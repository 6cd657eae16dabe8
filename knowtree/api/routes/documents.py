"""Upload, list and remove documents."""

import sys
from enum import StrEnum
from functools import partial
from typing import Annotated
from urllib.parse import unquote

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Header, Path, Query, Request

from knowtree.api import bodies
from knowtree.api.access import Created, Readable, Writable
from knowtree.api.parameters import PAGE, After, Id, Limit, Name
from knowtree.documents import formats, limits
from knowtree.library import sources
from knowtree.library.wire import MAX_IDS
from knowtree.shared.changes import Estimate
from knowtree.shared.reports import Accepted, DocumentStatus, Listing, Page
from knowtree.shared.tree import State

Format = StrEnum("Format", sorted(formats.KNOWN))  # type: ignore[misc]
Reference = Annotated[Name, Path(description="An id, a name, or a base name that only one document has.")]
Password = Annotated[
    str | None,
    Header(alias="Document-Password", max_length=1000, description="Percent-encoded. It is not kept."),
]
Title = Annotated[Name | None, Query(description="Used if the document has none of its own.")]
GivenFormat = Annotated[Format | None, Query(description="Default: by the name's extension.")]
Cards = Annotated[bool, Query(description="Without them it is only indexed, for search and ask.")]
OwnName = Annotated[Name | None, Query(description="The file's, if its extension is not that of `name`.")]
FileName = Annotated[Name, Query(examples=["notes.md"])]

router = APIRouter(prefix="/kbs/{kb}", tags=["documents"])
_readers = CapacityLimiter(2)  # estimates at once: each reads its file here, and not in a worker


@router.post("/documents", status_code=202, max_body_size=sys.maxsize, openapi_extra=bodies.FILE)
async def upload_document(
    request: Request,
    base: Created,
    name: FileName,
    format: GivenFormat = None,
    title: Title = None,
    replace: Annotated[
        bool,
        Query(description="Is it a new version of the document with this name, or to be kept beside it?"),
    ] = True,
    origin: Annotated[
        Name | None, Query(description="Any word for where the file is. Sent again, it marks a new version.")
    ] = None,
    cards: Cards = True,
    password: Password = None,
    filename: OwnName = None,
) -> Accepted:
    """The body is the file itself. It is durable by the time of the answer; its cards come later."""
    await to_thread.run_sync(base.prepare)
    await to_thread.run_sync(base.require_tokens)
    async with bodies.received(request, limits.MAX_BYTES) as content:
        found = partial(
            sources.received, name, content, format, title, origin, password and unquote(password), filename
        )
        return await to_thread.run_sync(lambda: base.submit_all(found(named=replace, cards=cards)))


@router.post("/estimate", max_body_size=sys.maxsize, openapi_extra=bodies.FILE)
async def estimate(
    request: Request,
    base: Created,
    name: FileName,
    format: GivenFormat = None,
    title: Title = None,
    cards: Cards = True,
    password: Password = None,
    filename: OwnName = None,
) -> Estimate:
    """What uploading this file would take. It calls no model, and the file is not kept."""
    async with bodies.received(request, limits.MAX_BYTES) as content:
        found = partial(
            sources.received, name, content, format, title, None, password and unquote(password), filename
        )
        return await to_thread.run_sync(
            lambda: sum(map(base.estimate, found(named=True, cards=cards)), Estimate()), limiter=_readers
        )


@router.get("/documents")
def list_documents(
    base: Readable,
    after: After = None,
    limit: Limit = PAGE,
    status: State | None = None,
    name: Annotated[
        Name | None, Query(description="Just the one with this very name, if there is one.")
    ] = None,
    recent: Annotated[bool, Query(description="Those with the latest versions first.")] = False,
    id: Annotated[list[Id] | None, Query(max_length=MAX_IDS, description="Just these, on one page.")] = None,
) -> Page[DocumentStatus]:
    """In the order in which they were first added."""
    if id:
        return Page(tuple(found for found in base.statuses(id) if status in (None, found.status)), None)
    return base.documents(after, limit, Listing(status, name, recent))


@router.get("/documents/{document:path}")
def get_document(base: Readable, document: Reference) -> DocumentStatus:
    return base.document(document)


@router.delete("/documents/{document:path}", status_code=202)
def remove_document(base: Writable, document: Reference) -> Accepted:
    """Cards that other documents support stay."""
    return base.remove(document)
