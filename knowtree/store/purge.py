"""Delete every row that holds a document's text. It must be out of the view, and its base locked."""

from collections.abc import Collection

from sqlalchemy import Column, Select, delete, exists, select, update

from knowtree.shared.batches import batches
from knowtree.shared.reports import Stage
from knowtree.shared.tree import EditKind
from knowtree.shared.types import Kind
from knowtree.store import conversations, documents
from knowtree.store.database import Transaction
from knowtree.store.jobs import RUNNING, WAITING
from knowtree.store.tables import (
    call,
    chunk,
    document,
    edit,
    job,
    node,
    occurrence,
    passage,
    pointer,
    problem,
    review,
    triple,
    verdict,
    version,
)

_FORGOTTEN = {"trace": "", "key": "", "nodes": []}  # what a call cost stays on the books
_RESTARTED = {"state": WAITING, "lease": None, "due_at": 0, "attempts": 0, "error": None}


def delete_document(transaction: Transaction, kb_id: int, document_id: int) -> None:
    versions = select(version.c.id).where(version.c.document_id == document_id)
    elsewhere = occurrence.alias()
    own = transaction.execute(
        select(node.c.id, node.c.key, node.c.kind, node.c.question).where(
            node.c.id.in_(select(occurrence.c.node_id).where(occurrence.c.version_id.in_(versions))),
            ~exists().where(elsewhere.c.node_id == node.c.id, elsewhere.c.version_id.not_in(versions)),
        )
    ).all()
    ids = {row.id for row in own}
    titles = transaction.scalars(select(version.c.title).where(version.c.document_id == document_id)).all()

    _forget_calls(transaction, kb_id, versions, {row.key for row in own})
    _strike_from_jobs(transaction, kb_id, ids, versions)
    conversations.forget(transaction, kb_id, documents.by_id(transaction, document_id).key)
    transaction.execute(delete(edit).where(edit.c.kb_id == kb_id, edit.c.document_id == document_id))
    for table in (occurrence, problem, passage, pointer, triple, chunk):
        transaction.execute(delete(table).where(table.c.version_id.in_(versions)))
    for column in (
        edit.c.node_id,
        edit.c.other_id,
        verdict.c.a_id,
        verdict.c.b_id,
        pointer.c.node_id,
        review.c.node_id,
        node.c.id,
    ):
        _delete_where(transaction, column, ids)
    transaction.execute(delete(version).where(version.c.document_id == document_id))
    transaction.execute(delete(document).where(document.c.id == document_id))
    _forget_topics(transaction, kb_id, {*titles, *(row.question for row in own if row.kind == Kind.TOPIC)})


def _delete_where(transaction: Transaction, column: Column[int], ids: Collection[int]) -> None:
    for batch in batches(ids):
        transaction.execute(delete(column.table).where(column.in_(batch)))


def _forget_calls(transaction: Transaction, kb_id: int, versions: Select[int], keys: set[str]) -> None:
    """Its own, and the judge's for other documents that were shown its cards, or may have been."""
    transaction.execute(
        update(call).where(call.c.version_id.in_(versions), call.c.stage == Stage.EXTRACT).values(_FORGOTTEN)
    )
    transaction.execute(update(call).where(call.c.version_id.in_(versions)).values(version_id=None))
    judged = select(call.c.id, call.c.nodes).where(call.c.kb_id == kb_id, call.c.stage == Stage.JUDGE)
    shown = [id for id, nodes in transaction.execute(judged) if nodes is None or not keys.isdisjoint(nodes)]
    for batch in batches(shown):
        transaction.execute(update(call).where(call.c.id.in_(batch)).values(_FORGOTTEN))


def _strike_from_jobs(transaction: Transaction, kb_id: int, ids: set[int], versions: Select[int]) -> None:
    """SQLite gives a deleted row's id to a new one, so no job, and no attempt under way, may keep it."""
    query = select(job.c.id, job.c.state, job.c.stage, job.c.payload).where(job.c.kb_id == kb_id)
    rows = transaction.execute(query.where(job.c.stage.in_([Stage.EMBED, Stage.REFD, Stage.JUDGE]))).all()
    chunks = set(transaction.scalars(select(chunk.c.id).where(chunk.c.version_id.in_(versions))))
    _delete_where(transaction, job.c.id, [row.id for row in rows if row.payload.get("chunk") in chunks])
    for row in rows:
        payload = dict(row.payload)
        if "nodes" in payload:
            payload["nodes"] = [id for id in payload["nodes"] if id not in ids]
        if "pairs" in payload:
            payload["pairs"] = [ends for ends in payload["pairs"] if ids.isdisjoint(ends)]
        if payload != row.payload or (row.state == RUNNING and row.stage != Stage.JUDGE):
            transaction.execute(update(job).where(job.c.id == row.id).values(payload=payload, **_RESTARTED))


def _forget_topics(transaction: Transaction, kb_id: int, names: set[str]) -> None:
    """Another document's card may have been moved to one of its topics, and so have taken that one's name."""
    topics = select(node.c.question).where(node.c.kb_id == kb_id, node.c.kind == Kind.TOPIC)
    titles = select(version.c.title).join(document).where(document.c.kb_id == kb_id)
    of_topics = edit.c.kind.in_([EditKind.MOVE, EditKind.RENAME])
    for batch in batches(names):
        for column in (edit.c.name, edit.c.topic):
            orphaned = (of_topics, column.in_(batch), column.not_in(topics), column.not_in(titles))
            transaction.execute(delete(edit).where(edit.c.kb_id == kb_id, *orphaned))
