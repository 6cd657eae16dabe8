"""Open the database, bring its schema up to date, and hand out transactions."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from threading import Lock
from typing import Any, TypeAlias, TypeVar

from filelock import FileLock
from sqlalchemy import URL, Connection, Table, create_engine, event, inspect, text
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import DatabaseError, IntegrityError

from knowtree.shared.errors import StoreError

Transaction: TypeAlias = Connection
T = TypeVar("T")

REVISION = "0001"  # the newest migration; knowing it spares every start the import of Alembic
_MAX_PARAMETERS = 900


class Database:
    """Safe to share between threads and processes."""

    def __init__(self, path: Path) -> None:
        self._path = path
        # One writer at a time, by a lock of our own: SQLite's wait is unfair and gives up, and before
        # 3.51.3 a write beside another process's checkpoint can corrupt the log.
        self._threads, self._processes = Lock(), FileLock(path.with_suffix(".lock"), thread_local=False)
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)), max_overflow=-1, connect_args={"timeout": 60}
        )
        event.listen(self._engine, "connect", _configure)
        self._migrate()

    def close(self) -> None:
        with self._only_writer():  # the last connection to close makes a checkpoint
            self._engine.dispose()

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        """One consistent snapshot."""
        with self._transaction("BEGIN") as transaction:
            yield transaction

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        with self._only_writer(), self._transaction("BEGIN IMMEDIATE") as transaction:
            yield transaction

    def faults(self) -> list[str]:
        """What the database itself finds wrong."""
        with self.read() as transaction:
            damage = [row for row in transaction.scalars(text("PRAGMA quick_check")) if row != "ok"]
            orphans = transaction.execute(text("PRAGMA foreign_key_check"))
            return damage + [f"a row of {row[0]} points at a missing {row[2]}" for row in orphans]

    @contextmanager
    def _only_writer(self) -> Iterator[None]:
        with self._threads, self._processes.acquire(poll_interval=0.005):
            yield

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Transaction]:
        try:
            with self._engine.begin() as transaction:
                transaction.exec_driver_sql(begin)
                yield transaction
        except IntegrityError:
            raise
        except DatabaseError as error:
            raise StoreError(f"the database {self._path} cannot be used: {error.orig}") from error

    def _migrate(self) -> None:
        if self._path.exists():
            with self.read() as transaction:
                if _revision(transaction) == REVISION:
                    return
        from alembic import command
        from alembic.config import Config
        from alembic.util import CommandError

        with self.write() as transaction:
            config = Config(attributes={"connection": transaction})
            config.set_main_option("script_location", "knowtree.store:migrations")
            try:
                command.upgrade(config, "head")
            except CommandError as error:
                raise StoreError(
                    f"{self._path} was written by a newer Knowtree; upgrade to open it"
                ) from error


def batches(items: Iterable[T], size: int = _MAX_PARAMETERS) -> Iterator[list[T]]:
    """By default, as many as one `IN` may hold."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def insert_new(transaction: Transaction, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """Insert the rows that are not there yet."""
    if rows:
        transaction.execute(sqlite.insert(table).on_conflict_do_nothing(), rows)


def _revision(transaction: Transaction) -> str | None:
    if not inspect(transaction).has_table("alembic_version"):
        return None
    return str(transaction.scalar(text("SELECT version_num FROM alembic_version")))


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # transactions begin when we say so
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")
