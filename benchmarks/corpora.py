"""Labelled question sets, each added with --no-cards to a knowledge base that is kept for the next run."""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path

from knowtree import KnowledgeBase
from knowtree.answering.search import Searcher

MULTIHOP = ("2wiki", "hotpotqa", "musique")
SINGLE_HOP = {"squad": ("qa_squad_train_du", 1000), "cmrc": ("qa_zh_cmrc2018_trial", 256)}
HOME = Path("build/corpora")


@dataclass(frozen=True)
class Question:
    text: str
    documents: frozenset[str]
    """Their names. Each is one paragraph."""


@dataclass(frozen=True)
class Corpus:
    name: str
    kb: KnowledgeBase
    questions: list[Question]

    def searcher(self, **options):
        context, base = self.kb._backend.context, self.kb._backend.base
        return Searcher(context.database, context.catalogue, context.models.embedder, base.id, **options)


def multihop(data, name, titled=True):
    folder = data / "multihop" / name
    records = lines(folder / "corpus.jsonl")
    ids = {record["title"]: record["id"] for record in records}
    questions = [
        Question(
            one["question"], frozenset(one.get("supporting_ids") or map(ids.get, one["supporting_titles"]))
        )
        for one in lines(folder / "questions.jsonl")
    ]
    if not titled:
        name, records = f"{name} untitled", [record | {"title": None} for record in records]
    return _corpus(name, records, questions)


def single_hop(data, name):
    """Every third paragraph's first question, so that the ranker does not expect a hop in every one."""
    file, count = SINGLE_HOP[name]
    paragraphs = lines(data / "train" / f"{file}.jsonl.gz")[:count]
    records = [
        {"id": str(n), "title": one["title"], "text": one["paragraph"]} for n, one in enumerate(paragraphs)
    ]
    asked = list(enumerate(paragraphs))[:: max(1, count // 300)]
    return _corpus(
        name, records, [Question(one["qas"][0]["question"], frozenset([str(n)])) for n, one in asked]
    )


def _corpus(name, records, questions):
    kb = KnowledgeBase(name, home=HOME / name)
    if kb._backend.summary().documents < len(records) or kb._backend.summary().jobs:
        (file := HOME / name / "corpus.jsonl").write_text("".join(json.dumps(one) + "\n" for one in records))
        assert not kb.add(file, cards=False).stopped
    return Corpus(name, kb, questions)


def lines(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]
