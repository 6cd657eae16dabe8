"""One Celery worker, whose tasks each run one job."""

import logging
import os
import signal
import socket
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import cache, partial
from threading import Lock, Thread
from typing import Literal

from celery import platforms, signals

from knowtree.documents import limits
from knowtree.shared import logs, metrics
from knowtree.shared.errors import KnowtreeError, Unavailable
from knowtree.shared.reports import Stage
from knowtree.shared.settings import Settings
from knowtree.store import jobs
from knowtree.store.jobs import Job
from knowtree.workers.context import Context
from knowtree.workers.execute import run_next
from knowtree.workers.queues import Queues, celery_app, queue_name, task_name

PATIENCE = 30  # seconds that a result waits for a restarting database, before it is thrown away
REST = 1  # seconds that a slot stays idle after it met a service that is down

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Crew:
    """Stages that share a pool."""

    stages: Sequence[Stage]
    pool: Literal["prefork", "threads"]
    size: int
    express: bool
    """It takes only the jobs of tenants with little else waiting, and so is mostly free for them."""


class Shift:
    """The jobs that one process is running. Safe to share between threads."""

    def __init__(self, settings: Settings, crew: Crew) -> None:
        self._express = crew.express
        self._context = Context(settings, PATIENCE)
        self._queues = Queues(self._context)
        self._leases: set[str] = set()
        # A job that may be what kills workers runs beside no other such job, and so takes none down with it.
        self._suspect = Lock()
        Thread(target=self._keep_leases, daemon=True).start()
        metrics.start_at_zero(self._context.chat_models())
        with suppress(Unavailable):  # each job will say so
            self._context.models.warm_up(crew.stages)
        log.info("ready", extra={"queues": crew.stages})

    def work(self, stage: Stage) -> None:
        job, has_lock = None, self._suspect.acquire(blocking=False)

        def claimed(found: Job) -> None:
            nonlocal job, has_lock
            job = found
            self._leases.add(job.lease)
            if has_lock and not job.suspected:
                has_lock = False
                self._suspect.release()
            self._queues.wake()

        try:
            run_next(self._context, stage, on_claim=claimed, suspects=has_lock, express=self._express)
        except KnowtreeError:
            time.sleep(REST)
        finally:
            if has_lock:
                self._suspect.release()
            if job:
                self._leases.remove(job.lease)
                self._queues.wake()

    def _keep_leases(self) -> None:
        lease = self._context.settings.lease
        while True:
            time.sleep(lease / 5)
            if held := self._leases.copy():
                with suppress(KnowtreeError), self._context.database.write() as transaction:
                    jobs.renew(transaction, held, lease)


def serve(settings: Settings, crew: Crew) -> None:
    """Work until SIGTERM, and then finish the jobs in hand. It dies with its supervisor."""
    assert settings.redis_url is not None
    platforms.set_pdeathsig("SIGKILL")  # type: ignore[attr-defined]
    _keep_the_log_json()
    shift = cache(partial(Shift, settings, crew))  # made after the fork: nothing open is shared
    app = celery_app(settings.redis_url.get_secret_value())
    app.conf.update(
        worker_proc_alive_timeout=settings.job_timeout,  # a process may first have to download its model
        worker_pool_start_method="fork",
    )

    def register(stage: Stage) -> None:
        @app.task(name=task_name(stage), shared=False)
        def work() -> None:
            ready = shift()
            # Among threads, each model call has a limit of its own.
            with _time_limit(settings.job_timeout) if crew.pool == "prefork" else nullcontext():
                ready.work(stage)

    for stage in crew.stages:
        register(stage)
    if crew.pool == "prefork":
        signals.worker_process_init.connect(lambda **_: shift(), weak=False)
    else:
        shift()
    app.Worker(
        hostname=f"{'+'.join(crew.stages)}@{socket.gethostname()}",
        queues=[queue_name(stage, crew.express) for stage in crew.stages],
        pool_cls=crew.pool,
        concurrency=crew.size,
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """The alarm kills this process. Celery's own limit cannot be wound back for each page of a scan."""

    def wind() -> None:
        signal.setitimer(signal.ITIMER_REAL, seconds)

    wind()
    limits.on_slow_page.append(wind)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        limits.on_slow_page.remove(wind)


def _keep_the_log_json() -> None:
    logs.start()
    signals.setup_logging.connect(lambda **_: None, weak=False)  # or Celery replaces our handler
    logging.getLogger("multiprocessing").handlers = logging.root.handlers  # the pool's does not propagate
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Celery announces its shutdown there, as text
