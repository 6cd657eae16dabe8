"""How well the fleet uses its model: python -m benchmarks.scaling

All of it shares this machine's cores. The model and the embedder are simulated.
"""

import tempfile
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from benchmarks import grown
from benchmarks.stand_ins import SLOTS, seconds, simulator_url
from tests import rig

WORKERS, THREADS, DOCUMENTS_EACH, SLOW_CALL = (1, 2, 4, 8), 2, 7, 4
DOCUMENTS, CALL = 200, 2


@contextmanager
def started(services, latency, extractors, threads):
    """The fleet, and a function that adds documents as a warm fleet's new tenant."""
    with (
        rig.empty_store(services) as settings,
        simulator_url(latency) as url,
        tempfile.TemporaryDirectory() as folder,
    ):
        settings |= {"KNOWTREE_MODEL_URL": url, "KNOWTREE_MODEL": "simulated", "OMP_NUM_THREADS": "1"}
        with rig.Rig(Path(folder), settings | {"KNOWTREE_MODEL_CONCURRENCY": str(SLOTS)}) as fleet:
            own = replace(fleet.fleet, settings=fleet.settings | {"KNOWTREE_MODEL_CONCURRENCY": str(threads)})
            workers = [fleet.worker("parse embed refd merge"), fleet.worker("judge")]
            workers += [fleet.run(own.worker("extract", 1, f"extract{n}")) for n in range(extractors)]
            for worker in workers:
                worker.wait()
            fleet.kb(fleet.tenant("warm-up")).add(*grown.files(None)[1][: max(4, extractors)])
            yield fleet.kb(fleet.tenant("timed"))


def linearity(services, files):
    rates = {}
    for count in WORKERS:
        with started(services, SLOW_CALL, count, THREADS) as kb:
            taken = seconds(lambda count=count: kb.add(*files[: count * DOCUMENTS_EACH]))
            rates[count] = 60 * kb.usage().chunks_extracted / taken
        print(
            f"{count} extraction workers: {rates[count]:.0f} chunks a minute,",
            f"{rates[count] / rates[1] / count:.0%} of linear",
        )


def slots(services, files):
    with started(services, CALL, 1, SLOTS * 5 // 4) as kb:
        taken, calls = seconds(lambda: kb.add(*files)), kb.usage().model_calls
    print(
        f"{len(files)} documents: {calls:,} calls of {CALL} s in {taken:.0f} s,",
        f"{calls * CALL / SLOTS / taken:.0%} of {SLOTS} slots",
    )


if __name__ == "__main__":
    held, _ = grown.files(None)
    with tempfile.TemporaryDirectory() as scratch, rig.running_services(Path(scratch)) as running:
        slots(running, held[:DOCUMENTS])
        linearity(running, held)
