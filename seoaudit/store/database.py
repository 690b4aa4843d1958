"""Connections and transactions. Both engines' quirks are settled here."""

import logging
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import URL, Connection, Executable, Table, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from seoaudit.errors import StoreError, UsageError
from seoaudit.store.bulk import chunks, insert
from seoaudit.store.joins import keep_join_order
from seoaudit.store.migrate import migrate
from seoaudit.store.schema import AnyRow

T = TypeVar("T")
DEFAULT_URL = "sqlite:///audits/seoaudit.db"
PATIENCE = 60.0  # seconds for which a lock or a lost server is waited for
# Lock wait, deadlock, shutdown, killed connection, and the ways of losing or not reaching the server.
_PASSING_MYSQL = {0, 1040, 1053, 1158, 1159, 1160, 1161, 1205, 1213, 1317, 1927, 2002, 2003, 2006, 2013, 4031}
logger = logging.getLogger(__name__)


class Database:
    def __init__(self, address: str | None = None, *, create: bool = True, patience: float = PATIENCE) -> None:
        default = os.environ.get("SEOAUDIT_DATABASE_URL") or DEFAULT_URL
        self.url = _url(address or default)
        self.is_default = address in (None, "", default)  # a later command finds it without being told
        self.is_sqlite = self.url.drivername == "sqlite"
        self.name = str(self.url.database) if self.is_sqlite else str(self.url.set(drivername="mysql", query={}))
        self.patience = patience
        if self.is_sqlite:
            if not create and not Path(self.name).exists():
                raise UsageError(f"there is no database at {self.name}: crawl first, or set SEOAUDIT_DATABASE_URL")
            try:
                Path(self.name).parent.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise StoreError(f"cannot create the database {self.name}: {error.strerror}") from None
            self.engine = create_engine(
                self.url,
                connect_args={"timeout": 1, "isolation_level": None},
                max_overflow=-1,
                enable_from_linting=False,
            )
        else:
            self.engine = create_engine(
                self.url,
                connect_args={"charset": "utf8mb4", "collation": "utf8mb4_bin", "connect_timeout": 10},
                isolation_level="READ COMMITTED",
                pool_pre_ping=True,
                max_overflow=-1,
            )
        keep_join_order(self.engine)
        event.listen(self.engine, "connect", self._configure)
        # A server that is not there at the start is a wrong address, not a restart.
        self._patiently(lambda: migrate(self), patience if self.is_sqlite else 0)

    def _configure(self, connection: Any, _: object) -> None:
        cursor = connection.cursor()
        if self.is_sqlite:
            for pragma in ("page_size=8192", "journal_mode=WAL", "synchronous=NORMAL", "cache_size=-32000"):
                cursor.execute(f"PRAGMA {pragma}")
            cursor.execute("PRAGMA wal_autocheckpoint=8000")
            cursor.execute("PRAGMA journal_size_limit=100000000")
        else:
            # Exports stream slowly, and sort by URLs that may differ only far along.
            cursor.execute("SET net_write_timeout=3600, max_sort_length=2048")
        cursor.close()

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        with self.engine.connect() as connection:
            if self.is_sqlite:
                # Taking the lock later could fail at once, without waiting for the other writer.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    def write(self, work: Callable[[Connection], T]) -> T:
        """Do the work in one transaction, again if a lock or a lost connection undid it. So it must be repeatable."""

        def attempt() -> T:
            with self.transaction() as connection:
                return work(connection)

        return self._patiently(attempt, self.patience)

    def execute(self, statement: Executable) -> int:
        """In a transaction of its own. Returns how many rows it matched."""
        return self.write(lambda connection: connection.execute(statement).rowcount)

    def put(self, table: Table, columns: str, rows: Iterable[tuple[Any, ...]]) -> None:
        """Add or change any number of rows, in transactions short enough for others to write between."""
        for chunk in chunks(rows, 5000):
            self.write(partial(insert, table=table, columns=columns, rows=chunk, on_conflict="update"))

    def read(self, query: Executable, **parameters: Any) -> list[AnyRow]:
        def attempt() -> list[AnyRow]:
            with self.engine.connect() as connection:
                return list(connection.execute(query, parameters))

        return self._patiently(attempt, self.patience)

    def scalar(self, query: Executable) -> Any:
        rows = self.read(query)
        return rows[0][0] if rows else None

    def stream(self, query: Executable) -> Iterator[AnyRow]:
        """Rows as they come, on a connection of their own."""
        try:
            with (
                self.engine.connect().execution_options(yield_per=1000) as connection,
                connection.execute(query) as rows,
            ):
                yield from rows
        except DBAPIError as error:
            raise self._explain(error) from error

    def close(self) -> None:
        self.engine.dispose()

    def _patiently(self, attempt: Callable[[], T], patience: float) -> T:
        deadline, pause = time.monotonic() + patience, 0.02
        while True:
            try:
                return attempt()
            except DBAPIError as error:
                if not self._is_passing(error) or time.monotonic() >= deadline:
                    raise self._explain(error) from error
                if pause == 0.64:
                    logger.warning("Waiting for the database: %s", error.orig)
            time.sleep(min(pause, 1))
            pause *= 2

    def _is_passing(self, error: DBAPIError) -> bool:
        if self.is_sqlite:
            return str(getattr(error.orig, "sqlite_errorname", "")).startswith(("SQLITE_BUSY", "SQLITE_LOCKED"))
        return error.connection_invalidated or bool(error.orig and error.orig.args[0] in _PASSING_MYSQL)

    def _explain(self, error: DBAPIError) -> StoreError:
        cause = str(error.orig.args[-1]) if error.orig and error.orig.args else str(error.orig)
        hint = " (is the disk full?)" if cause == "disk I/O error" else ""
        if self.is_sqlite:
            in_query = getattr(error.orig, "sqlite_errorname", "SQLITE_ERROR") == "SQLITE_ERROR"
        else:
            in_query = not self._is_passing(error) and not any(word in cause for word in ("full", "space", "storage"))
        return StoreError(f"the database {self.name} failed: {cause}{hint}", in_query=in_query)


def _url(address: str) -> URL:
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        url = None
    if url and url.drivername in ("mysql", "mariadb", "mysql+pymysql") and url.database and "@" not in (url.host or ""):
        return url.set(drivername="mysql+pymysql")
    if url and url.drivername == "sqlite" and url.database not in (None, "", ":memory:"):
        return url.set(database=str(Path(str(url.database)).expanduser().absolute()))
    raise UsageError(
        "SEOAUDIT_DATABASE_URL must be sqlite:///FILE or mysql://user:password@host/name, "
        "with any @ in the password written as %40"
    )
