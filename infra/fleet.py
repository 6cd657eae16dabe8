"""The whole fleet on this machine: python -m infra.fleet start|stop"""

import os
import shlex
import shutil
import signal
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from infra.daemon import Daemon, Failed
from infra.programs import Missing
from infra.services import HOST, Services, answers

ALL_QUEUES = "parse extract embed refd judge merge"
_SERVICES = {  # how each is asked to stop, and how long it may take
    "prometheus": (signal.SIGTERM, 30),
    "redis": (signal.SIGTERM, 30),
    "s3": (signal.SIGTERM, 2),  # it would wait half a minute for its own connections
    "postgres": (signal.SIGINT, 30),  # on SIGTERM it waits for its last client
}


@dataclass
class Fleet:
    """Knowtree's own processes."""

    folder: Path
    settings: Mapping[str, str]
    module: str = "knowtree"

    def api(self, port: int, name: str = "api") -> Daemon:
        command = [sys.executable, "-m", self.module, "serve", "--port", port]
        return Daemon(name, self.folder, command, answers(f"http://{HOST}:{port}/readyz"), self.settings)

    def worker(self, queues: str, processes: int, name: str = "", more: Sequence[object] = ()) -> Daemon:
        command = [
            sys.executable,
            "-m",
            self.module,
            "worker",
            *queues.split(),
            "--processes",
            processes,
            *more,
        ]

        def is_ready(daemon: Daemon) -> bool:
            ready = "".join(line for line in daemon.log.read_text().splitlines() if '"ready"' in line)
            return all(f'"{queue}"' in ready for queue in queues.split() if queue != "sweep")

        return Daemon(
            name or f"worker-{queues.replace(' ', '-')}", self.folder, command, is_ready, self.settings
        )

    def workers(self) -> list[Daemon]:
        """Short jobs never wait behind a model, nor a small upload behind a backlog, even for the CPU."""
        bulk = [self.worker("parse refd merge", 2), self.worker("embed", 1), self.worker("extract judge", 1)]
        express = self.worker(ALL_QUEUES, 1, "worker-express", ["--express"])
        return [*(replace(worker, niceness=10) for worker in bulk), express]


def start(folder: Path) -> dict[str, str]:
    """Start whatever is not running, and return the fleet's settings. One that is running keeps its own."""
    services = Services(folder)
    if not any(Daemon(name, folder).process for name in _own(folder)):
        _configure(services)
    settings = dict(entry.split("=", 1) for entry in shlex.split((folder / "env").read_text()))
    fleet = Fleet(services.folder, settings)
    prometheus = services.prometheus({"api": [f"{HOST}:{services.ports['api']}"]})
    for group in (
        [services.redis, services.postgres, services.s3, prometheus],
        [fleet.api(services.ports["api"]), *fleet.workers()],
    ):
        for daemon in [daemon.start() for daemon in group]:
            daemon.wait()
    services.wait_for_writes()
    return settings


def stop(folder: Path) -> None:
    """Knowtree's processes first, so that they can finish their jobs. The data stays."""
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda name: Daemon(name, folder).stop(), _own(folder)))
    for name, (number, grace) in _SERVICES.items():
        Daemon(name, folder).stop(number, grace)


def _configure(services: Services) -> None:
    counts = services.folder / "metrics"  # every process counts here, and the API shows the sum
    shutil.rmtree(counts, ignore_errors=True)
    counts.mkdir()
    given = {name: value for name, value in os.environ.items() if name.startswith("KNOWTREE_")}
    settings = {
        **{name: given[name] for name in given.keys() - {"KNOWTREE_API_KEY", "KNOWTREE_HOME"}},
        **services.settings,
        "KNOWTREE_URL": services.url("api"),
        "PROMETHEUS_URL": services.url("prometheus"),
        "PROMETHEUS_MULTIPROC_DIR": str(counts),
    }
    lines = (f"{name}={settings[name] and shlex.quote(settings[name])}\n" for name in sorted(settings))
    (services.folder / "env").write_text("".join(lines))


def _own(folder: Path) -> list[str]:
    return sorted(record.stem for record in folder.glob("*.pid") if record.stem not in _SERVICES)


def main(action: str, folder: Path) -> None:
    if action == "stop":
        stop(folder)
        return
    try:
        settings = start(folder)
    except (Missing, Failed) as error:
        stop(folder)
        sys.exit(str(error))
    print(f"The API is at {settings['KNOWTREE_URL']}, and Prometheus at {settings['PROMETHEUS_URL']}.")
    print(f"Logs are in {folder}. To use it:\n")
    print(f"  set -a; . {folder / 'env'}; set +a")
    print("  export KNOWTREE_API_KEY=$(.venv/bin/knowtree tenant create acme)")
    print("  .venv/bin/knowtree add examples")


if __name__ == "__main__":
    if sys.argv[1:] not in (["start"], ["stop"]):
        sys.exit(__doc__)
    main(sys.argv[1], Path(".fleet"))
