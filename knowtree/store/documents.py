"""Documents and their versions."""

import time
from dataclasses import dataclass, fields
from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, Select, bindparam, func, insert, select, update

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


_DOCUMENT = select(*(document.c[field.name] for field in fields(DocumentRow)))
_CHANGE = update(document).where(document.c.id == bindparam("row"))
_VERSION = select(*(version.c[field.name] for field in fields(VersionRow))).where(
    version.c.id == bindparam("row")
)
_CHANGE_VERSION = update(version).where(version.c.id == bindparam("row"))
_NAMESAKES = select(func.count()).where(
    document.c.kb_id == bindparam("base"), document.c.given_name == bindparam("name")
)
_LAST_NUMBER = select(func.max(version.c.number)).where(version.c.document_id == bindparam("row"))


def by_id(transaction: Transaction, document_id: int) -> DocumentRow:
    return _having(transaction, id=document_id)[0]


def by_name(transaction: Transaction, kb_id: int, name: str) -> DocumentRow | None:
    """Even one that was removed."""
    return next(iter(_having(transaction, kb_id=kb_id, name=name)), None)


def by_key(transaction: Transaction, kb_id: int, key: str) -> DocumentRow | None:
    """Even one that was removed."""
    return next(iter(_having(transaction, kb_id=kb_id, key=key)), None)


def by_origin(transaction: Transaction, kb_id: int, origin: str) -> list[DocumentRow]:
    return _having(transaction, kb_id=kb_id, origin=origin)


def namesakes(transaction: Transaction, kb_id: int, given_name: str) -> int:
    return transaction.execute(_NAMESAKES, {"base": kb_id, "name": given_name}).scalar_one()


def from_nowhere(transaction: Transaction, kb_id: int, given_name: str) -> list[DocumentRow]:
    """Those that came in a backup, and have not been added since."""
    named = (document.c.kb_id == kb_id, document.c.given_name == given_name)
    return _documents(transaction, *named, document.c.origin.is_(None))


def by_content(transaction: Transaction, kb_id: int, given_name: str, source: str) -> DocumentRow | None:
    wanted = select(version.c.source).where(version.c.id == document.c.wanted_id).scalar_subquery()
    found = _documents(
        transaction, document.c.kb_id == kb_id, document.c.given_name == given_name, wanted == source
    )
    return next(iter(found), None)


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
        transaction, transaction.execute(insert(document).returning(document.c.id), values).scalar_one()
    )


def change(transaction: Transaction, document_id: int, **values: Any) -> None:
    transaction.execute(_CHANGE, {"row": document_id, **values})


def add_version(transaction: Transaction, document_id: int, **values: str) -> int:
    number = (transaction.scalar(_LAST_NUMBER, {"row": document_id}) or 0) + 1
    row = {"document_id": document_id, "number": number, "created_at": time.time(), **values}
    return int(transaction.execute(insert(version).returning(version.c.id), row).scalar_one())


def get_version(transaction: Transaction, version_id: int) -> VersionRow:
    return VersionRow(*transaction.execute(_VERSION, {"row": version_id}).one())


def change_version(transaction: Transaction, version_id: int, **values: Any) -> None:
    transaction.execute(_CHANGE_VERSION, {"row": version_id, **values})


def _documents(transaction: Transaction, *conditions: ColumnElement[bool]) -> list[DocumentRow]:
    return [DocumentRow(*row) for row in sorted(transaction.execute(_DOCUMENT.where(*conditions)))]


def _having(transaction: Transaction, **values: object) -> list[DocumentRow]:
    return [DocumentRow(*row) for row in sorted(transaction.execute(_equal_in(*values), values))]


@cache
def _equal_in(*columns: str) -> Select[*tuple[Any, ...]]:
    return _DOCUMENT.where(*(document.c[name] == bindparam(name) for name in columns))
