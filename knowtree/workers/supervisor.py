"""`knowtree worker`: keep Celery workers running, and sweep.

Every supervisor sweeps, so the fleet recovers as long as any one of them is left.
"""

import logging
import multiprocessing
import signal
import time
from collections.abc import Collection
from contextlib import closing
from multiprocessing.process import BaseProcess
from threading import Event

from knowtree.shared.errors import KnowtreeError
from knowtree.shared.reports import Stage
from knowtree.shared.settings import Settings
from knowtree.workers import tasks
from knowtree.workers.context import Context
from knowtree.workers.execute import sweep
from knowtree.workers.queues import Queues
from knowtree.workers.tasks import Crew

SWEEP_SECONDS = 1
START_SECONDS = 20  # a worker that gives up this early would only do so again

log = logging.getLogger(__name__)


def supervise(settings: Settings, stages: Collection[Stage], processes: int, *, express: bool) -> None:
    """Return after SIGTERM or SIGINT, once the jobs in hand are finished."""
    settings.require_fleet()
    stopping = Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    with closing(Context(settings)) as context, closing(Queues(context)) as queues:
        context.storage.prepare()
        workers = {crew: _start(settings, crew) for crew in _crews(context, stages, processes, express)}
        sweeper, started = _Sweeper(context, queues), time.monotonic()
        try:
            while not stopping.wait(SWEEP_SECONDS):
                sweeper.sweep()
                for crew, worker in workers.items():
                    if worker.exitcode is None or stopping.is_set():
                        continue
                    if worker.exitcode > 0 and time.monotonic() < started + START_SECONDS:
                        raise KnowtreeError(f"the worker for {' and '.join(crew.stages)} cannot start")
                    log.error("a worker died", extra={"queues": crew.stages, "status": worker.exitcode})
                    workers[crew] = _start(settings, crew)
        finally:
            for worker in workers.values():
                worker.terminate()
            for worker in workers.values():
                worker.join()


def _crews(context: Context, stages: Collection[Stage], processes: int, express: bool) -> list[Crew]:
    """Threads for what waits on a chat model. Processes for what computes, and may crash or hang."""
    calling = tuple(stage for stage in Stage if stage in stages and stage in context.chat_models())
    computing = tuple(stage for stage in Stage if stage in stages and stage not in calling)
    crews = (
        Crew(calling, "threads", context.settings.model_concurrency, express),
        Crew(computing, "prefork", processes, express),
    )
    return [crew for crew in crews if crew.stages]


def _start(settings: Settings, crew: Crew) -> BaseProcess:
    process = multiprocessing.get_context("spawn").Process(target=tasks.serve, args=(settings, crew))
    process.start()
    return process


class _Sweeper:
    def __init__(self, context: Context, queues: Queues) -> None:
        self._context, self._queues = context, queues
        self._was_down = False

    def sweep(self) -> None:
        """Free the jobs of dead workers, and send again whatever messages are missing."""
        try:
            if self._was_down:
                # No worker could extend its leases meanwhile. Let them, before any is taken for dead.
                self._context.database.ping()
                time.sleep(self._context.settings.lease / 4)
            sweep(self._context)
            self._was_down = False
        except KnowtreeError as error:
            log.warning("the sweep failed", extra={"error": str(error)})
            self._was_down = True
        self._queues.wake()
