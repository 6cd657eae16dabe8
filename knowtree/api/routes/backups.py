"""A whole knowledge base as one file."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from tempfile import TemporaryFile

from anyio import to_thread
from fastapi import APIRouter, Request
from fastapi.responses import StreamingResponse

from knowtree.api import bodies
from knowtree.api.access import Restorable, Writable
from knowtree.library import backups
from knowtree.shared.reports import Summary

router = APIRouter(prefix="/kbs/{kb}/backup", tags=["backups"])


@router.get("", response_class=StreamingResponse, responses={200: {"content": {"application/zip": {}}}})
def get_backup(base: Writable) -> StreamingResponse:
    """It holds the files themselves, and so needs a writer's key."""
    with ExitStack() as stack:
        base.backup(file := stack.enter_context(TemporaryFile()))
        still_open = stack.pop_all()
    headers = {
        "Content-Length": str(file.tell()),
        "Content-Disposition": 'attachment; filename="knowtree.zip"',
    }

    def parts() -> Iterator[bytes]:
        with still_open:
            file.seek(0)
            yield from iter(partial(file.read, 2**20), b"")

    return StreamingResponse(parts(), media_type="application/zip", headers=headers)


@router.put("", max_body_size=sys.maxsize, openapi_extra=bodies.FILE)
async def restore_backup(request: Request, base: Restorable) -> Summary:
    """Into a knowledge base that is empty or new. Its model replies join the tenant's cache."""
    async with bodies.received(request, backups.MAX_BYTES) as file:
        await to_thread.run_sync(base.restore_backup, file)
    return await to_thread.run_sync(base.summary)
