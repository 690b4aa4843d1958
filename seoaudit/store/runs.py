"""Runs, and the processes that work on them."""

import re
import time
from functools import cached_property
from typing import Any
from uuid import uuid4

import msgspec
from sqlalchemy import Connection, func, insert, select, update

from seoaudit import __version__
from seoaudit.config import Config
from seoaudit.errors import UsageError
from seoaudit.model import Severity, Site
from seoaudit.options import Options
from seoaudit.store.crew import state_of
from seoaudit.store.database import Database
from seoaudit.store.schema import AnyRow, jobs, runs

ADMINISTRATOR = "admin"
Ending = tuple[str, str | None]  # a state and its reason


class Run:
    """One run's row, as it was last read."""

    def __init__(self, database: Database, run_id: int, row: AnyRow | None = None) -> None:
        self.database = database
        self.id = run_id
        self.row = row or self._read()

    @classmethod
    def create(
        cls,
        connection: Connection,
        project: str,
        options: dict[str, Any],
        config: Config,
        site: Site,
        owner: str = ADMINISTRATOR,
    ) -> int:
        values = {"token": uuid4().hex, "project": project, "owner": owner, "created": time.time()}
        values |= {"state": "queued", "options": options, "config": config.stored(), "site": site}
        key = connection.execute(insert(runs).values(values)).inserted_primary_key
        assert key is not None
        return int(key[0])

    @classmethod
    def with_token(cls, database: Database, token: str) -> "Run | None":
        run_id = database.scalar(select(runs.c.id).filter_by(token=token))
        return cls(database, run_id) if run_id else None

    @classmethod
    def find(cls, database: Database, name: int | str) -> "Run":
        """By its number, or by the id of a Scrapyd job. A job id that looks like a number comes second."""
        by_number = select(runs.c.id).filter_by(id=int(name) if re.fullmatch(r"[0-9]{1,9}", str(name)) else 0)
        by_job = select(func.max(jobs.c.run_id)).filter_by(id=str(name))
        if not (run_id := database.scalar(by_number) or database.scalar(by_job)):
            raise UsageError(f"there is no run {name} in {database.name}")
        return cls(database, run_id)

    def baseline(self) -> "Run | None":
        """Unless it has been deleted."""
        found = self.database.scalar(select(runs.c.id).filter_by(id=self.row.baseline_id, state="finished"))
        return Run(self.database, found) if found else None

    def _read(self) -> AnyRow:
        rows = self.database.read(select(runs).where(runs.c.id == self.id))
        if not rows:
            raise UsageError(f"there is no run {self.id} in {self.database.name}")
        return rows[0]

    def refresh(self) -> None:
        self.row = self._read()
        for name in ("options", "config", "site"):
            self.__dict__.pop(name, None)

    def update(self, **values: Any) -> None:
        self.database.execute(update(runs).filter_by(id=self.id).values(values))
        self.refresh()

    @cached_property
    def options(self) -> Options:
        return Options.parse(self.row.options)

    @cached_property
    def config(self) -> Config:
        return Config.model_validate(self.row.config)

    @cached_property
    def site(self) -> Site:
        return msgspec.convert(self.row.site, Site)

    @property
    def state(self) -> str:
        return state_of(self.database, self.row)

    @property
    def summary(self) -> dict[str, Any]:
        """The last one written, unless the run has gone on since."""
        state = self.state
        return self.row.summary if self.row.summary and self.row.summary["state"] == state else self.outline(state)

    def outline(self, state: str, reason: str | None = None) -> dict[str, Any]:
        """What can be said without the database, which may be what failed."""
        return {
            "run": self.id,
            "project": self.row.project,
            "job_id": self.row.job_id,
            "version": __version__,
            "start": self.options.start,
            "mode": self.options.mode,
            "in_full": self.site.in_full,
            "events": ["failed"] if state == "failed" else [],
            "state": state,
            "reason": reason,
            "complete": False,
            "pages": self.row.pages,
            "score": None,
            "findings": dict.fromkeys((severity.value for severity in Severity), None),
            "audited": self.options.audit,
            "out": self.options.out,
        }


def lock(connection: Connection, run_id: int) -> AnyRow:
    """Every writer of a run's frontier takes this first, so each sees the others' work whole."""
    columns = runs.c["state", "halt", "site", "urls", "pages", "links", "content_areas", "rendered", "errors"]
    row = connection.execute(select(*columns).where(runs.c.id == run_id).with_for_update()).first()
    if row is None:
        raise UsageError(f"run {run_id} has been deleted")
    return row
