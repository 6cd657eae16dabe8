"""The blobs that rows name, and what else `check` needs to know beyond a snapshot."""

from collections import defaultdict
from collections.abc import Iterator

from sqlalchemy import Select, and_, func, select

from knowtree.store.database import Transaction
from knowtree.store.tables import (
    call,
    candidate,
    chunk,
    document,
    job,
    kb,
    node,
    occurrence,
    verdict,
    version,
)
from knowtree.store.view import has_source


def blob_names(transaction: Transaction, kb_id: int) -> set[str]:
    return _blob_names(transaction, select(kb.c.id).where(kb.c.id == kb_id))


def tenant_blob_names(transaction: Transaction, tenant_id: int) -> set[str]:
    return _blob_names(transaction, select(kb.c.id).where(kb.c.tenant_id == tenant_id))


def _blob_names(transaction: Transaction, bases: Select[int]) -> set[str]:
    own = document.c.kb_id.in_(bases)
    queries = (
        select(*version.c["source", "text", "outline"]).join(document).where(own),
        select(*chunk.c["content", "extraction"]).select_from(chunk.join(version).join(document)).where(own),
        select(call.c.trace).where(call.c.kb_id.in_(bases)),
    )
    return {name for query in queries for row in transaction.execute(query) for name in row if name}


def quotes(transaction: Transaction, kb_id: int) -> dict[tuple[str, str], list[str]]:
    """The quotes of active versions, by their document's name and their chunk's blob."""
    query = (
        select(document.c.name, chunk.c.content, occurrence.c.quote)
        .select_from(occurrence.join(chunk).join(document, document.c.active_id == occurrence.c.version_id))
        .where(document.c.kb_id == kb_id, occurrence.c.topic_id.is_not(None))
    )
    found = defaultdict(list)
    for name, content, quote in transaction.execute(query):
        found[name, content].append(quote)
    return found


def view_faults(transaction: Transaction, kb_id: int, *, at_rest: bool) -> Iterator[str]:
    """Some rules hold at every moment, others only `at_rest`, when no job is left."""
    live, shown = node.c.position.is_not(None), node.c.rank.is_not(None)
    rules = {
        "are shown, but in no active version": and_(shown, ~has_source(document.c.active_id)),
        "are live, but have no source": and_(live, ~has_source(document.c.active_id, document.c.wanted_id)),
        "are shown, but retired": and_(shown, ~live),
        "are shown, but in no cluster": and_(shown, node.c.leader_id.is_(None)),
    }
    if at_rest:
        rules["are in an active version, but not shown"] = and_(~shown, has_source(document.c.active_id))
    for fault, broken in rules.items():
        if count := transaction.scalar(select(func.count()).where(node.c.kb_id == kb_id, broken)):
            yield f"{count} cards or topics {fault}"
    if at_rest:
        yield from _unfinished_work(transaction, kb_id)


def _unfinished_work(transaction: Transaction, kb_id: int) -> Iterator[str]:
    ends = (candidate.c.node_id, candidate.c.other_id)
    judged = [
        select(verdict).where(verdict.c.a_id == a, verdict.c.b_id == b).exists()
        for a, b in (ends, ends[::-1])
    ]
    query = (
        select(func.count())
        .select_from(candidate.join(node, node.c.id == ends[0]))
        .where(node.c.kb_id == kb_id, ~judged[0], ~judged[1])
    )
    failed = transaction.scalar(select(job.c.id).where(job.c.kb_id == kb_id).limit(1))
    if not failed and (count := transaction.scalar(query)):
        yield f"{count} candidates were never judged"
    has_job = select(job).where(job.c.version_id == document.c.wanted_id).exists()
    stuck = select(document.c.name).where(
        document.c.kb_id == kb_id, document.c.wanted_id.is_distinct_from(document.c.active_id), ~has_job
    )
    yield from (
        f"{name} has a version that is neither active nor being worked on"
        for name in transaction.scalars(stuck)
    )
