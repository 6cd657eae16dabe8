"""Put the service together, and run it."""

import logging
import socket
from collections.abc import Callable
from contextlib import closing
from importlib.metadata import version

import uvicorn
from fastapi import FastAPI

from knowtree.api import pages, problems
from knowtree.api.access import is_loopback
from knowtree.api.observer import Observer
from knowtree.api.routes import (
    asking,
    backups,
    bases,
    documents,
    edits,
    graph,
    history,
    probes,
    reading,
    study,
    tenant,
    traces,
    tree,
)
from knowtree.library.service import Service
from knowtree.shared.errors import KnowtreeError
from knowtree.shared.settings import Settings

MAX_JSON_BYTES = 2**17
SHUTDOWN_SECONDS = 10
# Longer than clients and proxies keep an idle connection, or one may be closed just as a request sets out.
KEEP_ALIVE_SECONDS = 75

log = logging.getLogger(__name__)


def create(service: Service) -> FastAPI:
    app = FastAPI(
        title="Knowtree",
        version=version("knowtree"),
        docs_url=None,  # both pages load scripts from another site
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        max_body_size=MAX_JSON_BYTES,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.service = service
    for routes in (
        bases,
        documents,
        history,
        edits,
        backups,
        tree,
        reading,
        study,
        asking,
        graph,
        traces,
        tenant,
    ):
        app.include_router(routes.router, prefix="/v1", responses=problems.DOCUMENTED)
    app.include_router(probes.router)
    app.include_router(pages.router)
    problems.install(app)
    app.add_middleware(Observer)
    return app


def serve(settings: Settings, host: str, port: int, on_ready: Callable[[str], None]) -> None:
    """Until SIGTERM or SIGINT. `on_ready` is told its address."""
    with closing(Service(settings, loopback=is_loopback(host))) as service, _listen(host, port) as listener:
        address = f"[{host}]" if ":" in host else host
        url = f"http://{address}:{listener.getsockname()[1]}"
        log.info("ready", extra={"url": url})
        on_ready(url)
        config = uvicorn.Config(
            create(service),
            log_config=None,
            access_log=False,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
        )
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise KnowtreeError(f"cannot listen on {host}, port {port}: {error.strerror}") from error
