"""Runs of the local fleet: a worker for each queue, the real embedder, and the simulated chat model."""

import os
import random
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks import corpora
from benchmarks.capacity.model import Costs, Fleet, Simulation, StageCost
from benchmarks.stand_ins import seconds, simulator_url
from knowtree.shared.reports import Stage
from knowtree.shared.text import count_tokens
from knowtree.store import turns
from tests import rig

TOKENS = 3000  # of a document
CROWD = 10_000  # tenants


@dataclass(frozen=True)
class Run:
    corpus: str
    documents: int
    tenants: int
    latency: float
    threads: int
    embedders: int = 1

    def predicted(self, costs):
        """Its seconds."""
        cores = dict.fromkeys(Stage, 1) | {"embed": self.embedders}
        slots = cores | dict.fromkeys(("extract", "judge"), self.threads)
        fleet = Fleet(slots, cores | {"api": 1}, 32, lambda *_: self.latency, len(os.sched_getaffinity(0)))
        return Simulation(costs, fleet).run((0, n % self.tenants) for n in range(self.documents)).seconds


@contextmanager
def services():
    for name in [name for name in os.environ if name.startswith("KNOWTREE_")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as folder, rig.running_services(Path(folder, "services")) as running:
        yield running


@contextmanager
def started(running, data, run):
    """The fleet, its workers by queue, and a function that adds the run's documents and waits for them."""
    with (
        rig.empty_store(running) as settings,
        simulator_url(run.latency) as url,
        tempfile.TemporaryDirectory() as folder,
    ):
        models = {"MODEL_URL": url, "MODEL": "simulated", "MODEL_CONCURRENCY": str(run.threads)}
        settings |= {f"KNOWTREE_{name}": value for name, value in models.items()} | {"OMP_NUM_THREADS": "1"}
        with rig.Rig(Path(folder, "fleet"), settings, "knowtree") as fleet:
            workers = {
                stage: fleet.worker(stage, run.embedders if stage == "embed" else 1) for stage in Stage
            }
            first, *files = _documents(data, run, Path(folder))
            fleet.kb(fleet.tenant("warm-up")).add(first)
            rig.eventually(lambda: len(fleet.logged(message="ready", queues=["embed"])) == run.embedders)
            kbs = [fleet.kb(fleet.tenant(f"tenant{n}")) for n in range(run.tenants)]

            def add():
                with ThreadPoolExecutor(run.tenants) as pool:
                    list(
                        pool.map(
                            lambda n: kbs[n].add(*files[n :: run.tenants], wait=False), range(run.tenants)
                        )
                    )
                while _has_jobs(fleet):
                    time.sleep(0.2)

            yield fleet, workers, add


def measure(running, data, run):
    with started(running, data, run) as (fleet, workers, add):
        daemons = {**workers, "api": fleet.api, "database": running.postgres}
        groups = {name: daemon.process for name, daemon in daemons.items()} | {"all": psutil.Process()}

        def spent(work):
            before, taken = {name: _cpu(one) for name, one in groups.items()}, seconds(work)
            return taken, {name: _cpu(one) - before[name] for name, one in groups.items()}

        resting, idle = spent(lambda: time.sleep(10))
        earlier = Counter(one["stage"] for one in fleet.logged(result="done"))
        taken, cpu = spent(add)
        cpu = {name: cpu[name] - idle[name] * taken / resting for name in cpu}
        jobs = Counter(one["stage"] for one in fleet.logged(result="done")) - earlier
        totals = "SELECT stage, count(*), sum(prompt_tokens), sum(output_tokens) FROM usage"
        calls = {
            stage: sums for stage, *sums in fleet.sql(f"{totals} WHERE tenant <> 'warm-up' GROUP BY stage")
        }
        ((tokens,),) = fleet.sql("SELECT avg(source_tokens)::float FROM version")
        for worker in workers.values():
            worker.kill()
        return Costs(
            tokens,
            {
                stage: StageCost(
                    jobs[stage] / run.documents,
                    *(n / jobs[stage] for n in (cpu[stage], *calls.get(stage, ()))),
                )
                for stage in Stage
            },
            _indexing_share(fleet),
            cpu["api"] / run.documents,
            cpu["database"] / jobs.total(),
            (cpu["all"] - sum(cpu[name] for name in daemons)) / jobs.total(),
            _claim_seconds(fleet),
            idle["all"] / resting,
        )


def _indexing_share(fleet):
    """A document's first jobs in `embed`, one for each chunk, are for its passages."""
    chunks = Counter(one["document"] for one in fleet.logged(result="done", stage="extract"))
    taken = Counter()
    for one in sorted(fleet.logged(result="done", stage="embed"), key=lambda one: one["job"]):
        chunks[one["document"]] -= 1
        taken[chunks[one["document"]] >= 0] += one["seconds"]
    return taken[True] / taken.total()


def _has_jobs(fleet):
    with fleet.database.read() as transaction:
        return transaction.exec_driver_sql("SELECT 1 FROM job LIMIT 1").scalar()


def _claim_seconds(fleet):
    """With a job waiting for each of many tenants."""
    fleet.sql("INSERT INTO tenant (name) SELECT 'crowd' || n FROM generate_series(1, %s) n", CROWD)
    fleet.sql(
        """INSERT INTO job (kb_id, tenant_id, stage, payload, state, attempts, due_at, created_at)
        SELECT (SELECT min(id) FROM kb), id, 'extract', '{}', 'waiting', 0, 0, 0 FROM tenant"""
    )
    fleet.sql("ANALYZE")

    def claim():
        with fleet.database.write() as transaction:
            assert turns.claim(transaction, Stage.EXTRACT, 600, turns.Scope(spends=True))

    return sorted(seconds(claim) for _ in range(21))[10]


def _cpu(process):
    return sum(sum(one.cpu_times()[:4]) for one in (process, *process.children(recursive=True)))


def _documents(data, run, folder):
    """One more than the run has, to warm the workers up."""
    records = corpora.lines(data / "multihop" / run.corpus / "corpus.jsonl")
    random.Random(repr(run)).shuffle(records)
    for number in range(run.documents + 1):
        text = f"# Notes {number}\n"
        while count_tokens(text) < TOKENS:
            record = records.pop()
            text += f"\n## {record['title']}\n\n{record['text']}\n"
        (file := folder / f"{number}.md").write_text(text, "utf-8")
        yield file
