"""Knowledge bases, and the work going on in each."""

import time
from collections.abc import AsyncIterable
from datetime import timedelta
from typing import Annotated

import anyio
from fastapi import APIRouter, Query
from fastapi.sse import EventSourceResponse

from knowtree.api.access import Created, Granted, Readable, TheService, Writable
from knowtree.api.parameters import PAGE, After, Id, Limit, Name
from knowtree.library.wire import MAX_IDS
from knowtree.shared.errors import Unavailable
from knowtree.shared.reports import Accepted, Activity, Check, DayUsage, DocumentUsage, Page, Summary, Usage

STREAM_SECONDS = 60  # a client that comes back has its key checked again

router = APIRouter(prefix="/kbs", tags=["knowledge bases"])


@router.get("")
def list_kbs(grant: Granted, service: TheService, after: After = None, limit: Limit = PAGE) -> Page[Summary]:
    """Those that the key opens, by name."""
    return service.summaries(grant, after, limit)


@router.put("/{kb}")
def create_kb(base: Created) -> Summary:
    """Make it unless it is there. An upload does so too."""
    base.prepare()
    return base.summary()


@router.get("/{kb}")
def get_kb(base: Readable) -> Summary:
    return base.summary()


@router.get("/{kb}/progress", response_class=EventSourceResponse)
async def follow_progress(
    base: Readable,
    id: Annotated[list[Id] | None, Query(max_length=MAX_IDS, description="Documents. Default: all.")] = None,
) -> AsyncIterable[Activity]:
    """An event at each change, until the work is `finished` or `stopped`, or a minute has passed."""
    started, last = time.monotonic(), None
    while (elapsed := time.monotonic() - started) < STREAM_SECONDS:
        try:
            now = await anyio.to_thread.run_sync(base.activity, id)
        except Unavailable:
            return  # it is too late for a status; the client's next request gets one
        if now != last:
            yield (last := now)
        if now.finished or now.stopped:
            return
        await anyio.sleep(min(0.5, 0.03 + elapsed / 20))


@router.post("/{kb}/retry", status_code=202)
def retry(base: Writable) -> Accepted:
    """Run again what has failed."""
    base.require_tokens()
    return base.retry()


@router.post("/{kb}/reindex", status_code=202)
def reindex(base: Writable) -> Accepted:
    """Embed every card again with the server's embedder, and look for links again."""
    return base.reindex()


@router.post("/{kb}/cancel", status_code=202)
def cancel(base: Writable, document: Name | None = None) -> Accepted:
    """Give up one document's unfinished version, or all that are being worked on. What is shown stays."""
    return base.cancel(document)


@router.get("/{kb}/usage")
def get_usage(base: Readable) -> Usage:
    return base.usage()


@router.get("/{kb}/usage/documents")
def list_usage(base: Readable, after: After = None, limit: Limit = PAGE) -> Page[DocumentUsage]:
    return base.usage_by_document(after, limit)


@router.get("/{kb}/usage/days")
def list_daily_usage(
    base: Readable,
    days: Annotated[int, Query(ge=1, le=366)] = 30,
    offset: Annotated[int, Query(ge=-720, le=840, description="Your time zone: minutes ahead of UTC.")] = 0,
) -> list[DayUsage]:
    """Up to today."""
    return base.usage_by_day(days, timedelta(minutes=offset))


@router.get("/{kb}/check")
def check(base: Writable) -> Check:
    """Verify blobs, quotes and clusters. It reads every blob, and so needs a writer's key."""
    faults = base.check()
    return Check(not faults, faults)
