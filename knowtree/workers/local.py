"""The laptop's runner: threads in this process work through one knowledge base's jobs."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from threading import Thread

from knowtree.shared.reports import Progress, Stage
from knowtree.shared.settings import Role
from knowtree.store import jobs
from knowtree.store.jobs import Job
from knowtree.workers.context import Context
from knowtree.workers.execute import release, run_next, sweep

POLL_SECONDS = 0.1
OnProgress = Callable[[Sequence[Progress]], None]

_ROLES: dict[Stage, Role] = {Stage.EXTRACT: "extract", Stage.JUDGE: "judge"}


@dataclass(eq=False)
class _Lane:
    """Stages that share some threads. An earlier one in the list goes first."""

    stages: list[Stage]
    free: int


@dataclass(eq=False)
class _Attempt:
    lane: _Lane
    stage: Stage
    job: Job | None = None
    outcome: bool | BaseException = False


class LocalRunner:
    def __init__(self, context: Context, on_progress: OnProgress | None = None) -> None:
        self._context = context
        self._on_progress = on_progress
        self._running: set[_Attempt] = set()
        self._ended: SimpleQueue[_Attempt] = SimpleQueue()
        self._done = Counter[Stage]()
        self._stop: BaseException | None = None
        self._swept_at = self._reported_at = float("-inf")

        remote = [stage for stage, role in _ROLES.items() if not context.models.is_builtin(role)]
        # One thread computes, last stage first: documents finish one by one, the same way each time.
        local = [stage for stage in reversed(Stage) if stage not in remote]
        self._lanes = [_Lane(local, 1)]
        if remote:
            local.remove(Stage.PARSE)  # in a lane of its own, so that the model never waits for the embedder
            self._lanes += [_Lane([Stage.PARSE], 1), _Lane(remote[::-1], context.settings.model_concurrency)]
        self._remote = remote

    def drain(self) -> None:
        """Return when no job is left, whoever ran it. Raises what stopped a model from working at all."""
        backlog = self._report()
        if self._remote and backlog:
            self._context.models.client().probe()
        try:
            while self._running or (self._stop is None and self._report()):
                if time.monotonic() - self._swept_at > self._context.settings.lease / 5:
                    sweep(self._context, [attempt.job.lease for attempt in self._running if attempt.job])
                    self._swept_at = time.monotonic()
                if self._stop is None:
                    self._start()
                self._collect()
                if time.monotonic() - self._reported_at > 2 * POLL_SECONDS:
                    self._report()
        finally:
            for attempt in self._running:  # interrupted: the next run need not wait for these leases
                if attempt.job:
                    release(self._context, attempt.job)
        if self._stop is not None:
            raise self._stop

    def _start(self) -> None:
        with self._context.database.read() as transaction:
            for lane in self._lanes:
                for stage in lane.stages:
                    unclaimed = sum(a.stage is stage and a.job is None for a in self._running)
                    due = (
                        jobs.due(transaction, self._context.base.id, stage, lane.free + unclaimed)
                        if lane.free
                        else 0
                    )
                    for _ in range(due - unclaimed):
                        attempt = _Attempt(lane, stage)
                        lane.free -= 1
                        self._running.add(attempt)
                        Thread(target=self._work, args=(attempt,), daemon=True).start()

    def _work(self, attempt: _Attempt) -> None:
        try:
            attempt.outcome = run_next(self._context, attempt.stage, lambda job: setattr(attempt, "job", job))
        except BaseException as error:
            attempt.outcome = error
        self._ended.put(attempt)

    def _collect(self) -> None:
        with suppress(Empty):
            attempt = self._ended.get(timeout=POLL_SECONDS)
            while True:
                self._running.remove(attempt)
                attempt.lane.free += 1
                if isinstance(attempt.outcome, BaseException):
                    self._stop = self._stop or attempt.outcome
                else:
                    self._done[attempt.stage] += attempt.outcome
                attempt = self._ended.get_nowait()

    def _report(self) -> dict[Stage, int]:
        with self._context.database.read() as transaction:
            backlog = jobs.backlog(transaction, self._context.base.id)
        self._reported_at = time.monotonic()
        if self._on_progress:
            self._on_progress(
                [
                    Progress(stage, self._done[stage], self._done[stage] + backlog.get(stage, 0))
                    for stage in Stage
                ]
            )
        return backlog
