"""Count and log each request, and keep its answer out of every cache."""

import logging
import time

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from knowtree.shared import metrics

_HEADERS = [(b"cache-control", b"no-store"), (b"x-content-type-options", b"nosniff")]

log = logging.getLogger(__name__)


class Observer:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, answered = time.monotonic(), False

        async def observed(message: Message) -> None:
            nonlocal answered
            if message["type"] == "http.response.start":
                answered = True
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
                _record(scope, message["status"], time.monotonic() - started)
            await send(message)

        try:
            await self._app(scope, receive, observed)
        except Exception:
            if not answered:
                _record(scope, 500, time.monotonic() - started)
            raise


def _record(scope: Scope, status: int, seconds: float) -> None:
    """The operation's name stands for the path, which holds users' words."""
    operation = getattr(scope.get("route"), "name", "none")
    metrics.REQUESTS.labels(operation, status).inc()
    metrics.REQUEST_SECONDS.labels(operation).observe(seconds)
    if scope["path"].startswith("/v1"):
        facts = {"operation": operation, "status": status, "seconds": round(seconds, 3)}
        log.info("request", extra={**facts, "tenant": scope.get("state", {}).get("tenant")})
