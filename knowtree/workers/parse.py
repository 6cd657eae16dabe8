"""The parse queue: a stored file becomes chunks."""

from knowtree.documents import chunking, formats, records, sentences
from knowtree.shared.reports import Stage
from knowtree.shared.text import count_tokens
from knowtree.shared.types import Outline, Problem
from knowtree.store import chunks, documents, jobs
from knowtree.store.database import Transaction
from knowtree.store.jobs import Job
from knowtree.workers.context import Commit, Context, version_of


def parse(context: Context, job: Job) -> Commit:
    with context.database.read() as transaction:
        version = documents.get_version(transaction, version_of(job))
    blobs = context.blobs(job.tenant_id)
    source = blobs.get(version.source)
    problems: tuple[Problem, ...] = ()
    if version.format == formats.DECK:
        outline, pieces, text = Outline(version.title), records.deck(source, version.title), version.source
    else:
        parsed = formats.parse(source, version.format)
        outline, found = sentences.split(parsed, version.title)
        pieces, text, problems = (
            chunking.cut(found),
            blobs.put(parsed.markdown.encode()),
            parsed.problems,
        )
    stored = [(piece.name(outline.title), blobs.save(piece)) for piece in pieces]
    tokens = sum(count_tokens(sentence.text) for piece in pieces for sentence in piece.sentences)
    learned = {
        "title": outline.title,
        "text": text,
        "outline": blobs.save(outline),
        "source_tokens": tokens,
    }

    def commit(transaction: Transaction) -> None:
        documents.change_version(transaction, version.id, **learned)
        chunks.add_problems(transaction, version.id, None, problems)
        ids = chunks.add(transaction, version.id, stored)
        jobs.add(transaction, job.kb_id, version.id, Stage.EXTRACT, ({"chunk": id} for id in ids))

    return commit
