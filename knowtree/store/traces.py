"""The rows that say what became of one version."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select

from knowtree.shared.batches import batches
from knowtree.shared.traces import Judged
from knowtree.shared.types import Kind, Node, Pair, Problem, Relation, pair
from knowtree.store import jobs
from knowtree.store.database import Transaction
from knowtree.store.tables import call, candidate, chunk, job, node, occurrence, problem, verdict, version


@dataclass(frozen=True)
class ChunkBlobs:
    content: str
    extraction: str | None
    calls: Sequence[str]


def text_blob(transaction: Transaction, version_id: int) -> str | None:
    return transaction.execute(select(version.c.text).where(version.c.id == version_id)).one().text or None


def chunk_blobs(transaction: Transaction, version_id: int) -> list[ChunkBlobs]:
    query = select(*chunk.c["content", "extraction", "calls"]).where(chunk.c.version_id == version_id)
    rows = transaction.execute(query.order_by(chunk.c.ordinal)).all()
    blobs = {
        id: trace
        for batch in batches({id for row in rows for id in row.calls or ()})
        for id, trace in transaction.execute(select(call.c.id, call.c.trace).where(call.c.id.in_(batch)))
    }
    return [
        ChunkBlobs(row.content, row.extraction, [blobs[id] for id in row.calls or () if blobs.get(id)])
        for row in rows
    ]


def parse_problems(transaction: Transaction, version_id: int) -> tuple[Problem, ...]:
    query = select(problem.c.kind, problem.c.detail).order_by(problem.c.id)
    query = query.where(problem.c.version_id == version_id, problem.c.chunk_id.is_(None))
    return tuple(Problem(*row) for row in transaction.execute(query))


def failures(transaction: Transaction, version_id: int) -> tuple[tuple[str, str], ...]:
    query = select(job.c.stage, job.c.error).where(job.c.version_id == version_id, job.c.state == jobs.FAILED)
    return tuple((stage, error or "") for stage, error in transaction.execute(query.order_by(job.c.id)))


def pairs(transaction: Transaction, version_id: int) -> tuple[Judged, ...]:
    """Pairs with a retired node are left out."""
    own = select(occurrence.c.node_id).where(occurrence.c.version_id == version_id)
    found: dict[Pair, tuple[Relation | None, str]] = {}
    for end in (candidate.c.node_id, candidate.c.other_id):
        found |= {
            pair(*row): (None, "") for row in transaction.execute(select(candidate).where(end.in_(own)))
        }
    for end in (verdict.c.a_id, verdict.c.b_id):
        query = select(*verdict.c["a_id", "b_id", "relation", "judge"]).where(end.in_(own))
        found |= {(a, b): (Relation(relation), judge) for a, b, relation, judge in transaction.execute(query)}
    live = select(*node.c["id", "question", "answer", "kind"]).where(node.c.position.is_not(None))
    nodes = {
        id: Node(question, answer, Kind(kind))
        for batch in batches({id for ends in found for id in ends})
        for id, question, answer, kind in transaction.execute(live.where(node.c.id.in_(batch)))
    }
    return tuple(
        Judged(nodes[a], nodes[b], *found[a, b]) for a, b in sorted(found) if a in nodes and b in nodes
    )
