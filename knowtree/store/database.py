"""Transactions and migrations, and the little SQL that SQLite and PostgreSQL spell differently.

Building a statement costs several times more than running it. Throughout the store, those that every job
or request runs are therefore built once, with `bindparam` for their values.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from importlib import import_module
from typing import Any, TypeAlias

from sqlalchemy import (
    BindParameter,
    ColumnElement,
    Connection,
    Double,
    Executable,
    Row,
    Table,
    bindparam,
    inspect,
    literal,
    text,
)
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement

from knowtree.shared.batches import batches
from knowtree.shared.errors import StoreError

Transaction: TypeAlias = Connection

REVISION = "0007"  # the newest migration; knowing it spares every start the import of Alembic


class Database(ABC):
    """Safe to share between threads and processes."""

    name: str
    """For messages: it holds no password."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def read(self) -> AbstractContextManager[Transaction]:
        """One consistent snapshot."""

    @contextmanager
    def write(self, *, redoable: bool = False) -> Iterator[Transaction]:
        """`redoable` work is done again if a power cut undoes it, so it need not wait for the disk."""
        followers: list[Callable[[], object]] = []
        with self._write(redoable) as transaction:
            transaction.info["after_commit"] = followers
            yield transaction
        for follower in followers:
            follower()

    def ping(self) -> None:
        """Raise unless it answers."""
        with self.read() as transaction:
            transaction.execute(text("SELECT 1"))

    @abstractmethod
    def faults(self) -> list[str]:
        """What the database itself finds wrong."""

    @abstractmethod
    def compact(self) -> None:
        """Leave nothing of deleted rows in its files, as far as it can."""

    @abstractmethod
    def _write(self, redoable: bool) -> AbstractContextManager[Transaction]: ...

    def _is_current(self) -> bool:
        with self.read() as transaction:
            return (
                inspect(transaction).has_table("alembic_version")
                and transaction.scalar(text("SELECT version_num FROM alembic_version")) == REVISION
            )

    def _migrate(self, transaction: Transaction) -> None:
        """The transaction must keep every other migration out."""
        from alembic import command
        from alembic.config import Config
        from alembic.util import CommandError

        config = Config(attributes={"connection": transaction})
        config.set_main_option("script_location", "knowtree.store:migrations")
        try:
            command.upgrade(config, "head")
        except CommandError as error:
            raise StoreError(f"{self.name} was written by a newer Knowtree; upgrade to open it") from error


class Now(FunctionElement[float]):
    """Unix time by the database's clock, so that leases do not depend on the workers' clocks agreeing."""

    type = Double()
    inherit_cache = True


@compiles(Now, "sqlite")
def _sqlite_now(*_: object, **__: object) -> str:
    return "((julianday('now') - 2440587.5) * 86400)"


@compiles(Now, "postgresql")
def _postgresql_now(*_: object, **__: object) -> str:
    return "date_part('epoch', statement_timestamp())"


def after_commit(transaction: Transaction, follower: Callable[[], object]) -> None:
    """Call it only if, and when, the transaction has committed."""
    transaction.info["after_commit"].append(follower)


def among(column: ColumnElement[str], values: Iterable[str]) -> ColumnElement[bool]:
    """An `IN` of constants, which is not written out again for every run."""
    return column.in_([literal(str(value)) for value in values])


LISTED: BindParameter[Any] = bindparam("listed", expanding=True)


def rows_for(
    transaction: Transaction, statement: Executable, listed: Iterable[object], **values: object
) -> list[Row[*tuple[Any, ...]]]:
    """Run a statement that has `IN LISTED`, for a list of any length."""
    found: list[Row[*tuple[Any, ...]]] = []
    for batch in batches(listed):
        found += transaction.execute(statement, {"listed": batch, **values}).all()
    return found


@cache
def upsert(dialect: str, table: Table) -> Any:
    """An insert that takes `ON CONFLICT`."""
    return import_module(f"sqlalchemy.dialects.{dialect}").insert(table)


def insert_new(transaction: Transaction, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """Insert the rows that are not there yet."""
    if rows:
        transaction.execute(_insert_new(transaction.dialect.name, table), rows)


@cache
def _insert_new(dialect: str, table: Table) -> Any:
    return upsert(dialect, table).on_conflict_do_nothing()
