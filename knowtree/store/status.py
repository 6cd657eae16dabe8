"""How each document stands. A version's state is never stored: its jobs say what it is."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import UTC, datetime

from sqlalchemy import ColumnElement, and_, bindparam, case, exists, func, or_, select

from knowtree.shared.batches import batches
from knowtree.shared.changes import Version
from knowtree.shared.reports import EVERY, DocumentStatus, Failure, Listing, Removed, Stage
from knowtree.shared.types import UNREAD_PAGE, Relation
from knowtree.store.database import Transaction
from knowtree.store.documents import DocumentRow
from knowtree.store.jobs import FAILED
from knowtree.store.tables import chunk, document, job, node, occurrence, problem, verdict, version

_HAS_JOBS = exists().where(job.c.version_id == version.c.id)
_UNREAD = problem.c.kind == UNREAD_PAGE
STATE = case(
    (exists().where(job.c.version_id == version.c.id, job.c.state != FAILED), "working"),
    (~_HAS_JOBS & ~exists().where(problem.c.version_id == version.c.id, _UNREAD), "ready"),
    (~_HAS_JOBS | exists().where(occurrence.c.version_id == version.c.id), "partial"),
    else_="failed",
)
_STATE_OF = select(STATE).select_from(version).where(version.c.id == bindparam("version"))


def documents(transaction: Transaction, kb_id: int, keys: Collection[str]) -> list[DocumentStatus]:
    """Those of these documents that have not been removed."""
    query = select(document.c.id).where(document.c.kb_id == kb_id)
    return [
        found
        for batch in batches(keys)
        for found in _documents(
            transaction, transaction.scalars(query.where(document.c.key.in_(batch))).all()
        )
    ]


def listed(
    transaction: Transaction, kb_id: int, after: DocumentRow | None, limit: int, wanted: Listing = EVERY
) -> list[DocumentStatus]:
    query = select(document.c.id).join(version, version.c.id == document.c.wanted_id)
    query = query.where(document.c.kb_id == kb_id).limit(limit)
    query = query.where(STATE.in_([wanted.status])) if wanted.status else query
    query = query.where(document.c.name == wanted.name) if wanted.name else query
    if wanted.recent:
        last = after and (after.wanted_id or after.removed_id)  # one that was cancelled has no place left
        query = query.where(version.c.id < last) if last else query
        query = query.order_by(version.c.id.desc())
    else:
        query = query.where(document.c.id > (after.id if after else 0)).order_by(document.c.id)
    places = {id: n for n, id in enumerate(transaction.scalars(query))}
    found = dict(zip(sorted(places), _documents(transaction, places), strict=True))
    return [found[id] for id in places]


def removed(transaction: Transaction, kb_id: int, after: str, limit: int) -> list[Removed]:
    """By name."""
    query = select(document.c.key, document.c.name, func.coalesce(version.c.title, document.c.name))
    query = (
        query.outerjoin(version, version.c.id == document.c.removed_id).order_by(document.c.name).limit(limit)
    )
    gone = (document.c.kb_id == kb_id, document.c.wanted_id.is_(None), document.c.name > after)
    return [Removed(*row) for row in transaction.execute(query.where(*gone))]


def state_of(transaction: Transaction, version_id: int) -> str:
    return str(transaction.scalar(_STATE_OF, {"version": version_id}))


def unfinished(transaction: Transaction, kb_id: int, *states: str) -> list[int]:
    """The documents whose newest version has a job in one of these states."""
    query = select(document.c.id).join(job, job.c.version_id == document.c.wanted_id)
    return sorted(transaction.scalars(query.where(job.c.kb_id == kb_id, job.c.state.in_(states)).distinct()))


def document_count(transaction: Transaction, kb_id: int) -> int:
    query = select(func.count()).where(document.c.kb_id == kb_id, document.c.wanted_id.is_not(None))
    return transaction.execute(query).scalar_one()


def versions(transaction: Transaction, owner: DocumentRow) -> dict[int, Version]:
    """By their ids, the oldest first."""
    own = (occurrence.c.version_id == version.c.id, occurrence.c.topic_id.is_not(None))
    cards = select(func.count(occurrence.c.node_id.distinct())).where(*own).scalar_subquery()
    query = select(version, STATE.label("state"), cards.label("cards")).where(
        version.c.document_id == owner.id
    )
    return {
        row.id: Version(
            row.number,
            row.title,
            datetime.fromtimestamp(row.created_at, UTC),
            row.state if row.complete or row.id in (owner.wanted_id, owner.active_id) else "unfinished",
            row.cards,
            row.id == owner.active_id,
            row.id == owner.wanted_id,
            row.format,
        )
        for row in transaction.execute(query.order_by(version.c.number))
    }


def upkeep_failures(transaction: Transaction, kb_id: int) -> tuple[Failure, ...]:
    return tuple(_failures(transaction, and_(job.c.kb_id == kb_id, job.c.version_id.is_(None)))[None])


def _documents(transaction: Transaction, ids: Collection[int]) -> Iterator[DocumentStatus]:
    active = version.alias()
    rows = transaction.execute(
        select(
            document, version.c.title, version.c.number, STATE.label("state"), active.c.number.label("shown")
        )
        .select_from(
            document.join(version, version.c.id == document.c.wanted_id).outerjoin(
                active, active.c.id == document.c.active_id
            )
        )
        .where(document.c.id.in_(ids))
        .order_by(document.c.id)
    ).all()
    wanted = [row.wanted_id for row in rows]
    counts = _counts(transaction, [row.active_id for row in rows if row.active_id])
    failures = _failures(transaction, job.c.version_id.in_(wanted))
    problems: dict[int, dict[str, int]] = defaultdict(dict)
    kinds = select(problem.c.version_id, problem.c.kind, func.count()).where(problem.c.version_id.in_(wanted))
    for version_id, kind, count in transaction.execute(kinds.group_by(problem.c.version_id, problem.c.kind)):
        problems[version_id][kind] = count
    left: dict[int, dict[Stage, int]] = defaultdict(dict)
    stages = select(job.c.version_id, job.c.stage, func.count()).group_by(job.c.version_id, job.c.stage)
    for version_id, stage, count in transaction.execute(
        stages.where(job.c.version_id.in_(wanted), job.c.state != FAILED)
    ):
        left[version_id][Stage(stage)] = count
    unread = defaultdict(list)
    pages = select(problem.c.version_id, problem.c.detail).where(problem.c.version_id.in_(wanted), _UNREAD)
    for version_id, detail in transaction.execute(pages.order_by(problem.c.id)):
        unread[version_id].append(detail)
    for row in rows:
        cards, merged, conflicts = counts.get(row.active_id, (0, 0, 0))
        yield DocumentStatus(
            row.key, row.name, row.title, row.number, row.state, row.shown,
            cards, merged, conflicts, problems[row.wanted_id], tuple(failures[row.wanted_id]),
            tuple(unread[row.wanted_id]), left[row.wanted_id],
        )  # fmt: skip


def _counts(transaction: Transaction, version_ids: list[int]) -> dict[int, tuple[int, int, int]]:
    """Each version's cards, how many of them an earlier card or document had, and how many are disputed."""
    other, place = node.alias(), occurrence.alias()
    earlier = exists().where(
        place.c.node_id == node.c.id,
        version.c.id == place.c.version_id,
        document.c.id == version.c.document_id,
        document.c.active_id == version.c.id,
        version.c.id < occurrence.c.version_id,
    )
    disputed = or_(
        *(
            exists().where(
                own == node.c.id,
                verdict.c.relation == Relation.CONFLICT,
                other.c.id == far,
                other.c.rank.is_not(None),
            )
            for own, far in ((verdict.c.a_id, verdict.c.b_id), (verdict.c.b_id, verdict.c.a_id))
        )
    )
    cards = func.count(node.c.id.distinct())
    query = (
        select(
            occurrence.c.version_id,
            cards,
            cards.filter(or_(node.c.leader_id != node.c.id, earlier)),
            cards.filter(disputed),
        )
        .join(node, node.c.id == occurrence.c.node_id)
        .where(
            occurrence.c.version_id.in_(version_ids),
            occurrence.c.topic_id.is_not(None),
            node.c.rank.is_not(None),
        )
        .group_by(occurrence.c.version_id)
    )
    return {row[0]: (row[1], row[2], row[3]) for row in transaction.execute(query)}


def _failures(transaction: Transaction, which: ColumnElement[bool]) -> dict[int | None, list[Failure]]:
    query = (
        select(job.c.version_id, job.c.stage, job.c.error, chunk.c.ordinal, chunk.c.name)
        .outerjoin(chunk, chunk.c.id == job.c.payload["chunk"].as_integer())
        .where(which, job.c.state == FAILED)
        .order_by(job.c.id)
    )
    failures = defaultdict(list)
    for row in transaction.execute(query):
        where = f"chunk {row.ordinal} ({row.name})" if row.ordinal else ""
        failures[row.version_id].append(Failure(Stage(row.stage), where, row.error))
    return failures
