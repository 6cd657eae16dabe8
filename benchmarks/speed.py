"""How fast `add` is: python -m benchmarks.speed [FOLDER]

FOLDER is timed with the built-in models. The other rows use made-up articles and the simulated
model and embedder, so they measure Knowtree's own work alone.
"""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from unittest import mock

from knowtree import KnowledgeBase
from knowtree.documents.formats import FORMATS
from knowtree.models.embedder import Embedder
from knowtree.shared.text import count_words
from simulator import embedder
from tests.samples import EXAMPLES, article


def builtin(folder: Path, scratch: Path) -> None:
    files = [path for path in folder.rglob("*") if path.suffix in FORMATS]
    words = sum(count_words(KnowledgeBase.text(path)) for path in files)
    with KnowledgeBase(home=scratch / "builtin", model_url=None, model=None) as kb:
        start_up = seconds(lambda: kb.add(EXAMPLES / "sourdough-basics.md", name="warm-up"))
        kb.remove("warm-up")
        taken = seconds(lambda: kb.add(*files))
        print(
            f"built-in: start-up {start_up:.1f} s; {words:,.0f} words, {kb.status().cards:,} cards,", end=" "
        )
        print(f"{taken / words * 10_000:.1f} s per 10,000 words")


def slots(scratch: Path) -> None:
    """The share of 32 slots that is kept busy, at half a second a call."""
    folder = articles(scratch, range(200))
    with served(scratch / "slots", latency=0.5) as kb:
        taken = seconds(lambda: kb.add(folder))
        usage = kb.usage()
    print(f"200 documents: {usage.model_calls * 0.5 / 32 / taken:.0%} of 32 slots busy;", end=" ")
    print(f"{1000 * usage.prompt_tokens / usage.source_tokens:,.0f} prompt tokens per 1,000 source tokens")


def growth(scratch: Path) -> None:
    """Seconds to add and to remove one 3,000-token document, as the knowledge base grows."""
    with served(scratch / "growth", latency=0) as kb:
        held = 0
        for size in (10, 100, 500):
            kb.add(articles(scratch, range(held, size)))
            held = size
            probes = sorted(articles(scratch, range(1000 + size, 1005 + size)).iterdir())
            adds = [seconds(lambda path=path: kb.add(path)) for path in probes]
            removes = [seconds(lambda path=path: kb.remove(path.name)) for path in probes]
            print(f"among {size} documents: add {median(adds):.2f} s, remove {median(removes):.2f} s")


@contextmanager
def served(home: Path, latency: float) -> Iterator[KnowledgeBase]:
    with (
        simulator_url(latency) as url,
        KnowledgeBase(home=home, model_url=url, model="simulated", model_concurrency=32) as kb,
    ):
        yield kb


@contextmanager
def simulator_url(latency: float) -> Iterator[str]:
    """The simulator has a process of its own, so that its work is not counted as Knowtree's."""
    command = [sys.executable, "-m", "simulator", "--latency", str(latency)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[0].partition("=")[2]
        finally:
            server.kill()


def articles(scratch: Path, seeds: range) -> Path:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    for seed in seeds:
        (folder / f"{seed}.md").write_text(article(seed))
    return folder


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        builtin(Path(sys.argv[1]) if sys.argv[1:] else EXAMPLES, Path(temporary))
        print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10:,.0f} MB")
        with mock.patch.object(Embedder, "embed", embedder.embed):
            slots(Path(temporary))
            growth(Path(temporary))
