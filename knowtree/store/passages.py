"""Passages, and the cards that point at them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from pydantic import TypeAdapter
from sqlalchemy import bindparam, insert, select, update

from knowtree.shared.types import Passage
from knowtree.store import bases, nodes
from knowtree.store.database import LISTED, Transaction, insert_new, rows_for
from knowtree.store.tables import chunk, document, passage, pointer, version

CONTENT = TypeAdapter(Passage)
_MARK = (
    update(chunk).where(chunk.c.id == bindparam("chunk"), chunk.c.indexed.is_not(True)).values(indexed=True)
)
_VECTORS = select(passage.c.key, passage.c.vector, passage.c.kb_id).where(passage.c.key.in_(LISTED))


@dataclass(frozen=True)
class Place:
    """A chunk."""

    kb_id: int
    version_id: int
    chunk_id: int


@dataclass(frozen=True)
class New:
    passage: Passage
    key: str
    postings: bytes
    vectors: bytes


@dataclass(frozen=True)
class Stored:
    passage: Passage
    document: str
    name: str
    version: int
    title: str
    chunk_id: int
    chunk: str
    """The blob."""


def add(transaction: Transaction, place: Place, new: Sequence[New]) -> bool:
    """False if the chunk has its passages already."""
    if not transaction.execute(_MARK, {"chunk": place.chunk_id}).rowcount:
        return False
    rows = [
        {
            **vars(place),
            "first": one.passage.first,
            "position": position,
            "windows": len(one.passage.windows),
            "postings": one.postings,
            "vector": one.vectors,
            "key": one.key,
            "content": CONTENT.dump_json(one.passage, exclude_defaults=True).decode(),
        }
        for one, position in zip(new, bases.take_positions(transaction, place.kb_id, len(new)), strict=True)
    ]
    transaction.execute(insert(passage), rows)
    return True


def add_pointers(transaction: Transaction, place: Place, postings: Mapping[tuple[int, str], bytes]) -> None:
    """By the passage's first sentence and the card's key. A card that is not stored yet is left out."""
    ids = nodes.ids_by_key(transaction, place.kb_id, {key for _, key in postings})
    rows = [
        {**vars(place), "first": first, "node_id": ids[key], "postings": packed}
        for (first, key), packed in postings.items()
        if key in ids
    ]
    positions = bases.take_positions(transaction, place.kb_id, len(rows)) if rows else ()
    insert_new(transaction, pointer, [row | {"position": p} for row, p in zip(rows, positions, strict=True)])


def known_vectors(transaction: Transaction, kb_id: int, keys: Iterable[str]) -> dict[str, bytes]:
    return {key: vector for key, vector, owner in rows_for(transaction, _VECTORS, keys) if owner == kb_id}


_STORED = (
    select(
        passage.c.id,
        passage.c.content,
        document.c.key,
        document.c.name,
        version.c.number,
        version.c.title,
        chunk.c.id,
        chunk.c.content,
    )
    .select_from(passage.join(chunk).join(version, version.c.id == passage.c.version_id).join(document))
    .where(passage.c.id.in_(LISTED))
)


def get(transaction: Transaction, ids: Iterable[int]) -> dict[int, Stored]:
    return {
        id: Stored(CONTENT.validate_json(content), *rest)
        for id, content, *rest in rows_for(transaction, _STORED, ids)
    }
