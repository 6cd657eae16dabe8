"""Where cards and quotes come from."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import exists, select

from knowtree.shared.batches import batches
from knowtree.shared.tree import Source
from knowtree.shared.types import Node, Relation
from knowtree.store.database import Transaction
from knowtree.store.nodes import to_vector
from knowtree.store.tables import chunk, document, node, occurrence, verdict


def sources(transaction: Transaction, kb_id: int, keys: Sequence[str]) -> dict[str, list[Source]]:
    """Of each of these cards, in the versions that are shown."""
    query = (
        select(node.c.key, document.c.key, occurrence.c.quote, occurrence.c.page)
        .join(occurrence, occurrence.c.node_id == node.c.id)
        .join(document, document.c.active_id == occurrence.c.version_id)
        .where(node.c.kb_id == kb_id, document.c.kb_id == kb_id)
        .order_by(document.c.id, occurrence.c.chunk_id, occurrence.c.ordinal)
    )
    found: dict[str, list[Source]] = defaultdict(list)
    for batch in batches(keys):
        for key, *source in transaction.execute(query.where(node.c.key.in_(batch))).unique():
            found[key].append(Source(*source))
    return found


def same(transaction: Transaction, kb_id: int, keys: Sequence[str]) -> dict[str, tuple[str, float]]:
    """Those of these cards that a judge called the same as the first, with that judge and their cosine."""
    first, other = node.alias(), node.alias()
    found = {}
    for near, far in ((verdict.c.a_id, verdict.c.b_id), (verdict.c.b_id, verdict.c.a_id)):
        query = select(other.c.key, verdict.c.judge, first.c.vector, other.c.vector).select_from(verdict)
        query = query.join(first, first.c.id == near).join(other, other.c.id == far)
        query = query.where(
            first.c.kb_id == kb_id, first.c.key == keys[0], verdict.c.relation == Relation.SAME
        )
        for key, judge, ours, theirs in transaction.execute(query):
            found[key] = (judge, round(float(to_vector(ours) @ to_vector(theirs)), 3))
    return {key: found[key] for key in keys if key in found}


def chunks(transaction: Transaction, version_id: int, page: int | None) -> dict[int, str]:
    """The blobs of a version's chunks, by their ordinals. Those with a card from this page come first."""
    on_page = exists().where(occurrence.c.chunk_id == chunk.c.id, occurrence.c.page == (page or 0))
    query = select(chunk.c.ordinal, chunk.c.content).where(chunk.c.version_id == version_id)
    return dict(transaction.execute(query.order_by(on_page.desc(), chunk.c.ordinal)).all())


def first_wordings(transaction: Transaction, kb_id: int) -> dict[str, Node]:
    """By note, what each of the shown cards said when its note began."""
    notes = select(node.c.note).where(node.c.kb_id == kb_id, node.c.rank.is_not(None)).correlate(None)
    query = select(node.c.key, node.c.question, node.c.answer).where(
        node.c.kb_id == kb_id, node.c.key.in_(notes)
    )
    return {key: Node(question, answer) for key, question, answer in transaction.execute(query)}
