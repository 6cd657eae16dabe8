"""The embed queue: a chunk's cards and topics get their vectors, and are stored."""

from knowtree.knowledge.mentions import mentions, topic_vector
from knowtree.shared.errors import UsageError
from knowtree.shared.types import Chunk, Extraction, Kind
from knowtree.store import bases, chunks, jobs, nodes
from knowtree.store.database import Transaction
from knowtree.store.jobs import RUNNING, WAITING, Job
from knowtree.workers.context import Commit, Context, NotYet, version_of
from knowtree.workers.reindex import embed_again

REINDEX_WAIT = 60  # seconds: tried sooner, many older jobs would crowd the reindex out. Its end wakes them.


def embed(context: Context, job: Job) -> Commit:
    if job.version_id is None:
        return embed_again(context, job)
    chunk_id, embedder, blobs = job.payload["chunk"], context.models.embedder, context.blobs(job.tenant_id)
    with context.database.read() as transaction:
        _require_embedder(transaction, job.kb_id, embedder.name)
        row = chunks.get(transaction, chunk_id)
    found = mentions(blobs.load(row.content, Chunk), blobs.load(row.extraction or "", Extraction).drafts)
    with context.database.read() as transaction:
        known = nodes.vectors(transaction, job.kb_id, {mention.node for mention in found})
    new = [node for node in dict.fromkeys(mention.node for mention in found) if node not in known]
    vectors = dict(zip(new, embedder.embed([node.embedded_text for node in new]), strict=True))
    for topic in (node for node in new if node.kind is Kind.TOPIC):
        cards = dict.fromkeys(mention.node for mention in found if mention.topic == topic)
        vectors[topic] = topic_vector(vectors[topic], [known[c] if c in known else vectors[c] for c in cards])

    def commit(transaction: Transaction) -> None:
        _require_embedder(transaction, job.kb_id, embedder.name)
        bases.record_embedder(transaction, job.kb_id, embedder.name)
        nodes.add(transaction, job.kb_id, vectors)
        nodes.add_occurrences(transaction, job.kb_id, version_of(job), chunk_id, found)

    return commit


def _require_embedder(transaction: Transaction, kb_id: int, name: str) -> None:
    """New cards wait for a reindex to end, since their vectors would not fit among the old ones."""
    if bases.require_embedder(transaction, kb_id, name) not in (None, name):
        if jobs.exists(transaction, kb_id, None, WAITING, RUNNING):
            raise NotYet(REINDEX_WAIT)
        raise UsageError("a reindex has failed; `knowtree retry` goes on with it")
