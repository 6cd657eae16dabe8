"""Embed every node and passage again, as upkeep in the embed queue, and then look for candidates again."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np

from knowtree.knowledge.mentions import QUESTIONS_PER_TOPIC, topic_vector
from knowtree.models.embedder import Embedder
from knowtree.shared.batches import batches
from knowtree.shared.errors import UsageError
from knowtree.shared.reports import Stage
from knowtree.store import bases, jobs, passages, reindexing
from knowtree.store.database import Transaction
from knowtree.store.jobs import RUNNING, WAITING, Job
from knowtree.store.nodes import to_bytes
from knowtree.workers.context import Commit, Context, NotYet
from knowtree.workers.refd import NODES_PER_JOB, queue_search

K = TypeVar("K")

REINDEX_WAIT = 60  # seconds: tried sooner, many older jobs would crowd the reindex out. Its end wakes them.


def require_embedder(transaction: Transaction, kb_id: int, name: str, *, record: bool = False) -> None:
    """New text waits for a reindex to end, since its vectors would not fit among the old ones."""
    if (used := bases.require_embedder(transaction, kb_id, name)) not in (None, name):
        if jobs.exists(transaction, kb_id, None, WAITING, RUNNING):
            raise NotYet(REINDEX_WAIT)
        raise UsageError("a reindex has failed; `knowtree retry` goes on with it")
    if record and used is None:
        bases.record_embedder(transaction, kb_id, name)


def embed_windows(embedder: Embedder, texts: Mapping[K, Sequence[str]]) -> dict[K, bytes]:
    """Each passage's vectors, as they are stored."""
    vectors = embedder.embed([text for windows in texts.values() for text in windows])
    ends = np.cumsum([len(windows) for windows in texts.values()], dtype=int)
    return dict(zip(texts, map(to_bytes, np.split(vectors, ends)), strict=False))


def advance(transaction: Transaction, kb_id: int) -> None:
    """Queue what has no new vector, and once there is none, put the new vectors to use."""
    if bases.embedders(transaction, kb_id)[1] is None or reindexing.has_jobs(transaction, kb_id):
        return
    left = reindexing.left(transaction, kb_id)
    if payloads := [{kind: batch} for kind, ids in left.items() for batch in batches(ids, NODES_PER_JOB)]:
        jobs.add(transaction, kb_id, None, Stage.EMBED, payloads)
    else:
        queue_search(transaction, kb_id, None, reindexing.swap(transaction, kb_id))


def embed_again(context: Context, job: Job) -> Commit:
    from knowtree.models.builtin.passages import embedded_texts

    embedder = context.models.embedder
    with context.database.read() as transaction:
        coming = bases.embedders(transaction, job.kb_id)[1]
        contents = reindexing.contents(transaction, job.payload.get("nodes", ()))
        stored = passages.get(transaction, job.payload.get("passages", ()))
    if coming != embedder.name:
        raise UsageError(
            f"this knowledge base is being reindexed with {coming}, not {embedder.name};"
            " set KNOWTREE_EMBEDDER to that, or run `knowtree reindex` again"
        )
    if stored:
        windows = embed_windows(embedder, {id: embedded_texts(one.passage) for id, one in stored.items()})
        return lambda transaction: reindexing.stage(transaction, "passages", windows)
    needed = list(
        {one: None for node, cards in contents.values() for one in (node, *cards[:QUESTIONS_PER_TOPIC])}
    )
    own = dict(zip(needed, embedder.embed([node.embedded_text for node in needed]), strict=True))
    vectors = {
        id: topic_vector(own[node], [own[card] for card in cards[:QUESTIONS_PER_TOPIC]])
        if cards
        else own[node]
        for id, (node, cards) in contents.items()
    }
    return lambda transaction: reindexing.stage(
        transaction, "nodes", {id: to_bytes(v) for id, v in vectors.items()}
    )
