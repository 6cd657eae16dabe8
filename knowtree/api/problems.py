"""Every refusal has one shape: a word for programs and a sentence for people."""

import logging
import math
from collections.abc import Mapping
from dataclasses import asdict
from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from knowtree.library import wire
from knowtree.library.wire import Problem
from knowtree.shared.errors import BadKey, KnowtreeError, OverLimit, Unavailable, UsageError
from knowtree.shared.text import clean, shorten

_SCHEMA = "#/components/schemas/Problem"
DOCUMENTED: dict[int | str, dict[str, object]] = {
    # The content is spelt out for the routes whose answers are otherwise not JSON.
    status: {"model": Problem, "content": {"application/json": {"schema": {"$ref": _SCHEMA}}}}
    for status in sorted({400, *wire.STATUSES.values()} - {500})
}

log = logging.getLogger(__name__)


def install(app: FastAPI) -> None:
    app.exception_handler(KnowtreeError)(_ours)
    app.exception_handler(RequestValidationError)(_invalid)
    app.exception_handler(HTTPException)(_starlettes)
    app.exception_handler(ClientDisconnect)(_cut_short)


async def _ours(_: Request, error: KnowtreeError) -> JSONResponse:
    status, problem = wire.encode(error)
    headers = {}
    if isinstance(error, BadKey):
        headers["WWW-Authenticate"] = "Bearer"
    elif isinstance(error, OverLimit | Unavailable):
        headers["Retry-After"] = str(math.ceil(error.wait) if isinstance(error, OverLimit) else 1)
    if status >= 500:
        log.warning("a request failed", extra={"error": str(error), "cause": str(error.__cause__)})
    return _response(status, problem, headers)


async def _invalid(request: Request, error: RequestValidationError) -> JSONResponse:
    faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
    return await _ours(request, UsageError(shorten(clean("; ".join(faults)), 400)))


async def _starlettes(_: Request, error: HTTPException) -> JSONResponse:
    problem = Problem(HTTPStatus(error.status_code).name.lower(), error.detail)
    return _response(error.status_code, problem, error.headers)


async def _cut_short(*_: object) -> JSONResponse:
    return _response(
        400, Problem("bad_request", "the upload was cut short, and nothing of it was kept"), None
    )


def _response(status: int, problem: Problem, headers: Mapping[str, str] | None) -> JSONResponse:
    return JSONResponse(asdict(problem), status, headers)
