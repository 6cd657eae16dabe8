"""The commands that run until they are stopped."""

import os
import sys
import webbrowser
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Annotated
from urllib.parse import urlencode

import typer

from knowtree.cli.options import AnyKb, Json, Kb
from knowtree.cli.running import opened
from knowtree.shared.errors import KnowtreeError, UsageError

app = typer.Typer()

QUEUES = "parse, extract, embed, refd, judge, merge or sweep"
Host = Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen.")]
Port = Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="The port.")]
LOOPBACK = "127.0.0.1"


@app.command()
def serve(
    host: Host = LOOPBACK,
    port: Port = 8470,
    kb: Annotated[str, typer.Option(metavar="NAME", help="The knowledge base that the app opens at.")] = "",
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Do not open the app.")] = False,
    json: Json = False,
) -> None:
    """Serve the web app and the HTTP API: for the fleet if one is set, or else for this machine."""
    from knowtree.api import app as api
    from knowtree.shared import logs
    from knowtree.shared.settings import Settings

    def announce(url: str) -> None:
        page = f"{url}/#map?{urlencode({'kb': kb})}" if kb else url
        print(f"Knowtree is at {page}; Ctrl-C stops it.", flush=True)
        # With no desktop, a browser would take the terminal over.
        if not no_browser and (sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()):
            Thread(target=webbrowser.open, args=[page], daemon=True).start()

    is_watched = sys.stdout.isatty() and not json
    logs.start(quiet=is_watched and sys.stderr.isatty())
    api.serve(Settings.load(), host, port, announce if is_watched else lambda url: None)


@app.command()
def mcp(kb: Kb = "default", json: Json = False) -> None:
    """Give an assistant search, ask and card look-up, as an MCP server on stdin and stdout."""
    from knowtree.api import assistants

    with opened(kb) as base:
        assistants.create(base).run()


@app.command()
def worker(
    queues: Annotated[list[str], typer.Argument(metavar="QUEUE...", help=f"Each is {QUEUES}.")],
    processes: Annotated[int, typer.Option(min=1, metavar="N", help="For the queues that compute.")] = 2,
    express: Annotated[
        bool, typer.Option("--express", help="Take only the jobs of tenants that have little else waiting.")
    ] = False,
    metrics_port: Annotated[
        int | None, typer.Option(min=1, max=65535, metavar="N", help="Serve /metrics on this port.")
    ] = None,
    host: Host = LOOPBACK,
    kb: AnyKb = "",
    json: Json = False,
) -> None:
    """Do a fleet's jobs, for every tenant. Each worker also sweeps; `worker sweep` does nothing else."""
    from knowtree.shared.reports import Stage

    if unknown := set(queues) - {*Stage, "sweep"}:
        raise UsageError(f"there is no queue called {min(unknown)}; choose {QUEUES}")
    with ExitStack() as stack:
        if not os.environ.get("PROMETHEUS_MULTIPROC_DIR"):  # read when the metrics are first imported
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = stack.enter_context(
                TemporaryDirectory(prefix="knowtree-")
            )
        from prometheus_client import start_http_server

        from knowtree.shared import logs, metrics
        from knowtree.shared.settings import Settings
        from knowtree.workers.supervisor import supervise

        logs.start()
        if metrics_port:
            try:
                start_http_server(metrics_port, host, metrics.registry())
            except OSError as error:
                raise KnowtreeError(
                    f"cannot listen on {host}, port {metrics_port}: {error.strerror}"
                ) from error
        supervise(Settings.load(), [stage for stage in Stage if stage in queues], processes, express=express)


@app.command(context_settings={"allow_extra_args": True})
def pool(
    context: typer.Context,
    base: Annotated[str, typer.Argument(help="The base model: a name on the hub, or a folder.")],
    adapter: Annotated[
        list[str] | None, typer.Option(metavar="NAME=FOLDER", help="A LoRA adapter; give one for each role.")
    ] = None,
    host: Host = LOOPBACK,
    port: Port = 8000,
    vllm: Annotated[
        Path | None, typer.Option(metavar="PATH", help="The vllm program, if it is elsewhere.")
    ] = None,
) -> None:
    """Start vLLM with a base model and its adapters. Arguments after -- go to vLLM."""
    from knowtree.models import pool
    from knowtree.shared.settings import Settings

    adapters = {}
    for given in adapter or ():
        name, _, folder = given.partition("=")
        if not (name and folder):
            raise UsageError(f"give an adapter as NAME=FOLDER, not as {given}")
        adapters[name] = Path(folder).expanduser()
    pool.start(Settings.load(), base, adapters, ["--host", host, "--port", str(port), *context.args], vllm)
