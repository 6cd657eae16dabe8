"""Users' edits. One edit is a row for each card or document that it bears on, all with one number."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import ColumnElement, Row, delete, func, insert, select, union

from knowtree.shared.changes import Edit
from knowtree.shared.errors import NotFound
from knowtree.shared.tree import Amendment, EditKind, Noted
from knowtree.shared.types import Node
from knowtree.store import bases, documents, nodes
from knowtree.store.database import Transaction
from knowtree.store.tables import document, edit, node

_CARD, _OTHER = node.alias(), node.alias()
_ROWS = (
    select(
        *edit.c["number", "kind", "question", "answer", "topic", "name", "created_at"],
        document.c.key,
        *(
            one.c[name].label(f"{label}_{name}")
            for label, one in (("card", _CARD), ("other", _OTHER))
            for name in ("note", "question", "answer")
        ),
    )
    .select_from(edit)
    .outerjoin(_CARD, _CARD.c.id == edit.c.node_id)
    .outerjoin(_OTHER, _OTHER.c.id == edit.c.other_id)
    .outerjoin(document, document.c.id == edit.c.document_id)
    .order_by(edit.c.id)
)


@dataclass(frozen=True)
class Part:
    """One row. Cards and documents go by the ids that users see."""

    card: str | None = None
    other: str | None = None
    document: str | None = None
    topic: str | None = None
    question: str | None = None
    answer: str | None = None
    name: str | None = None


def add(transaction: Transaction, kb_id: int, kind: EditKind, parts: Sequence[Part]) -> Edit:
    """Call it while holding the knowledge base's lock."""
    named = {key for part in parts for key in (part.card, part.other) if key}
    cards = nodes.ids_by_key(transaction, kb_id, named)
    owners = {
        part.document: documents.by_key(transaction, kb_id, part.document) for part in parts if part.document
    }
    if len(cards) < len(named) or not all(owners.values()):
        raise NotFound("it has just been purged")
    # A number is never given twice, so that undoing one twice does no harm.
    common = {"kb_id": kb_id, "kind": kind, "created_at": time.time()}
    common["number"] = number = bases.take_positions(transaction, kb_id, 1)[0]
    rows = [
        {
            **common,
            **{name: getattr(part, name) for name in ("topic", "question", "answer", "name")},
            "node_id": cards.get(part.card or ""),
            "other_id": cards.get(part.other or ""),
            "document_id": found.id if (found := owners.get(part.document or "")) else None,
        }
        for part in parts
    ]
    transaction.execute(insert(edit), rows)
    return listed(transaction, kb_id, number - 1, 1)[0]


def undo(transaction: Transaction, kb_id: int, number: int) -> Edit:
    found = listed(transaction, kb_id, number - 1, 1)
    if not found or found[0].number != number:
        raise NotFound(f"no edit has the number {number}; `knowtree edits` lists them")
    transaction.execute(delete(edit).where(edit.c.kb_id == kb_id, edit.c.number == number))
    bases.take_positions(transaction, kb_id, 1)  # outdates every copy of the view
    return found[0]


def listed(transaction: Transaction, kb_id: int, after: int, limit: int) -> list[Edit]:
    firsts = select(func.min(edit.c.id)).where(edit.c.kb_id == kb_id, edit.c.number > after)
    firsts = firsts.group_by(edit.c.number).order_by(edit.c.number).limit(limit).correlate(None)
    return [
        Edit(
            row.number,
            EditKind(row.kind),
            row.card_question or row.topic,
            row.name or row.other_question or " → ".join(filter(None, (row.question, row.answer))),
            datetime.fromtimestamp(row.created_at, UTC),
        )
        for row in transaction.execute(_ROWS.where(edit.c.id.in_(firsts)))
    ]


def amendments(transaction: Transaction, kb_id: int) -> tuple[Amendment, ...]:
    return tuple(_amendment(row) for row in transaction.execute(_ROWS.where(edit.c.kb_id == kb_id)))


def clusters_of(kb_id: int) -> ColumnElement[bool]:
    """Picks the nodes of every cluster that an edit bears on."""
    heir, named = (
        node.alias(),
        union(*(select(end).where(edit.c.kb_id == kb_id) for end in (edit.c.node_id, edit.c.other_id))),
    )
    # Adding 0 keeps the planner to the index of notes.
    leaders = select(heir.c.leader_id).where(
        heir.c.note.in_(select(_CARD.c.note).where(_CARD.c.id.in_(named))), heir.c.kb_id + 0 == kb_id
    )
    return node.c.leader_id.in_(leaders)


def _amendment(row: Row[*tuple[Any, ...]]) -> Amendment:
    card, other = (
        Noted(note, Node(question, answer)) if note else None
        for note, question, answer in (row[-6:-3], row[-3:])
    )
    return Amendment(EditKind(row.kind), card, other, row.key, row.topic, row.question, row.answer, row.name)
