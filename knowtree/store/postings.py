"""Which live cards ask about a term, and which use it in their answer. RefD reads this."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Text, bindparam, cast, delete, func, select

from knowtree.shared.batches import batches
from knowtree.store.database import LISTED, Transaction, insert_new, rows_for
from knowtree.store.tables import posting

# Only a term's newest postings are kept, so that a look-up costs the same however large the base grows.
PER_TERM = 64
# Each gives one row for a term: fetching rows costs far more than finding them.
_OF_TERMS = select(posting.c.term).where(posting.c.kb_id == bindparam("base"), posting.c.term.in_(LISTED))
_IN_ANSWER = posting.c.in_answer == bindparam("a")
_TOO_LONG = (
    _OF_TERMS.add_columns(func.aggregate_strings(cast(posting.c.position, Text), ","))
    .where(_IN_ANSWER)
    .group_by(posting.c.term)
    .having(func.count() > PER_TERM)
)
_FIND = (
    _OF_TERMS.add_columns(func.aggregate_strings(cast(posting.c.node_id, Text), ","))
    .where(_IN_ANSWER, posting.c.position <= bindparam("up_to"))
    .group_by(posting.c.term)
)
_CUT = delete(posting).where(
    posting.c.kb_id == bindparam("base"),
    posting.c.term == bindparam("t"),
    _IN_ANSWER,
    posting.c.position < bindparam("p"),
)


class Posting(NamedTuple):
    term: str
    in_answer: bool
    position: int
    node_id: int


def add(transaction: Transaction, kb_id: int, postings: Sequence[Posting]) -> None:
    insert_new(transaction, posting, [{"kb_id": kb_id, **one._asdict()} for one in postings])
    for in_answer in (False, True):
        which = {"base": kb_id, "a": in_answer}
        terms = {one.term for one in postings if one.in_answer == in_answer}
        cuts = [
            {**which, "t": term, "p": sorted(map(int, found.split(",")))[-PER_TERM]}
            for term, found in rows_for(transaction, _TOO_LONG, terms, **which)
        ]
        if cuts:
            transaction.execute(_CUT, cuts)


def drop(transaction: Transaction, node_ids: Iterable[int]) -> None:
    for batch in batches(node_ids):
        transaction.execute(delete(posting).where(posting.c.node_id.in_(batch)))


def find(
    transaction: Transaction, kb_id: int, terms: Iterable[str], *, in_answer: bool, up_to: int
) -> dict[str, list[int]]:
    rows = rows_for(transaction, _FIND, terms, base=kb_id, a=in_answer, up_to=up_to)
    return {term: list(map(int, found.split(","))) for term, found in rows}
