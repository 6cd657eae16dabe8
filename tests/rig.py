"""Real services and real Knowtree processes, for tests and benchmarks."""

import json
import shutil
import signal
import time
from contextlib import ExitStack, closing, contextmanager
from threading import Thread
from uuid import uuid4

import httpx
import psutil
import psycopg
import uvicorn
from playwright.sync_api import sync_playwright

from infra.fleet import ALL_QUEUES, Fleet
from infra.programs import Missing
from infra.services import HOST, Services, free_ports
from knowtree import KnowledgeBase
from knowtree.api import app
from knowtree.library import accounts
from knowtree.library.service import Service
from knowtree.shared.settings import Settings
from knowtree.shared.tenancy import Caps
from knowtree.store.postgres import Postgres


@contextmanager
def running_services(folder):
    services = Services(folder)
    with ExitStack() as stack:
        stack.callback(services.erase)
        daemons = [services.redis, services.postgres, services.s3]
        for daemon in daemons:
            stack.callback(daemon.stop, signal.SIGINT if daemon.name == "postgres" else signal.SIGKILL)
            daemon.start()
        for daemon in daemons:
            daemon.wait(60)
        services.wait_for_writes()
        yield services


@contextmanager
def empty_store(services):
    """The settings of a fleet with a database and an S3 prefix of its own."""
    name = f"test_{uuid4().hex}"
    sql(services.database_url(), f"CREATE DATABASE {name}")
    settings = services.settings
    yield settings | {
        "KNOWTREE_DATABASE_URL": services.database_url(name),
        "KNOWTREE_S3_URL": f"{settings['KNOWTREE_S3_URL']}/{name}",
    }
    sql(services.database_url(), f"DROP DATABASE {name} WITH (FORCE)")


def sql(url, statement, *parameters):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement, parameters or None)
        return cursor.fetchall() if cursor.description else None


@contextmanager
def served():
    """The API in a thread of this process, on the environment's settings. Gives the service and its URL."""
    with closing(Service(Settings.load(), loopback=True)) as service:
        (port,) = free_ports(1)
        server = uvicorn.Server(uvicorn.Config(app.create(service), HOST, port, log_config=None))
        thread = Thread(target=server.run)
        thread.start()
        try:
            eventually(lambda: server.started)
            yield service, f"http://{HOST}:{port}"
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def chromium():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        raise Missing("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"it did not happen within {seconds} s"
        time.sleep(0.02)
    return found


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def client(url, key=None):
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    return httpx.Client(base_url=url, headers=headers, timeout=60, verify=False)  # loads no certificates


class Rig(ExitStack):
    """An API process, and the workers that are asked for. All are killed on exit."""

    def __init__(self, folder, settings, module="tests.cli.quick"):
        super().__init__()
        (folder / "metrics").mkdir(parents=True)
        self.settings = {**settings, "PROMETHEUS_MULTIPROC_DIR": str(folder / "metrics")}
        self.fleet = Fleet(folder, self.settings, module)
        (self.port,) = free_ports(1)
        self.url = f"http://{HOST}:{self.port}"
        self.database = self.enter_context(closing(Postgres(settings["KNOWTREE_DATABASE_URL"])))
        self.api = self.run(self.fleet.api(self.port))

    def run(self, daemon):
        self.callback(daemon.kill)
        return daemon.start()

    def worker(self, queues=ALL_QUEUES, processes=2, more=()):
        return self.run(self.fleet.worker(queues, processes, f"worker-{uuid4().hex[:6]}", more))

    def tenant(self, name, **caps):
        """Its key."""
        self.api.wait(60)
        return accounts.create(self.database, name, Caps(**caps)).api_key

    def kb(self, key, name="default", **options):
        return self.enter_context(KnowledgeBase(name, url=self.url, api_key=key, **options))

    def sql(self, statement, *parameters):
        return sql(self.settings["KNOWTREE_DATABASE_URL"], statement, *parameters)

    def logged(self, **wanted):
        """The entries of all logs that have these values. Every line must be JSON."""
        texts = (log.read_text() for log in self.fleet.folder.glob("*.log"))
        entries = (json.loads(line) for text in texts for line in text.split("\n")[:-1])
        return [entry for entry in entries if wanted.items() <= entry.items()]
