"""Large knowledge bases of simulated cards. Each is kept, so that only a first run waits for it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import texts
from benchmarks.stand_ins import quick_embedder, served
from knowtree.shared.batches import batches

SIZES = (50, 500, 5000)
UNSEEN = range(900, 927)  # of the documents: real text that none of these knowledge bases has


def files(source: Path | None) -> tuple[list[Path], list[Path]]:
    """Those that they hold, and those that they do not."""
    found = texts.documents(source, SIZES[-1] + len(UNSEEN))
    return [file for n, file in enumerate(found) if n not in UNSEEN], [found[n] for n in UNSEEN]


def home(source: Path | None, size: int) -> Path:
    held, _ = files(source)
    kept = held[0].parent.with_name(f"{held[0].parent.name}-{size}")
    if not kept.exists():
        with quick_embedder(), served(growing := kept.with_suffix(".part"), slots=2) as kb:
            for batch in batches(held[len(kb.status().documents) : size], 50):
                assert not kb.add(*batch).stopped
            for one in kb.status().documents:
                if one.status == "failed":  # it holds only headings
                    kb.remove(one.id)
        growing.rename(kept)
    return kept


@contextmanager
def copy(source: Path | None, size: int) -> Iterator[Path]:
    with TemporaryDirectory() as scratch:
        yield shutil.copytree(home(source, size), Path(scratch, "home"))
