"""The parse queue: a stored file becomes chunks."""

from knowtree.documents import chunking, formats, records, sentences
from knowtree.documents.parsed import Parsed
from knowtree.shared.reports import Stage
from knowtree.shared.types import Chunk, Outline
from knowtree.store import chunks, documents, erasures, jobs
from knowtree.store.database import Transaction
from knowtree.store.jobs import Job
from knowtree.workers.context import Commit, Context, require_blobs, version_of
from knowtree.workers.index import queue_indexing


def parse(context: Context, job: Job) -> Commit:
    with context.database.read() as transaction:
        version = documents.get_version(transaction, version_of(job))
    blobs = context.blobs(job.tenant_id)
    parsed, outline, pieces = read(blobs.get(version.source), version.format, version.title)
    with context.database.read() as transaction:
        seen = erasures.count(transaction, job.tenant_id)
    stored = [(piece.name(outline.title), blobs.save(piece)) for piece in pieces]
    learned = {
        "title": outline.title,
        "text": blobs.put(parsed.markdown.encode()) if parsed else version.source,
        "outline": blobs.save(outline),
        "source_tokens": sum(piece.tokens for piece in pieces),
    }

    def commit(transaction: Transaction) -> None:
        require_blobs(transaction, job, seen)
        documents.change_version(transaction, version.id, **learned)
        chunks.add_problems(transaction, version.id, None, parsed.problems if parsed else ())
        ids = chunks.add(transaction, version.id, stored)
        queue_indexing(transaction, job.kb_id, version.id, ids)
        if documents.get_version(transaction, version.id).wants_cards:  # it may have been asked for since
            jobs.add(transaction, job.kb_id, version.id, Stage.EXTRACT, ({"chunk": id} for id in ids))

    return commit


def read(source: bytes, format: str, title: str) -> tuple[Parsed | None, Outline, list[Chunk]]:
    """A deck is its own text, and is not parsed."""
    if format == formats.DECK:
        return None, Outline(title), records.deck(source, title)
    parsed = formats.parse(source, format)
    outline, found = sentences.split(parsed, title)
    return parsed, outline, chunking.cut(found)
