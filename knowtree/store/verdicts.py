"""Candidate lists, and what the judge said of each pair."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from sqlalchemy import delete, select, update

from knowtree.shared.batches import batches
from knowtree.shared.types import Pair, Relation
from knowtree.store.database import LISTED, Transaction, among, insert_new, rows_for
from knowtree.store.tables import candidate, verdict

# The relations that bear on clusters.
_BINDING = (Relation.SAME, Relation.CONFLICT)
_ENDS = select(verdict.c.a_id, verdict.c.b_id)
_JUDGED = _ENDS.where(verdict.c.b_id.in_(LISTED))
_BINDING_OF = [
    _ENDS.add_columns(verdict.c.relation).where(among(verdict.c.relation, _BINDING), end.in_(LISTED))
    for end in (verdict.c.a_id, verdict.c.b_id)
]


def set_candidates(transaction: Transaction, lists: Mapping[int, Collection[int]]) -> None:
    for batch in batches(lists):
        transaction.execute(delete(candidate).where(candidate.c.node_id.in_(batch)))
    insert_new(
        transaction, candidate, [{"node_id": id, "other_id": other} for id in lists for other in lists[id]]
    )


def drop_candidates(transaction: Transaction, retired: Collection[int]) -> set[int]:
    """Returns the other nodes that had a retired one on their list."""
    bereft: set[int] = set()
    for batch in batches(retired):
        transaction.execute(delete(candidate).where(candidate.c.node_id.in_(batch)))
        bereft.update(
            transaction.scalars(
                delete(candidate).where(candidate.c.other_id.in_(batch)).returning(candidate.c.node_id)
            )
        )
    return bereft - set(retired)


def unjudged(transaction: Transaction, pairs: Iterable[Pair]) -> set[Pair]:
    asked = set(pairs)
    return asked.difference(map(tuple, rows_for(transaction, _JUDGED, {b for _, b in asked})))


def add(
    transaction: Transaction, kb_id: int, relations: Mapping[Pair, Relation], judge: str, calls: Sequence[int]
) -> None:
    """The first verdict on a pair stands."""
    common = {"kb_id": kb_id, "judge": judge, "calls": calls}
    rows = [
        {**common, "a_id": a, "b_id": b, "relation": r, "pending": r in _BINDING}
        for (a, b), r in relations.items()
    ]
    insert_new(transaction, verdict, rows)


def take_pending(transaction: Transaction, kb_id: int) -> set[int]:
    """The nodes of the verdicts that clusters have yet to take in."""
    statement = update(verdict).where(verdict.c.kb_id == kb_id, verdict.c.pending).values(pending=False)
    rows = transaction.execute(statement.returning(verdict.c.a_id, verdict.c.b_id))
    return {id for row in rows for id in row}


def binding(transaction: Transaction, ids: Collection[int]) -> dict[Pair, Relation]:
    """Every `same` and `conflict` that one of these nodes is party to."""
    rows = (row for query in _BINDING_OF for row in rows_for(transaction, query, ids))
    return {(a, b): Relation(relation) for a, b, relation in rows}
