"""The laptop's runner: threads in this process work through the jobs."""

import time
from collections import Counter
from collections.abc import Collection
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from threading import Event

from knowtree.shared.reports import OnProgress, Progress, Stage
from knowtree.store import backlog, jobs, turns
from knowtree.store.jobs import Job
from knowtree.workers.context import Context
from knowtree.workers.execute import release, run_next, sweep

POLL_SECONDS = 0.1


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

    def __init__(
        self,
        context: Context,
        kb_id: int | None,
        on_progress: OnProgress | None = None,
        stages: Collection[Stage] = tuple(Stage),
    ) -> None:
        """With no `kb_id` it serves every tenant, each in turn. Jobs of other `stages` are left."""
        self._stages = stages
        self._context = context
        self._kb_id = kb_id
        self._on_progress = on_progress
        self._running: dict[Future[bool], _Attempt] = {}
        self._done = Counter[Stage]()
        self._stop: BaseException | None = None
        self._swept_at = self._reported_at = float("-inf")

        self._remote = [stage for stage in context.chat_models() if stage in stages]
        # One thread computes, last stage first: documents finish one by one, the same way each time.
        local = [stage for stage in reversed(Stage) if stage in stages and stage not in self._remote]
        # But extraction is by far the slowest, so every document can be searched before it begins.
        local.sort(key=lambda stage: stage is Stage.EXTRACT)
        self._lanes = [_Lane(local, 1)]
        if self._remote:
            local.remove(Stage.PARSE)  # in a lane of its own, so that the model never waits for the embedder
            # More threads than slots, so that a request is ready whenever a reply comes back.
            threads = context.settings.model_concurrency * 3 // 2
            self._lanes += [_Lane([Stage.PARSE], 1), _Lane(self._remote, threads)]

    def drain(self, until: Event | None = None) -> None:
        """Return when no job is left, whoever ran it. Raises what stopped a model from working at all."""
        if self._remote and self._kb_id is not None and self._report():
            self._context.models.client().probe()
        try:
            while self._running or (self._stop is None and self._report()):
                if until and until.is_set():
                    break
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
            with self._context.database.write() as transaction:
                jobs.renew(transaction, [job.lease for job in self._held()], self._context.settings.lease)
            sweep(self._context, self._kb_id)
            self._swept_at = time.monotonic()
        if time.monotonic() - self._reported_at > 2 * POLL_SECONDS:
            self._report()

    def _start(self) -> None:
        with self._context.database.read() as transaction:
            with_room = ((lane, stage) for lane in self._lanes for stage in lane.stages if lane.free)
            for lane, stage in with_room:
                if self._kb_id is None and not turns.is_open(
                    transaction, stage, turns.Scope(stage in self._remote)
                ):
                    continue
                unclaimed = sum(a.stage is stage and a.job is None for a in self._running.values())
                due = backlog.due(transaction, self._kb_id, stage, lane.free + unclaimed)
                for _ in range(due - unclaimed):
                    attempt = _Attempt(lane, stage)
                    lane.free -= 1
                    future = lane.pool.submit(run_next, self._context, stage, self._kb_id, attempt.claimed)
                    self._running[future] = attempt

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
            left = backlog.by_stage(transaction, self._kb_id)
        self._reported_at = time.monotonic()
        if self._on_progress:
            done = self._done
            self._on_progress([Progress(s, done[s], done[s] + left.get(s, 0)) for s in Stage])
        return {stage: count for stage, count in left.items() if stage in self._stages}
