"""The laptop's database: one SQLite file."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from threading import Lock

from filelock import FileLock
from sqlalchemy import URL, create_engine, event, text
from sqlalchemy.exc import DatabaseError, IntegrityError

from knowtree.shared.errors import StoreError
from knowtree.store.database import Database, Transaction


class Sqlite(Database):
    def __init__(self, path: Path) -> None:
        self.name = str(path)
        # One writer at a time, by a lock of our own: SQLite's wait is unfair and gives up, and before
        # 3.51.3 a write beside another process's checkpoint can corrupt the log.
        self._threads, self._processes = Lock(), FileLock(path.with_suffix(".lock"), thread_local=False)
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)),
            pool_size=16,
            max_overflow=-1,
            pool_use_lifo=True,
            connect_args={"timeout": 60},
        )
        event.listen(self._engine, "connect", _configure)
        if not (path.exists() and self._is_current()):
            with self.write() as transaction:
                self._migrate(transaction)

    def close(self) -> None:
        with self._only_writer():  # the last connection to close makes a checkpoint
            self._engine.dispose()

    def read(self) -> AbstractContextManager[Transaction]:
        return self._transaction("BEGIN")

    def faults(self) -> list[str]:
        with self.read() as transaction:
            damage = [row for row in transaction.scalars(text("PRAGMA quick_check")) if row != "ok"]
            orphans = transaction.execute(text("PRAGMA foreign_key_check"))
            return damage + [f"a row of {row[0]} points at a missing {row[2]}" for row in orphans]

    def compact(self) -> None:
        try:
            with self._only_writer(), self._engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA synchronous=FULL")
                connection.exec_driver_sql("VACUUM")
                blocked = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]
        except DatabaseError as error:
            raise StoreError(f"the database {self.name} cannot be compacted: {error.orig}") from error
        if blocked:
            raise StoreError(
                f"a long read keeps old text in the log of {self.name}; run `knowtree retry` later"
            )

    @contextmanager
    def _write(self, redoable: bool) -> Iterator[Transaction]:
        # The log is in order, so a commit that waits for the disk makes all before it safe too.
        begin = f"PRAGMA synchronous={'NORMAL' if redoable else 'FULL'}", "BEGIN IMMEDIATE"
        with self._only_writer(), self._transaction(*begin) as transaction:
            yield transaction

    @contextmanager
    def _only_writer(self) -> Iterator[None]:
        with self._threads, self._processes.acquire(poll_interval=0.005):
            yield

    @contextmanager
    def _transaction(self, *begin: str) -> Iterator[Transaction]:
        try:
            with self._engine.begin() as transaction:
                for statement in begin:
                    transaction.connection.cursor().execute(statement)
                yield transaction
        except IntegrityError:
            raise
        except (DatabaseError, sqlite3.DatabaseError) as error:
            cause = getattr(error, "orig", error)
            raise StoreError(f"the database {self.name} cannot be used: {cause}") from error


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # transactions begin when we say so
    for pragma in ("journal_mode=WAL", "foreign_keys=ON", "wal_autocheckpoint=4000"):
        connection.execute(f"PRAGMA {pragma}")
