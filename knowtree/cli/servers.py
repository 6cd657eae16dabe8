"""The commands that run until they are stopped."""

import os
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from knowtree.cli.options import AnyKb, Json
from knowtree.shared.errors import KnowtreeError, UsageError

app = typer.Typer()

QUEUES = "parse, extract, embed, refd, judge, merge or sweep"
Host = Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen.")]
Port = Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="The port.")]
LOOPBACK = "127.0.0.1"


@app.command()
def serve(host: Host = LOOPBACK, port: Port = 8470, kb: AnyKb = "", json: Json = False) -> None:
    """Serve the HTTP API for every knowledge base: the fleet's if one is set, or else this machine's."""
    from knowtree.api import app as api
    from knowtree.shared import logs
    from knowtree.shared.settings import Settings

    logs.start()
    api.serve(Settings.load(), host, port)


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
