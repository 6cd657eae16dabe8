"""A version's chunks, their extractions, and the problems met on the way."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqlalchemy import bindparam, exists, insert, select, update

from knowtree.shared.reports import Stage
from knowtree.shared.types import Problem
from knowtree.store import jobs
from knowtree.store.database import Transaction
from knowtree.store.tables import chunk, document, kb, occurrence, problem, version

_OWN = chunk.c.id == bindparam("chunk")
_GET, _CHANGE = select(*chunk.c["version_id", "content", "extraction"]).where(_OWN), update(chunk).where(_OWN)
_MADE_BY = (
    select(chunk.c.extraction, chunk.c.calls)
    .select_from(chunk.join(version).join(document).join(kb))
    .where(chunk.c.recipe == bindparam("recipe"), kb.c.tenant_id == bindparam("owner"))
    .limit(1)
)


@dataclass(frozen=True)
class ChunkRow:
    version_id: int
    content: str
    extraction: str | None


@dataclass(frozen=True)
class Extracted:
    extraction: str
    calls: Sequence[int]


def add(
    transaction: Transaction, version_id: int, names_and_contents: Iterable[tuple[str, str]]
) -> list[int]:
    rows = [
        {"version_id": version_id, "ordinal": ordinal, "name": name, "content": content, "indexed": False}
        for ordinal, (name, content) in enumerate(names_and_contents, 1)
    ]
    return sorted(transaction.scalars(insert(chunk).returning(chunk.c.id), rows))


def get(transaction: Transaction, chunk_id: int) -> ChunkRow:
    return ChunkRow(*transaction.execute(_GET, {"chunk": chunk_id}).one())


def made_by(transaction: Transaction, tenant_id: int, recipe: str) -> Extracted | None:
    """An extraction that the tenant already has for this recipe."""
    row = transaction.execute(_MADE_BY, {"recipe": recipe, "owner": tenant_id}).first()
    return Extracted(*row) if row else None


def set_extraction(
    transaction: Transaction, chunk_id: int, recipe: str, made: Extracted, *, reused: bool
) -> None:
    values = {"recipe": recipe, "extraction": made.extraction, "calls": made.calls, "reused": reused}
    transaction.execute(_CHANGE, {"chunk": chunk_id, **values})


def unfinished(transaction: Transaction, version_id: int) -> dict[Stage, list[int]]:
    """The chunks that have no cards, by the stage that they stopped before. Some will never have any."""
    bare = ~exists().where(occurrence.c.chunk_id == chunk.c.id)
    query = select(chunk.c.id, chunk.c.extraction).where(chunk.c.version_id == version_id, bare)
    rows = transaction.execute(query.order_by(chunk.c.id)).all()
    return {
        Stage.EXTRACT: [id for id, extraction in rows if not extraction],
        Stage.EMBED: [id for id, extraction in rows if extraction],
    }


def unindexed(transaction: Transaction, version_id: int) -> list[int]:
    query = select(chunk.c.id).where(chunk.c.version_id == version_id, chunk.c.indexed.is_(False))
    return sorted(transaction.scalars(query))


def is_catching_up(transaction: Transaction, kb_id: int) -> bool:
    """Whether upkeep is still indexing. A chunk that fails for good holds up no search."""
    return jobs.exists(transaction, kb_id, None, jobs.WAITING, jobs.RUNNING) and bool(
        never_indexed(transaction, kb_id, 1)
    )


def never_indexed(transaction: Transaction, kb_id: int, limit: int | None = None) -> list[int]:
    query = select(chunk.c.id).select_from(chunk.join(version).join(document))
    return sorted(
        transaction.scalars(query.where(chunk.c.indexed.is_(None), document.c.kb_id == kb_id).limit(limit))
    )


def has_cards(transaction: Transaction, version_id: int) -> bool:
    return (
        transaction.scalar(select(occurrence.c.node_id).where(occurrence.c.version_id == version_id).limit(1))
        is not None
    )


def add_problems(
    transaction: Transaction, version_id: int, chunk_id: int | None, problems: Sequence[Problem]
) -> None:
    rows = [
        {"version_id": version_id, "chunk_id": chunk_id, "kind": p.kind, "detail": p.detail} for p in problems
    ]
    if rows:
        transaction.execute(insert(problem), rows)
