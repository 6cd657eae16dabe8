"""A request whose body is a file. Its route lifts the usual limit, and `received` holds it to its own."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from tempfile import SpooledTemporaryFile
from typing import IO

from fastapi import Request

from knowtree.library.sources import require_size
from knowtree.shared.errors import BadDocument

IN_MEMORY = 2**20  # bytes; the rest waits on disk

_BINARY = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
FILE = {"requestBody": {"required": True, "content": _BINARY}}


@asynccontextmanager
async def received(request: Request, limit: int) -> AsyncIterator[IO[bytes]]:
    headers = request.headers
    # Taken as it is, either would be stored with its wrapping as the document's text.
    if headers.get("content-type", "").lower().startswith("multipart/"):
        raise BadDocument("send the file itself as the body, as `curl --data-binary` does, and not a form")
    if headers.get("content-encoding", "identity") != "identity":
        raise BadDocument("send the file as it is, with no Content-Encoding")
    require_size(int(headers.get("content-length", 0)), limit)
    with SpooledTemporaryFile(IN_MEMORY) as content:
        async for part in request.stream():
            require_size(content.tell() + len(part), limit)
            content.write(part)
        yield content
