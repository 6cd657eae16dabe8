"""Documents and their versions."""

import time
from dataclasses import dataclass, fields
from typing import Any

from sqlalchemy import ColumnElement, func, insert, select, update

from knowtree.shared.errors import NotFound, UsageError
from knowtree.shared.text import digest
from knowtree.store.database import Transaction
from knowtree.store.tables import document, version


@dataclass(frozen=True)
class DocumentRow:
    id: int
    key: str
    name: str
    given_name: str
    origin: str | None
    wanted_id: int | None
    active_id: int | None
    removed_id: int | None


@dataclass(frozen=True)
class VersionRow:
    id: int
    document_id: int
    source: str
    format: str
    title: str
    extractor: str
    outline: str | None
    complete: bool
    created_at: float
    resumed_at: float | None

    @property
    def wants_cards(self) -> bool:
        return bool(self.extractor)


def by_id(transaction: Transaction, document_id: int) -> DocumentRow:
    return _documents(transaction, document.c.id == document_id)[0]


def by_name(transaction: Transaction, kb_id: int, name: str) -> DocumentRow | None:
    """Even one that was removed."""
    return next(iter(_documents(transaction, document.c.kb_id == kb_id, document.c.name == name)), None)


def by_key(transaction: Transaction, kb_id: int, key: str) -> DocumentRow | None:
    """Even one that was removed."""
    return next(iter(_documents(transaction, document.c.kb_id == kb_id, document.c.key == key)), None)


def by_origin(transaction: Transaction, kb_id: int, origin: str) -> list[DocumentRow]:
    return _documents(transaction, document.c.kb_id == kb_id, document.c.origin == origin)


def by_content(transaction: Transaction, kb_id: int, given_name: str, source: str) -> DocumentRow | None:
    wanted = select(version.c.source).where(version.c.id == document.c.wanted_id).scalar_subquery()
    found = _documents(
        transaction, document.c.kb_id == kb_id, document.c.given_name == given_name, wanted == source
    )
    return next(iter(found), None)


def from_nowhere(transaction: Transaction, kb_id: int, given_name: str) -> list[DocumentRow]:
    """Those that came in a backup, and have not been added since."""
    named = (document.c.kb_id == kb_id, document.c.given_name == given_name)
    return _documents(transaction, *named, document.c.origin.is_(None))


def namesakes(transaction: Transaction, kb_id: int, given_name: str) -> int:
    query = select(func.count()).where(document.c.kb_id == kb_id, document.c.given_name == given_name)
    return transaction.execute(query).scalar_one()


def resolve(transaction: Transaction, kb_id: int, reference: str, *, or_removed: bool = False) -> DocumentRow:
    """The document that an id, a name or an unambiguous base name stands for."""
    present = (document.c.kb_id == kb_id, *([] if or_removed else [document.c.wanted_id.is_not(None)]))
    base_name = func.substr(document.c.name, func.length(document.c.name) - len(reference)) == f"/{reference}"
    for match in (document.c.name == reference, document.c.key == reference, base_name):
        found = _documents(transaction, *present, match)
        if len(found) > 1:
            raise UsageError(f"{reference} could be {' or '.join(row.name for row in found[:5])}")
        if found:
            return found[0]
    gone = select(document.c.name).where(document.c.kb_id == kb_id, document.c.wanted_id.is_(None))
    names = transaction.scalars(gone.order_by(document.c.id.desc()).limit(5)).all() if or_removed else []
    removed = f", but for removed ones such as {', '.join(names)}" if names else ""
    raise NotFound(f"no document is called {reference}; `knowtree status` lists them{removed}")


def create(transaction: Transaction, kb_id: int, name: str, given_name: str) -> DocumentRow:
    values = {"kb_id": kb_id, "key": digest("document", name)[:16], "name": name, "given_name": given_name}
    return by_id(
        transaction,
        transaction.execute(insert(document).values(values).returning(document.c.id)).scalar_one(),
    )


def change(transaction: Transaction, document_id: int, **values: Any) -> None:
    transaction.execute(update(document).where(document.c.id == document_id).values(values))


def add_version(transaction: Transaction, document_id: int, **values: str) -> int:
    number = select(func.coalesce(func.max(version.c.number), 0) + 1).where(
        version.c.document_id == document_id
    )
    statement = insert(version).values(
        document_id=document_id, number=number.scalar_subquery(), created_at=time.time(), **values
    )
    return int(transaction.execute(statement.returning(version.c.id)).scalar_one())


def get_version(transaction: Transaction, version_id: int) -> VersionRow:
    columns = (version.c[field.name] for field in fields(VersionRow))
    return VersionRow(*transaction.execute(select(*columns).where(version.c.id == version_id)).one())


def change_version(transaction: Transaction, version_id: int, **values: Any) -> None:
    transaction.execute(update(version).where(version.c.id == version_id).values(values))


def _documents(transaction: Transaction, *conditions: ColumnElement[bool]) -> list[DocumentRow]:
    columns = (document.c[field.name] for field in fields(DocumentRow))
    rows = transaction.execute(select(*columns).where(*conditions))
    return sorted((DocumentRow(*row) for row in rows), key=lambda row: row.id)
