"""The embed queue: a chunk's cards and topics get their vectors, and are stored with its triples."""

from knowtree.knowledge.mentions import mentions, vectors_of
from knowtree.shared.types import Chunk, Extraction
from knowtree.store import chunks, nodes, passages, triples
from knowtree.store.database import Transaction
from knowtree.store.jobs import Job
from knowtree.store.passages import Place
from knowtree.workers.context import Commit, Context, version_of
from knowtree.workers.index import index, pointers
from knowtree.workers.reindex import embed_again, require_embedder


def embed(context: Context, job: Job) -> Commit:
    if job.payload.get("index"):
        return index(context, job)
    if job.version_id is None:
        return embed_again(context, job)
    chunk_id, embedder, blobs = job.payload["chunk"], context.models.embedder, context.blobs(job.tenant_id)
    with context.database.read() as transaction:
        require_embedder(transaction, job.kb_id, embedder.name)
        row = chunks.get(transaction, chunk_id)
    chunk, extraction = blobs.load(row.content, Chunk), blobs.load(row.extraction or "", Extraction)
    found, place = mentions(chunk, extraction.drafts), Place(job.kb_id, version_of(job), chunk_id)
    searched = pointers(chunk, extraction)
    with context.database.read() as transaction:
        known = nodes.vectors(transaction, job.kb_id, {mention.node for mention in found})
    vectors = vectors_of(found, known, embedder.embed)

    def commit(transaction: Transaction) -> None:
        require_embedder(transaction, job.kb_id, embedder.name, record=True)
        nodes.add(transaction, job.kb_id, vectors)
        nodes.add_occurrences(transaction, job.kb_id, place.version_id, chunk_id, found)
        passages.add_pointers(transaction, place, searched)
        if extraction.triples:  # they take the place of those that patterns gave
            triples.drop(transaction, chunk_id)
            triples.add(transaction, place, chunk, extraction.triples)

    return commit
