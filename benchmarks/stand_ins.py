"""Knowtree with the simulated model and embedder, and the means to time it."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from knowtree import KnowledgeBase
from knowtree.models.embedder import Embedder
from simulator import embedder

SLOTS = 32


@contextmanager
def simulator_url(latency: float, slots: int = SLOTS) -> Iterator[str]:
    """The simulator has a process of its own, so that its work is not counted as Knowtree's."""
    command = [sys.executable, "-m", "simulator", "--latency", str(latency), "--slots", str(slots)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[0].partition("=")[2]
        finally:
            server.kill()


@contextmanager
def served(home: Path, latency: float = 0, slots: int = SLOTS, **settings) -> Iterator[KnowledgeBase]:
    with (
        simulator_url(latency) as url,
        KnowledgeBase(home=home, model_url=url, model="simulated", model_concurrency=slots, **settings) as kb,
    ):
        yield kb


@contextmanager
def quick_embedder() -> Iterator[list[float]]:
    """Gives a list of the CPU seconds that each of its calls took."""
    spent = []

    def embed(*arguments):
        started = time.thread_time()
        vectors = embedder.embed(*arguments)
        spent.append(time.thread_time() - started)
        return vectors

    with mock.patch.object(Embedder, "embed", embed):
        yield spent


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
