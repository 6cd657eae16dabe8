"""Make a chunk searchable. This shares the embed queue, and needs no cards."""

from collections.abc import Sequence

from knowtree.documents.passages import firsts
from knowtree.knowledge.index import packed
from knowtree.shared.reports import Stage
from knowtree.shared.text import digest
from knowtree.shared.types import Chunk, Extraction, Node
from knowtree.store import chunks, documents, jobs, passages, reindexing, triples
from knowtree.store.database import Transaction
from knowtree.store.jobs import Job
from knowtree.store.passages import New, Place
from knowtree.workers.context import Commit, Context
from knowtree.workers.reindex import embed_windows, require_embedder


def queue_indexing(transaction: Transaction, kb_id: int, version_id: int | None, ids: Sequence[int]) -> None:
    jobs.add(transaction, kb_id, version_id, Stage.EMBED, ({"chunk": id, "index": True} for id in ids))


def catch_up(transaction: Transaction, kb_id: int) -> None:
    """Queue, as upkeep, the chunks that were stored before Knowtree could search."""
    if not reindexing.has_jobs(transaction, kb_id):
        queue_indexing(transaction, kb_id, None, chunks.never_indexed(transaction, kb_id))


def index(context: Context, job: Job) -> Commit:
    from knowtree.models.builtin.passages import embedded_texts, passages_of
    from knowtree.models.builtin.triples import triples_of

    embedder, blobs = context.models.embedder, context.blobs(job.tenant_id)
    with context.database.read() as transaction:
        row = chunks.get(transaction, job.payload["chunk"])
        title = documents.get_version(transaction, row.version_id).title
    chunk, place = blobs.load(row.content, Chunk), Place(job.kb_id, row.version_id, job.payload["chunk"])
    found = list(passages_of(title, chunk))
    texts = [embedded_texts(passage) for passage, _ in found]
    keys = [digest(one)[:24] for one in texts]
    with context.database.read() as transaction:
        require_embedder(transaction, job.kb_id, embedder.name)
        vectors = passages.known_vectors(transaction, job.kb_id, keys)
    vectors |= embed_windows(
        embedder, {key: one for key, one in zip(keys, texts, strict=True) if key not in vectors}
    )
    new = [New(p, key, packed(counts), vectors[key]) for (p, counts), key in zip(found, keys, strict=True)]
    stated = [] if chunk.given else triples_of(chunk)
    cards = pointers(chunk, blobs.load(row.extraction, Extraction)) if row.extraction else {}

    def commit(transaction: Transaction) -> None:
        require_embedder(transaction, job.kb_id, embedder.name, record=True)
        if passages.add(transaction, place, new):
            passages.add_pointers(transaction, place, cards)
            if not triples.has_any(transaction, place.chunk_id):  # a chat model's have come first
                triples.add(transaction, place, chunk, stated)

    return commit


def pointers(chunk: Chunk, extraction: Extraction) -> dict[tuple[int, str], bytes]:
    from knowtree.models.builtin.passages import hashes_of

    first = firsts(chunk.sentences)
    cards = ((Node(draft.question, draft.answer), draft.cites[0]) for draft in extraction.drafts)
    return {(first[cite], card.key): packed(hashes_of(card.statement)) for card, cite in cards}
