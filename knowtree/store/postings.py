"""Which live cards ask about a term, and which use it in their answer. RefD reads this."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqlalchemy import Text, bindparam, cast, delete, func, select

from knowtree.shared.batches import batches
from knowtree.store.database import Transaction, insert_new
from knowtree.store.tables import posting

# Only a term's newest postings are kept, so that a look-up costs the same however large the base grows.
PER_TERM = 64


@dataclass(frozen=True)
class Posting:
    term: str
    in_answer: bool
    position: int
    node_id: int


def add(transaction: Transaction, kb_id: int, postings: Sequence[Posting]) -> None:
    insert_new(transaction, posting, [{"kb_id": kb_id, **vars(one)} for one in postings])
    lists = (posting.c.term, posting.c.in_answer)
    positions = func.aggregate_strings(cast(posting.c.position, Text), ",")
    too_long = (
        select(*lists, positions)
        .where(posting.c.kb_id == kb_id)
        .group_by(*lists)
        .having(func.count() > PER_TERM)
    )
    cuts = [
        {"t": term, "a": in_answer, "p": sorted(map(int, found.split(",")))[-PER_TERM]}
        for batch in batches({one.term for one in postings})
        for term, in_answer, found in transaction.execute(too_long.where(posting.c.term.in_(batch)))
    ]
    older = delete(posting).where(
        posting.c.kb_id == kb_id,
        posting.c.term == bindparam("t"),
        posting.c.in_answer == bindparam("a"),
        posting.c.position < bindparam("p"),
    )
    if cuts:
        transaction.execute(older, cuts)


def drop(transaction: Transaction, node_ids: Iterable[int]) -> None:
    for batch in batches(node_ids):
        transaction.execute(delete(posting).where(posting.c.node_id.in_(batch)))


def find(
    transaction: Transaction, kb_id: int, terms: Iterable[str], *, in_answer: bool, up_to: int
) -> dict[str, list[int]]:
    # One row per term: fetching rows costs far more than finding them.
    ids = func.aggregate_strings(cast(posting.c.node_id, Text), ",")
    query = select(posting.c.term, ids).group_by(posting.c.term)
    query = query.where(
        posting.c.kb_id == kb_id, posting.c.in_answer == in_answer, posting.c.position <= up_to
    )
    return {
        term: [int(id) for id in found.split(",")]
        for batch in batches(terms)
        for term, found in transaction.execute(query.where(posting.c.term.in_(batch)))
    }
