"""Knowtree's side, through `KnowledgeBase`. Its calls go over HTTP, and that work is counted as its own."""

import time
from collections import Counter
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks import grown
from benchmarks.peer import recipes
from benchmarks.stand_ins import quick_embedder, seconds, served
from knowtree import KnowledgeBase
from knowtree.evaluation.candidates import Pool
from knowtree.evaluation.material import gather
from knowtree.models.embedder import Embedder
from simulator import Simulator


def tokens(files):
    """With the real embedder, which decides how many pairs there are to judge."""
    with (
        TemporaryDirectory() as home,
        Simulator() as model,
        KnowledgeBase(home=home, model_url=model.url, model="simulated") as kb,
    ):
        assert kb.add(*files).ok
        documents = gather(kb)
    pool = Pool([document.mentions for document in documents], Embedder(kb.settings.embedder))
    spent = {True: Counter(), False: Counter()}
    for one in model.exchanges:
        spent[one.kind == "extract"] += recipes.cost(one.prompt, one.reply)
    return {
        "Knowtree": spent[True] + spent[False],
        "Knowtree, pairwise": spent[True] + recipes.pairwise(pool),
        "The plain recipe": recipes.plain(documents, pool),
    }


def slots(files, latency, warm_up):
    with quick_embedder(), TemporaryDirectory() as home:
        with served(Path(home, "first")) as kb:  # LightRAG's imports are not timed either
            kb.add(*warm_up)
        with served(Path(home, "timed"), latency) as kb:
            taken = seconds(lambda: kb.add(*files))
            assert kb.status().ok
            return {"calls": kb.usage().model_calls, "seconds": taken}


def growth(source, size, probes, warm_up):
    with quick_embedder() as embedding, grown.copy(source, size) as home, served(home) as kb:

        def own_cpu(work, argument):
            started = time.process_time() - sum(embedding)
            assert work(argument).ok
            return time.process_time() - sum(embedding) - started

        kb.add(*warm_up)  # as LightRAG does, the process then holds the vectors
        adds = [own_cpu(kb.add, probe) for probe in probes]
        return {"add": median(adds), "remove": median(own_cpu(kb.remove, probe.name) for probe in probes)}
