"""Joins run in the order in which they are written.

A run's rows are newer than the tables' statistics, so a planner takes `run_id` alone to select next to nothing, and
may then scan one whole run for each row of another table. So write the table that is scanned first, and reach each
later one by a key. A hint on a table is the name of the index to use.
"""

from typing import Any

from sqlalchemy import Engine, Join
from sqlalchemy.dialects.mysql.base import MySQLCompiler
from sqlalchemy.dialects.sqlite.base import SQLiteCompiler


class _SQLite(SQLiteCompiler):
    def get_from_hint_text(self, table: Any, text: str | None) -> str:
        return f"INDEXED BY {text}"

    def visit_join(self, join: Join, **how: Any) -> str:  # type: ignore[override]
        if join.isouter or join.onclause is None:
            return super().visit_join(join, **how)  # type: ignore[no-untyped-call, no-any-return]
        left, right = (self.process(side, **how | {"asfrom": True}) for side in (join.left, join.right))
        return f"{left} CROSS JOIN {right} ON {self.process(join.onclause, **how | {'asfrom': False})}"


class _MySQL(MySQLCompiler):
    def get_from_hint_text(self, table: Any, text: str | None) -> str:
        return f"FORCE INDEX ({text})"

    def get_select_precolumns(self, select: Any, **how: Any) -> str:
        joins = any(isinstance(source, Join) for source in self.stack[-1]["compile_state"].froms)  # type: ignore[attr-defined]
        return super().get_select_precolumns(select, **how) + ("STRAIGHT_JOIN " if joins else "")


def keep_join_order(engine: Engine) -> None:
    engine.dialect.statement_compiler = _SQLite if engine.dialect.name == "sqlite" else _MySQL
