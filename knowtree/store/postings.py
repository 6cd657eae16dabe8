"""Which live cards ask about a term, and which use it in their answer. RefD reads this."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqlalchemy import bindparam, delete, func, select

from knowtree.store.database import Transaction, batches, insert_new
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
    list_of = (posting.c.term, posting.c.in_answer)
    for batch in batches({one.term for one in postings}):
        age = func.row_number().over(partition_by=list_of, order_by=posting.c.position.desc()).label("age")
        aged = (
            select(*list_of, posting.c.position, age)
            .where(posting.c.kb_id == kb_id, posting.c.term.in_(batch))
            .subquery()
        )
        if surplus := transaction.execute(select(aged).where(aged.c.age == PER_TERM + 1)).all():
            older = delete(posting).where(
                posting.c.kb_id == kb_id,
                posting.c.term == bindparam("t"),
                posting.c.in_answer == bindparam("a"),
                posting.c.position <= bindparam("p"),
            )
            transaction.execute(
                older, [{"t": row.term, "a": row.in_answer, "p": row.position} for row in surplus]
            )


def drop(transaction: Transaction, node_ids: Iterable[int]) -> None:
    for batch in batches(node_ids):
        transaction.execute(delete(posting).where(posting.c.node_id.in_(batch)))


def find(
    transaction: Transaction, kb_id: int, terms: Iterable[str], *, in_answer: bool, up_to: int
) -> dict[str, list[int]]:
    query = (
        select(posting.c.term, posting.c.node_id)
        .where(posting.c.kb_id == kb_id, posting.c.in_answer == in_answer, posting.c.position <= up_to)
        .order_by(posting.c.term, posting.c.position)
    )
    found = defaultdict(list)
    for batch in batches(terms):
        for term, node_id in transaction.execute(query.where(posting.c.term.in_(batch))):
            found[term].append(node_id)
    return found
