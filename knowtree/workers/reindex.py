"""Embed every node again, as upkeep in the embed queue, and then look for candidates again."""

from knowtree.knowledge.mentions import QUESTIONS_PER_TOPIC, topic_vector
from knowtree.shared.batches import batches
from knowtree.shared.errors import UsageError
from knowtree.shared.reports import Stage
from knowtree.store import bases, jobs, reindexing
from knowtree.store.database import Transaction
from knowtree.store.jobs import Job
from knowtree.workers.context import Commit, Context
from knowtree.workers.refd import NODES_PER_JOB, queue_search


def advance(transaction: Transaction, kb_id: int) -> None:
    """Queue the nodes that have no new vector, and once there are none, put the new vectors to use."""
    if bases.embedders(transaction, kb_id)[1] is None or reindexing.has_jobs(transaction, kb_id):
        return
    if left := reindexing.left(transaction, kb_id):
        jobs.add(
            transaction, kb_id, None, Stage.EMBED, ({"nodes": ids} for ids in batches(left, NODES_PER_JOB))
        )
    else:
        queue_search(transaction, kb_id, None, reindexing.swap(transaction, kb_id))


def embed_again(context: Context, job: Job) -> Commit:
    embedder = context.models.embedder
    with context.database.read() as transaction:
        coming = bases.embedders(transaction, job.kb_id)[1]
        contents = reindexing.contents(transaction, job.payload["nodes"])
    if coming != embedder.name:
        raise UsageError(
            f"this knowledge base is being reindexed with {coming}, not {embedder.name};"
            " set KNOWTREE_EMBEDDER to that, or run `knowtree reindex` again"
        )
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
    return lambda transaction: reindexing.stage(transaction, vectors)
