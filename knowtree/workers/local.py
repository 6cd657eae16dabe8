"""The laptop's runner: threads in this process work through one knowledge base's jobs."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass

from knowtree.shared.reports import Progress, Stage
from knowtree.shared.settings import Role
from knowtree.store import jobs
from knowtree.store.jobs import Job
from knowtree.workers.context import Context
from knowtree.workers.execute import release, run_next, sweep

POLL_SECONDS = 0.1
OnProgress = Callable[[Sequence[Progress]], None]

_ROLES: dict[Stage, Role] = {Stage.JUDGE: "judge", Stage.EXTRACT: "extract"}


class _Lane:
    """Stages that share some threads. An earlier one in the list goes first."""

    def __init__(self, stages: list[Stage], threads: int) -> None:
        self.stages, self.free, self.pool = stages, threads, ThreadPoolExecutor(threads)


@dataclass
class _Attempt:
    lane: _Lane
    stage: Stage
    job: Job | None = None

    def claimed(self, job: Job) -> None:
        self.job = job


class LocalRunner:
    """For one use."""

    def __init__(self, context: Context, on_progress: OnProgress | None = None) -> None:
        self._context = context
        self._on_progress = on_progress
        self._running: dict[Future[bool], _Attempt] = {}
        self._done = Counter[Stage]()
        self._stop: BaseException | None = None
        self._swept_at = self._reported_at = float("-inf")

        self._remote = [stage for stage, role in _ROLES.items() if not context.models.is_builtin(role)]
        # One thread computes, last stage first: documents finish one by one, the same way each time.
        local = [stage for stage in reversed(Stage) if stage not in self._remote]
        self._lanes = [_Lane(local, 1)]
        if self._remote:
            local.remove(Stage.PARSE)  # in a lane of its own, so that the model never waits for the embedder
            self._lanes += [_Lane([Stage.PARSE], 1), _Lane(self._remote, context.settings.model_concurrency)]

    def drain(self) -> None:
        """Return when no job is left, whoever ran it. Raises what stopped a model from working at all."""
        if self._remote and self._report():
            self._context.models.client().probe()
        try:
            while self._running or (self._stop is None and self._report()):
                self._keep_house()
                if self._stop is None:
                    self._start()
                self._collect()
        finally:
            for lane in self._lanes:
                lane.pool.shutdown(wait=False)
            for job in self._held():  # interrupted: the next run need not wait for these leases
                release(self._context, job)
        if self._stop is not None:
            raise self._stop

    def _held(self) -> list[Job]:
        return [attempt.job for attempt in self._running.values() if attempt.job]

    def _keep_house(self) -> None:
        if time.monotonic() - self._swept_at > self._context.settings.lease / 5:
            sweep(self._context, [job.lease for job in self._held()])
            self._swept_at = time.monotonic()
        if time.monotonic() - self._reported_at > 2 * POLL_SECONDS:
            self._report()

    def _start(self) -> None:
        with self._context.database.read() as transaction:
            with_room = ((lane, stage) for lane in self._lanes for stage in lane.stages if lane.free)
            for lane, stage in with_room:
                unclaimed = sum(a.stage is stage and a.job is None for a in self._running.values())
                due = jobs.due(transaction, self._context.base.id, stage, lane.free + unclaimed)
                for _ in range(due - unclaimed):
                    attempt = _Attempt(lane, stage)
                    lane.free -= 1
                    self._running[lane.pool.submit(run_next, self._context, stage, attempt.claimed)] = attempt

    def _collect(self) -> None:
        if not self._running:
            time.sleep(POLL_SECONDS)  # what is left is backing off, or another process has it
        for future in wait(self._running, POLL_SECONDS, FIRST_COMPLETED).done:
            attempt = self._running.pop(future)
            attempt.lane.free += 1
            if error := future.exception():
                self._stop = self._stop or error
            else:
                self._done[attempt.stage] += future.result()

    def _report(self) -> dict[Stage, int]:
        with self._context.database.read() as transaction:
            backlog = jobs.backlog(transaction, self._context.base.id)
        self._reported_at = time.monotonic()
        if self._on_progress:
            done = self._done
            self._on_progress([Progress(s, done[s], done[s] + backlog.get(s, 0)) for s in Stage])
        return backlog
