"""Gather what each stage made of a document, for `explain`, `eval` and `train`."""

from knowtree.documents.formats import DECK
from knowtree.shared.traces import ChunkTrace, DocumentTrace, Judged
from knowtree.shared.tree import EditKind
from knowtree.shared.types import Chunk, Extraction, Outline, Relation
from knowtree.store import documents, edits, nodes, traces
from knowtree.store.bases import Base
from knowtree.store.calls import Trace
from knowtree.store.database import Transaction
from knowtree.store.documents import DocumentRow, VersionRow
from knowtree.workers.context import Context

_MEANT = {EditKind.MERGE: Relation.SAME, EditKind.SPLIT: Relation.RELATED}


def trace(context: Context, base: Base, reference: str) -> DocumentTrace:
    """Prompts are left out: a cached one may list the headings of another knowledge base's document."""
    blobs = context.blobs(base.tenant_id)
    with context.database.read() as transaction:
        document, version = _current(transaction, base, reference)
        text, rows = traces.text_blob(transaction, version.id), traces.chunk_blobs(transaction, version.id)
        problems = traces.parse_problems(transaction, version.id)
        failures, pairs = traces.failures(transaction, version.id), traces.pairs(transaction, version.id)
        own = set(nodes.of_version(transaction, version.id).values())
        amendments = edits.amendments(transaction, base.id)
    chunks = tuple(
        ChunkTrace(
            blobs.load(row.content, Chunk),
            blobs.load(row.extraction, Extraction) if row.extraction else None,
            tuple(blobs.load(name, Trace).reply for name in row.calls),
        )
        for row in rows
    )
    corrections = tuple(
        Judged(one.card.node, one.other.node, _MEANT[one.kind])
        for one in amendments
        if one.kind in _MEANT and one.card and one.other and own & {one.card.node, one.other.node}
    )
    return DocumentTrace(
        document.key,
        document.name,
        version.format,
        version.extractor,
        blobs.get(text).decode() if text and version.format != DECK else "",
        blobs.load(version.outline, Outline) if version.outline else Outline(version.title),
        problems,
        failures,
        chunks,
        pairs,
        corrections,
    )


def source(context: Context, base: Base, reference: str) -> bytes:
    with context.database.read() as transaction:
        _, version = _current(transaction, base, reference)
    return context.blobs(base.tenant_id).get(version.source)


def _current(transaction: Transaction, base: Base, reference: str) -> tuple[DocumentRow, VersionRow]:
    document = documents.resolve(transaction, base.id, reference)
    return document, documents.get_version(transaction, document.active_id or document.wanted_id or 0)
