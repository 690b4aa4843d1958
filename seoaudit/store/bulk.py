"""Writing many rows at the driver's speed."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Any, Literal, TypeVar

from sqlalchemy import Connection, Table

T = TypeVar("T")
OnConflict = Literal["fail", "keep", "update"]


def chunks(items: Iterable[T], size: int = 1000) -> Iterator[list[T]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk


def insert(
    connection: Connection,
    table: Table,
    columns: str,
    rows: Sequence[tuple[Any, ...]],
    on_conflict: OnConflict = "fail",
) -> None:
    """With "update" this is also the way to change many rows: pymysql batches INSERT, but not UPDATE."""
    if rows:
        connection.exec_driver_sql(_statement(connection.dialect.name, table, columns, on_conflict), list(rows))


def upsert(connection: Connection, table: Table, rows: Sequence[dict[str, Any]]) -> None:
    """For rows that all have the same keys."""
    if rows:
        insert(connection, table, " ".join(rows[0]), [tuple(row.values()) for row in rows], "update")


@cache
def _statement(dialect: str, table: Table, columns: str, on_conflict: OnConflict) -> str:
    names = [f"`{table.c[name].name}`" for name in columns.split()]
    keys = [f"`{column.name}`" for column in table.primary_key]
    changed = [name for name in names if name not in keys]
    if dialect == "sqlite":
        mark, changes = "?", ", ".join(f"{name} = excluded.{name}" for name in changed)
        tails = {"keep": "ON CONFLICT DO NOTHING", "update": f"ON CONFLICT ({', '.join(keys)}) DO UPDATE SET {changes}"}
    else:
        mark, changes = "%s", ", ".join(f"{name} = VALUES({name})" for name in changed)
        tails = {"keep": "ON DUPLICATE KEY UPDATE run_id = run_id", "update": f"ON DUPLICATE KEY UPDATE {changes}"}
    marks = ", ".join([mark] * len(names))
    return f"INSERT INTO `{table.name}` ({', '.join(names)}) VALUES ({marks}) {tails.get(on_conflict, '')}"
