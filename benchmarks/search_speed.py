"""Warm search over 100,000 passages, through each interface: python -m benchmarks.search_speed DATA

The passages are real sentences from DATA/multihop, drawn afresh into paragraphs, and the queries its real
questions. To spare an hour, the stored vectors are simulated; each query is embedded by the real model.
"""

import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psutil

from benchmarks import corpora
from knowtree import KnowledgeBase
from knowtree.models.embedder import Embedder
from simulator import embedder
from tests import rig

DOCUMENTS, PARAGRAPHS, QUERIES = 1000, 100, 300


def fill(kb, data):
    records = [
        one for name in corpora.MULTIHOP for one in corpora.lines(data / "multihop" / name / "corpus.jsonl")
    ]
    chance = random.Random(0)

    def section():
        one, other = chance.sample(records, 2)
        sentences = [*one["text"].split(". ")[:2], chance.choice(other["text"].split(". "))]
        return f"## {one['title']}\n\n{'. '.join(sentences)}"

    texts = ("\n\n".join(section() for _ in range(PARAGRAPHS)) for _ in range(DOCUMENTS))
    file = kb.settings.home / "corpus.jsonl"
    file.write_text("".join(json.dumps({"id": str(n), "text": text}) + "\n" for n, text in enumerate(texts)))
    with patch.object(Embedder, "embed", embedder.embed):
        kb.add(file, cards=False)


def timed(name, search, queries):
    started = time.perf_counter()
    search(queries[0])
    first, seconds = time.perf_counter() - started, []
    for query in queries:
        started = time.perf_counter()
        search(query)
        seconds.append(time.perf_counter() - started)
    median, p95 = np.percentile(seconds, [50, 95]) * 1000
    print(f"{name}: the first takes {first:.1f} s; then median {median:.0f} ms, p95 {p95:.0f} ms")


def main(data):
    os.environ["KNOWTREE_HOME"] = str((corpora.HOME / "large").absolute())
    asked = [
        one["question"]
        for name in corpora.MULTIHOP
        for one in corpora.lines(data / "multihop" / name / "questions.jsonl")
    ]
    queries = random.Random(0).sample(asked, QUERIES)
    with KnowledgeBase() as kb:
        if kb._backend.summary().documents < DOCUMENTS or kb._backend.summary().jobs:
            fill(kb, data)
        timed("Python", kb.search, queries)
        with kb._backend.context.database.read() as transaction:
            size = kb._backend.context.catalogue.view(transaction, kb._backend.base.id).passages.size
        print(f"{size:,} passages; {psutil.Process().memory_info().rss / 2**30:.1f} GB in memory")
    with rig.served() as (_, url), KnowledgeBase(url=url) as client:
        timed("HTTP", client.search, queries)
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "knowtree", "search", queries[0]], check=True, capture_output=True)
    print(f"A whole command takes {time.perf_counter() - started:.1f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
