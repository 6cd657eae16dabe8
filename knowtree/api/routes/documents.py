"""Upload, list and remove documents."""

import sys
from enum import StrEnum
from tempfile import SpooledTemporaryFile
from typing import IO, Annotated

from anyio import to_thread
from fastapi import APIRouter, Path, Query, Request

from knowtree.api.access import Created, Readable, Writable
from knowtree.api.parameters import PAGE, After, Id, Limit, Name
from knowtree.documents import formats
from knowtree.library import sources
from knowtree.library.wire import MAX_IDS
from knowtree.shared.errors import BadDocument
from knowtree.shared.reports import Accepted, DocumentStatus, Page
from knowtree.shared.tree import State

IN_MEMORY = 2**20  # bytes of an upload; the rest waits on disk

Format = StrEnum("Format", sorted({*formats.FORMATS.values(), formats.DECK}))  # type: ignore[misc]
Reference = Annotated[Name, Path(description="An id, a name, or a base name that only one document has.")]
_FILE = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}

router = APIRouter(prefix="/kbs/{kb}/documents", tags=["documents"])


@router.post(
    "",
    status_code=202,
    max_body_size=sys.maxsize,  # `_receive` holds it to the limit, and names that in its refusal
    openapi_extra={"requestBody": {"required": True, "content": _FILE}},
)
async def upload_document(
    request: Request,
    base: Created,
    name: Annotated[Name, Query(examples=["notes.md"])],
    format: Annotated[Format | None, Query(description="Default: by the name's extension.")] = None,
    title: Annotated[Name | None, Query(description="Used if the document has none of its own.")] = None,
    replace: Annotated[
        bool,
        Query(description="Is it a new version of the document with this name, or to be kept beside it?"),
    ] = True,
    origin: Annotated[
        Name | None, Query(description="Any word for where the file is. Sent again, it marks a new version.")
    ] = None,
) -> Accepted:
    """The body is the file itself. It is durable by the time of the answer; its cards come later."""
    await to_thread.run_sync(base.prepare)
    await to_thread.run_sync(base.require_tokens)
    with SpooledTemporaryFile(IN_MEMORY) as content:
        await _receive(request, content)
        return await to_thread.run_sync(
            lambda: base.submit_all(sources.received(name, content, format, title, origin, named=replace))
        )


@router.get("")
def list_documents(
    base: Readable,
    after: After = None,
    limit: Limit = PAGE,
    status: State | None = None,
    id: Annotated[list[Id] | None, Query(max_length=MAX_IDS, description="Just these, on one page.")] = None,
) -> Page[DocumentStatus]:
    """In the order in which they were first added."""
    if id:
        return Page(tuple(found for found in base.statuses(id) if status in (None, found.status)), None)
    return base.documents(after, limit, status)


@router.get("/{document:path}")
def get_document(base: Readable, document: Reference) -> DocumentStatus:
    return base.document(document)


@router.delete("/{document:path}", status_code=202)
def remove_document(base: Writable, document: Reference) -> Accepted:
    """Cards that other documents support stay."""
    return base.remove(document)


async def _receive(request: Request, content: IO[bytes]) -> None:
    headers = request.headers
    # Taken as it is, either would be stored with its wrapping as the document's text.
    if headers.get("content-type", "").lower().startswith("multipart/"):
        raise BadDocument("send the file itself as the body, as `curl --data-binary` does, and not a form")
    if headers.get("content-encoding", "identity") != "identity":
        raise BadDocument("send the file as it is, with no Content-Encoding")
    sources.require_size(int(headers.get("content-length", 0)))
    async for part in request.stream():
        sources.require_size(content.tell() + len(part))
        content.write(part)
