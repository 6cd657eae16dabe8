"""The extract queue: a chunk becomes drafts of cards."""

from contextlib import suppress
from dataclasses import replace

from knowtree.shared import metrics
from knowtree.shared.errors import StoreError
from knowtree.shared.reports import Stage
from knowtree.shared.text import digest
from knowtree.shared.types import Chunk, Extraction, Outline
from knowtree.store import chunks, documents, jobs, triples
from knowtree.store.chunks import Extracted
from knowtree.store.database import Transaction, after_commit
from knowtree.store.jobs import Job
from knowtree.workers.caller import Caller
from knowtree.workers.context import Commit, Context, require_blobs, version_of


def extract(context: Context, job: Job) -> Commit:
    chunk_id, version_id = job.payload["chunk"], version_of(job)
    blobs = context.blobs(job.tenant_id)
    with context.database.read() as transaction:
        row, version = chunks.get(transaction, chunk_id), documents.get_version(transaction, version_id)
        relations = triples.relations(transaction, job.kb_id)
    chunk = blobs.load(row.content, Chunk)
    outline = replace(blobs.load(version.outline or "", Outline), relations=relations)
    extractor = context.models.extractor_identity(relations, job.document)
    recipe = recipe_of(extractor, outline, chunk)
    with context.database.read() as transaction:
        made = chunks.made_by(transaction, job.tenant_id, recipe)

    extraction = None
    if made:
        with suppress(StoreError):
            extraction = blobs.load(made.extraction, Extraction)
    reused = extraction is not None
    if made is None or extraction is None:
        ask = Caller(context, job, "extract")
        extraction = (
            Extraction(chunk.given) if chunk.given else context.models.extractor(ask).extract(outline, chunk)
        )
        made = Extracted(blobs.save(extraction), ask.used)

    def commit(transaction: Transaction) -> None:
        require_blobs(transaction, job, job.erasures)
        chunks.set_extraction(transaction, chunk_id, recipe, made, reused=reused)
        chunks.add_problems(transaction, version_id, chunk_id, extraction.problems)
        documents.change_version(transaction, version_id, extractor=extractor)
        if extraction.drafts or extraction.triples:
            jobs.add(transaction, job.kb_id, version_id, Stage.EMBED, [job.payload])
        after_commit(transaction, metrics.CHUNKS.inc)
        after_commit(transaction, lambda: metrics.CARDS.inc(len(extraction.drafts)))

    return commit


def recipe_of(extractor: str, outline: Outline, chunk: Chunk) -> str:
    """Leaves out the contents list, pages and the chunk's number, so that an edit redoes only its chunk."""
    sentences = [(s.text, s.kind, s.headings, s.opens, s.columns) for s in chunk.sentences]
    return digest(extractor, outline.title, sentences, [vars(draft) for draft in chunk.given])
