"""The graph's edges. Every read is of searched versions only, and leaves out what users have struck."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from sqlalchemy import BigInteger, Executable, bindparam, delete, func, insert, select, update

from knowtree.documents import passages
from knowtree.knowledge.keywords import Field, hashed, tokens
from knowtree.shared.answers import Citation, Fact
from knowtree.shared.batches import batches
from knowtree.shared.text import digest
from knowtree.shared.tree import EditKind
from knowtree.shared.types import ALIAS, RELATIONS, Chunk, Triple
from knowtree.store.catalogue import SEARCHED
from knowtree.store.database import Transaction
from knowtree.store.passages import Place
from knowtree.store.tables import document, edit, kb, triple, version

_RELATIONS = select(kb.c.relations).where(kb.c.id == bindparam("base"))
_OWNER = select(document.c.key).join(version).where(version.c.id == bindparam("version"))
_FIRST = select(triple.c.id).where(triple.c.chunk_id == bindparam("chunk")).limit(1)
_DROP = delete(triple).where(triple.c.chunk_id == bindparam("chunk"))


@dataclass(frozen=True)
class Placed:
    fact: Fact
    chunk_id: int
    first: int
    """Of the passage that holds it."""


def relations(transaction: Transaction, kb_id: int) -> tuple[str, ...]:
    """The types that have been set, or none where the usual ones hold."""
    return tuple(transaction.scalar(_RELATIONS, {"base": kb_id}) or ())


def set_relations(transaction: Transaction, kb_id: int, types: Sequence[str]) -> None:
    own = None if set(types) == set(RELATIONS) else list(types)
    transaction.execute(update(kb).where(kb.c.id == kb_id).values(relations=own))


def add(transaction: Transaction, place: Place, chunk: Chunk, found: Sequence[Triple]) -> None:
    if not found:
        return
    owner = transaction.scalar(_OWNER, {"version": place.version_id})
    firsts, rows = passages.firsts(chunk.sentences), {}
    for one in found:
        subject, object = tokens(one.subject), tokens(one.object)
        key = digest(owner, subject, one.relation, one.object if one.is_value else object, one.condition)[:16]
        rows[key, one.cite] = {
            **vars(place),
            **{
                name: getattr(one, name)
                for name in ("subject", "relation", "object", "condition", "is_value")
            },
            "first": firsts[one.cite],
            "key": key,
            "subject_hash": hashed(Field.NAME, *subject),
            "object_hash": None if one.is_value else hashed(Field.NAME, *object),
            "quote": chunk.sentences[one.cite].text,
            "page": chunk.sentences[one.cite].page,
        }
    transaction.execute(insert(triple), list(rows.values()))


def has_any(transaction: Transaction, chunk_id: int) -> bool:
    return transaction.scalar(_FIRST, {"chunk": chunk_id}) is not None


def drop(transaction: Transaction, chunk_id: int) -> None:
    transaction.execute(_DROP, {"chunk": chunk_id})


_EDITS = select(edit.c.topic).where(edit.c.kb_id == bindparam("base"))
_STRIKES = _EDITS.where(edit.c.kind == EditKind.STRIKE)
_ALIASES = _EDITS.where(edit.c.kind == EditKind.ALIAS).add_columns(edit.c.name).distinct()
_ANY = (
    select(
        *triple.c["key", "subject", "relation", "object", "condition", "is_value"],
        *(document.c.key, document.c.name, version.c.number, triple.c.quote, triple.c.page),
        *triple.c["chunk_id", "first", "id"],
    )
    .select_from(triple.join(version).join(document))
    .where(
        version.c.id == func.coalesce(bindparam("only", type_=BigInteger), SEARCHED),
        triple.c.is_value | triple.c.relation.in_(bindparam("types", expanding=True)),
    )
)
_OWN = _ANY.where(triple.c.kb_id == bindparam("base"), triple.c.key.not_in(_STRIKES))
_TOUCHING = [
    _OWN.where(end.in_(bindparam("names", expanding=True))).limit(bindparam("most"))
    for end in (triple.c.subject_hash, triple.c.object_hash)
]
_ALIASING = [query.where(~triple.c.is_value, triple.c.relation == ALIAS) for query in _TOUCHING]


@dataclass(frozen=True)
class Graph:
    transaction: Transaction
    kb_id: int
    version_id: int | None = None
    """Only this one, whether it is shown or not."""

    def everything(self) -> list[Placed]:
        return self._read(_OWN)

    def touching(self, names: Iterable[int], limit: int, *, aliases: bool = False) -> list[Placed]:
        """Those with one of these hashes at either end. `aliases` leaves the other relations out."""
        found = (
            one
            for batch in batches(sorted(names))
            for query in (_ALIASING if aliases else _TOUCHING)
            for one in self._read(query, names=batch, most=limit)
        )
        return list(dict.fromkeys(found))

    def with_id(self, id: str) -> list[Placed]:
        return self._read(_OWN.where(triple.c.key == id))

    def stated_in(self, chunk_ids: Collection[int], *, struck: bool = False) -> list[Placed]:
        strikes = triple.c.key.in_(_STRIKES) if struck else triple.c.key.not_in(_STRIKES)
        return self._read(_ANY.where(triple.c.chunk_id.in_(chunk_ids), strikes))

    def added_aliases(self) -> list[tuple[str, str]]:
        """Each name, and what a user has said that it is also called."""
        return sorted(map(tuple, self.transaction.execute(_ALIASES, {"base": self.kb_id})))

    @cached_property
    def _scope(self) -> dict[str, object]:
        types = [*(relations(self.transaction, self.kb_id) or RELATIONS), ALIAS]
        return {"base": self.kb_id, "only": self.version_id, "types": types}

    def _read(self, query: Executable, **values: object) -> list[Placed]:
        rows = sorted(self.transaction.execute(query, self._scope | values), key=lambda row: row[-3:])
        return [
            Placed(
                Fact(key, subject, relation, object, condition, is_value, Citation(*source)), chunk_id, first
            )
            for key, subject, relation, object, condition, is_value, *source, chunk_id, first, _ in rows
        ]
