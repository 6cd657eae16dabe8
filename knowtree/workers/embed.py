"""The embed queue: a chunk's cards and topics get their vectors, and are stored."""

from knowtree.knowledge.mentions import mentions, topic_vector
from knowtree.shared.types import Chunk, Extraction, Kind
from knowtree.store import bases, chunks, nodes
from knowtree.store.database import Transaction
from knowtree.store.jobs import Job
from knowtree.workers.context import Commit, Context, version_of


def embed(context: Context, job: Job) -> Commit:
    chunk_id, embedder, blobs = job.payload["chunk"], context.models.embedder, context.blobs(job.tenant_id)
    with context.database.read() as transaction:
        row = chunks.get(transaction, chunk_id)
    found = mentions(blobs.load(row.content, Chunk), blobs.load(row.extraction or "", Extraction).drafts)
    with context.database.read() as transaction:
        known = nodes.vectors(transaction, job.kb_id, {mention.node for mention in found})
    new = [node for node in dict.fromkeys(mention.node for mention in found) if node not in known]
    texts = [node.statement if node.kind is Kind.CARD else node.question for node in new]
    vectors = dict(zip(new, embedder.embed(texts), strict=True))
    for topic in (node for node in new if node.kind is Kind.TOPIC):
        cards = dict.fromkeys(mention.node for mention in found if mention.topic == topic)
        vectors[topic] = topic_vector(vectors[topic], [known[c] if c in known else vectors[c] for c in cards])

    def commit(transaction: Transaction) -> None:
        bases.record_embedder(transaction, job.kb_id, embedder.name)
        nodes.add(transaction, job.kb_id, vectors)
        nodes.add_occurrences(transaction, job.kb_id, version_of(job), chunk_id, found)

    return commit
