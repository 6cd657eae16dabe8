"""Whole `add` commands, with their peak memory: python -m benchmarks.adding [PATH...]

Each PATH is added with the built-in models. With none, 10,000 small files are added with the simulated model
and embedder. KNOWTREE_* settings hold.
"""

import os
import shlex
import sys
import tempfile
from pathlib import Path

from benchmarks import grown
from benchmarks.features import command
from benchmarks.stand_ins import simulator_url
from knowtree import KnowledgeBase
from knowtree.documents.formats import FORMATS
from knowtree.shared.text import count_words

SMALL_FILES = 10_000


def added(path, module="knowtree"):
    files = [file for file in (path, *path.rglob("*")) if file.suffix in FORMATS]
    words = sum(count_words(KnowledgeBase.text(file)) for file in files)
    with tempfile.TemporaryDirectory() as home:
        os.environ["KNOWTREE_HOME"] = home
        (taken, memory), (again, _) = (command(f"add {shlex.quote(str(path))}", module) for _ in range(2))
        with KnowledgeBase() as kb:
            print(
                f"{path.name}: {len(files):,} files, {words:,.0f} words, {kb.status().cards:,} cards in",
                end=" ",
            )
    print(f"{taken:.0f} s, {60 * words / taken:,.0f} words a minute, {memory:,.0f} MB; again {again:.1f} s")


def small_files():
    paragraphs = (
        one
        for file in grown.files(None)[0]
        for one in file.read_text("utf-8").split("\n\n")
        if len(one) > 200
    )
    with tempfile.TemporaryDirectory() as scratch, simulator_url(0) as url:
        os.environ.update(KNOWTREE_MODEL_URL=url, KNOWTREE_MODEL="simulated")
        (folder := Path(scratch, "paragraphs")).mkdir()
        for n, text in zip(range(SMALL_FILES), paragraphs, strict=False):
            (folder / f"{n}.md").write_text(text, "utf-8")
        added(folder, "tests.cli.quick")


if __name__ == "__main__":
    for given in sys.argv[1:]:
        added(Path(given))
    if not sys.argv[1:]:
        small_files()
