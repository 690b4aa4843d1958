"""Holding, halting and deleting runs, and a user's own SQL."""

import re
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, Literal
from uuid import uuid4

from sqlalchemy import Connection, delete, update
from sqlalchemy.exc import DBAPIError

from seoaudit.errors import UsageError
from seoaudit.model import Kind
from seoaudit.store.crew import SILENCE, beat, enlist, leave, living
from seoaudit.store.database import Database
from seoaudit.store.runs import Run, lock
from seoaudit.store.schema import RUN_TABLES, links, runs

_URLS_AT_ONCE = 2000
_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
_QUERY = re.compile(r"(?:\s|\(|--[^\n]*\n|/\*(?!M?!).*?\*/)*+(?:select|with)\b", re.I | re.S)


@contextmanager
def holding(run: Run) -> Iterator[None]:
    """Keeps a resume, a delete and any other holder away from the run, and reads it afresh."""
    me, done = uuid4().hex, threading.Event()

    def claim(connection: Connection) -> None:
        lock(connection, run.id)
        if any(row.id != me for row in living(connection, run.id)):
            raise UsageError(f"run {run.id} is running in another process")
        enlist(connection, run.id, me)

    def stay_alive() -> None:
        while not done.wait(SILENCE / 6):
            run.database.write(partial(beat, run_id=run.id, worker=me))

    run.database.write(claim)
    threading.Thread(target=stay_alive, daemon=True).start()
    try:
        run.refresh()
        yield
    finally:
        done.set()
        run.database.write(partial(leave, run_id=run.id, worker=me))


def halt_run(run: Run, state: Literal["paused", "aborted"], reason: str | None = None) -> None:
    """Its workers stop at their next commit. An aborted run cannot be resumed."""

    def halt(connection: Connection) -> None:
        now = lock(connection, run.id).state
        if now in ("finished", "aborted") or (state == "paused" and now not in ("queued", "running")):
            raise UsageError(f"run {run.id} is {now}, so it cannot be {state}")
        at_once = {} if now == "running" and living(connection, run.id) else {"state": state, "reason": reason}
        connection.execute(update(runs).filter_by(id=run.id).values(halt=(state, reason), **at_once))

    run.database.write(halt)
    run.refresh()


def delete_run(run: Run) -> None:
    """In short transactions, so that crawls go on beside it. If it is cut short, deleting again completes it."""

    def claim(connection: Connection) -> int:
        count = lock(connection, run.id).urls
        if living(connection, run.id):
            raise UsageError(f"run {run.id} is running: stop it first")
        connection.execute(
            update(runs).filter_by(id=run.id).values(state="aborted", reason="partly deleted", summary=None)
        )
        return int(count)

    count, execute = run.database.write(claim), run.database.execute
    for table in RUN_TABLES:
        rows = delete(table).filter_by(run_id=run.id)
        key = table.c.id if table.name == "urls" else table.c.get("url_id", table.c.get("source_id"))
        by_kind = rows.where(links.c.kind.in_(map(int, Kind))) if table is links else rows
        if key is not None:
            for start in range(0, count, _URLS_AT_ONCE):
                execute(by_kind.where(key.between(start, start + _URLS_AT_ONCE)))
        execute(rows)
    execute(delete(runs).filter_by(id=run.id))


def read_only(database: Database, sql: str) -> Iterator[tuple[Any, ...]]:
    """The column names, then the rows."""
    if not _QUERY.match(sql) or re.search(r"\b(?:outfile|dumpfile)\b", re.sub(r"'[^'\\]*'", "", sql), re.I):
        raise UsageError("only one SELECT is allowed")
    with database.engine.connect() as connection:
        driver: Any = connection.connection.driver_connection
        connection.detach()  # it must not go back to the pool as read-only
        if database.is_sqlite:
            driver.set_authorizer(lambda action, *_: sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY)
        else:
            connection.exec_driver_sql("SET SESSION TRANSACTION READ ONLY")
            connection.commit()
        try:
            result = connection.execution_options(stream_results=True, no_parameters=True).exec_driver_sql(sql)
            yield tuple(result.keys())
            yield from map(tuple, result)
        except DBAPIError as error:
            raise UsageError(f"SQL: {error.orig.args[-1] if error.orig else error}") from None
