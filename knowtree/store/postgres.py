"""The fleet's database."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from psycopg.errors import ProgramLimitExceeded
from sqlalchemy import create_engine, event, exc, func, make_url, select
from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_fixed

from knowtree.shared.errors import StoreError, Unavailable, UsageError
from knowtree.shared.text import unwrap
from knowtree.store.database import Database, Transaction

CONNECTIONS = 8  # a process's most; transactions are short, and wait for no model and no blob
_MIGRATING = 0x6B6E6F77  # an advisory lock's number

# Each ends a connection whose other side has vanished.
_TIMEOUTS = {"connect_timeout": "5", "keepalives_idle": "10", "tcp_user_timeout": "30000"}
_SESSION = (
    # Neither a worker whose machine is gone nor one that is frozen keeps its locks for ever.
    "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3",
    "SET idle_in_transaction_session_timeout = '15min'",
    # A queue grows faster than its statistics, and a plan made for the empty table would be kept.
    "SET enable_seqscan = off; SET plan_cache_mode = force_custom_plan",
    "SET jit = off",  # compiling takes longer than any of our queries
)


class Postgres(Database):
    def __init__(self, url: str, patience: float = 0) -> None:
        """A transaction waits `patience` seconds for a server that is down before it gives up."""
        try:
            address = make_url(url)
        except (exc.ArgumentError, ValueError):
            address = None
        if address is None or address.get_backend_name() not in ("postgres", "postgresql"):
            raise UsageError("KNOWTREE_DATABASE_URL: give postgresql://user:password@host:port/database")
        self.name = f"the database {address.database}"
        self._engine = create_engine(
            address.set(drivername="postgresql+psycopg", query={**_TIMEOUTS, **address.query}),
            pool_size=CONNECTIONS,
            max_overflow=0,
            pool_pre_ping=True,
            pool_use_lifo=True,
            hide_parameters=True,
        )
        event.listen(self._engine, "connect", _configure)
        self._patiently = Retrying(
            retry=retry_if_exception_type(exc.OperationalError),
            stop=stop_after_delay(patience),
            wait=wait_fixed(0.25),
            reraise=True,
        )
        try:
            is_current = self._is_current()
        except Unavailable as error:  # an operator reads this one; a tenant may read the later ones
            raise Unavailable(f"{error} (KNOWTREE_DATABASE_URL): {unwrap(str(error.__cause__))}") from error
        if not is_current:
            with self.write() as transaction:
                transaction.execute(select(func.pg_advisory_xact_lock(_MIGRATING)))
                self._migrate(transaction)

    def close(self) -> None:
        self._engine.dispose()

    def read(self) -> AbstractContextManager[Transaction]:
        return self._transaction("REPEATABLE READ")

    def faults(self) -> list[str]:
        return []  # it enforces its constraints itself

    def compact(self) -> None:
        """Its own vacuum does that in time. Rewriting the tables now would stop every tenant."""

    def _write(self, redoable: bool) -> AbstractContextManager[Transaction]:
        # Each statement sees what was committed before it, and so the work of the lock's last holder.
        return self._transaction("READ COMMITTED")

    @contextmanager
    def _transaction(self, isolation: str) -> Iterator[Transaction]:
        try:
            with (
                self._patiently.copy()(self._engine.connect) as transaction,
                transaction.execution_options(isolation_level=isolation).begin(),
            ):
                yield transaction
        except exc.TimeoutError as error:
            raise Unavailable("the database is too busy") from error
        except exc.IntegrityError:
            raise
        except exc.DBAPIError as error:
            passing = isinstance(error, exc.OperationalError) or error.connection_invalidated
            if passing and not isinstance(error.orig, ProgramLimitExceeded):
                raise Unavailable("the database does not answer") from error.orig
            raise StoreError(f"the database refused: {str(error.orig).splitlines()[0]}") from error


def _configure(connection: Any, _: object) -> None:
    for statement in _SESSION:
        connection.execute(statement)
    connection.commit()
