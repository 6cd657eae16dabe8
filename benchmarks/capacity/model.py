"""Documents passing through a fleet, as a simulation of its jobs."""

import json
import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import simpy

from knowtree.store.turns import COMPARED

FILE = Path(__file__).with_name("costs.json")
SLICE = 0.01  # seconds for which a process keeps a core that others share


@dataclass(frozen=True)
class StageCost:
    jobs: float
    """For one document. The rest is for one job."""
    cpu: float
    calls: float = 0
    prompt_tokens: float = 0
    output_tokens: float = 0


@dataclass(frozen=True)
class Costs:
    """Seconds are of one core."""

    source_tokens: float
    stages: dict[str, StageCost]
    indexing: float
    """The share of `embed` that goes to passages, whose jobs come before those for cards."""
    upload: float
    database: float
    """For one job, as is `others`: S3, Redis and the simulated model."""
    others: float
    claim: float
    """While 10,000 tenants wait in its queue."""
    idle: float
    """Cores that the local fleet uses with nothing to do."""

    @classmethod
    def load(cls):
        found = json.loads(FILE.read_text())
        return cls(**found | {"stages": {name: StageCost(**one) for name, one in found["stages"].items()}})


@dataclass(frozen=True)
class Fleet:
    slots: dict[str, int]
    """Jobs that each queue runs at once."""
    cores: dict[str, int]
    """Of each queue, and of `api` and `database`. A process has one, however many threads it has."""
    model_slots: int
    call_seconds: Callable[[float, float], float]
    """From the tokens read and written."""
    machine: int | None = None
    """The cores that all of it shares, if it is on one machine."""


@dataclass
class Outcome:
    seconds: float = 0
    latencies: list[float] = field(default_factory=list)
    busy: Counter = field(default_factory=Counter)
    """Seconds of work, by resource."""


class Simulation:
    def __init__(self, costs, fleet):
        self.costs, self.fleet, self.outcome = costs, fleet, Outcome()
        self.clock, self.chance = simpy.Environment(), random.Random(0)
        self.slots, self.cores = (
            {name: simpy.Resource(self.clock, count) for name, count in counts.items()}
            for counts in (fleet.slots, fleet.cores | {"model": fleet.model_slots})
        )
        self.machine = fleet.machine and simpy.Resource(self.clock, fleet.machine)
        self.writers = defaultdict(lambda: simpy.Resource(self.clock))
        self.waiting = defaultdict(Counter)

    def run(self, arrivals):
        """Each is the time of an upload, and its tenant, who has one knowledge base."""
        self.clock.run(self.clock.all_of([self.clock.process(self.document(*one)) for one in arrivals]))
        self.outcome.seconds = self.clock.now
        return self.outcome

    def document(self, at, tenant):
        yield self.clock.timeout(at)
        yield from self.compute("api", self.costs.upload)
        yield from self.job("parse", tenant)
        chunks = range(self.some(self.costs.stages["extract"].jobs))
        yield self.together(
            *(self.job("embed", tenant, 2 * self.costs.indexing) for _ in chunks),
            *(self.chunk(tenant) for _ in chunks),
        )
        yield from self.merge(tenant)
        for stage in ("refd", "judge"):
            yield self.together(
                *(self.job(stage, tenant) for _ in range(self.some(self.costs.stages[stage].jobs)))
            )
        for _ in range(self.some(self.costs.stages["merge"].jobs - 1)):
            yield from self.merge(tenant)
        self.outcome.latencies.append(self.clock.now - at)

    def chunk(self, tenant):
        yield from self.job("extract", tenant)
        yield from self.job("embed", tenant, 2 * (1 - self.costs.indexing))

    def merge(self, tenant):
        with self.writers[tenant].request() as turn:
            yield turn
            yield from self.job("merge", tenant)

    def job(self, stage, tenant, weight=1):
        cost, waiting = self.costs.stages[stage], self.waiting[stage]
        waiting[tenant] += 1
        with self.slots[stage].request() as slot:
            yield slot
            waiting[tenant] -= 1
            if not waiting[tenant]:
                del waiting[tenant]
            yield from self.compute(
                "database", self.costs.database + self.costs.claim * min(1, len(waiting) / COMPARED)
            )
            yield from self.compute(stage, weight * cost.cpu)
            yield from self.compute("others", self.costs.others)
            for _ in range(self.some(cost.calls)):
                tokens = (cost.prompt_tokens / cost.calls, cost.output_tokens / cost.calls)
                yield from self.hold("model", self.wait(self.fleet.call_seconds(*tokens)))

    def compute(self, name, seconds):
        work = self.share(seconds) if self.machine else self.wait(seconds)
        yield from self.hold(name, work) if name in self.cores else work

    def hold(self, name, work):
        with self.cores[name].request() as turn:
            yield turn
            started = self.clock.now
            yield from work
            self.outcome.busy[name] += self.clock.now - started

    def share(self, seconds):
        seconds /= 1 - self.costs.idle / self.fleet.machine
        for _ in range(slices := math.ceil(seconds / SLICE)):
            with self.machine.request() as core:
                yield core
                yield self.clock.timeout(seconds / slices)

    def wait(self, seconds):
        yield self.clock.timeout(seconds)

    def together(self, *works):
        return self.clock.all_of(list(map(self.clock.process, works)))

    def some(self, mean):
        return int(mean + self.chance.random())
