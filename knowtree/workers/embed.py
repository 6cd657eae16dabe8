"""The embed queue: a chunk's cards and topics get their vectors, and are stored."""

from knowtree.knowledge.mentions import mentions
from knowtree.shared.types import Chunk, Extraction
from knowtree.store import bases, chunks, nodes
from knowtree.store.database import Transaction
from knowtree.store.jobs import Job
from knowtree.workers.context import Commit, Context, version_of


def embed(context: Context, job: Job) -> Commit:
    chunk_id, embedder = job.payload["chunk"], context.models.embedder
    with context.database.read() as transaction:
        row = chunks.get(transaction, chunk_id)
        found = mentions(
            context.blobs.load(row.content, Chunk),
            context.blobs.load(row.extraction or "", Extraction).drafts,
        )
        known = nodes.ids_by_key(transaction, job.kb_id, {mention.node.key for mention in found})
    new = [node for node in dict.fromkeys(mention.node for mention in found) if node.key not in known]
    vectors = dict(zip(new, embedder.embed([node.statement for node in new]), strict=True)) if new else {}

    def commit(transaction: Transaction) -> None:
        bases.record_embedder(transaction, job.kb_id, embedder.name)
        nodes.add(transaction, job.kb_id, vectors)
        nodes.add_occurrences(transaction, job.kb_id, version_of(job), chunk_id, found)

    return commit
