"""Starts queued runs as places come free. The queue is in the database, so a restart loses none of it."""

import logging
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from uuid import uuid4

from sqlalchemy import ColumnElement, func, select, update

from seoaudit.credentials import WITHHELD
from seoaudit.errors import AuditError, UsageError
from seoaudit.jobs.launch import STARTING, environment, log_of, reap, spawn
from seoaudit.jobs.scheduler import POLL, tick
from seoaudit.options import CREDENTIALS
from seoaudit.store.crew import state_of
from seoaudit.store.database import Database
from seoaudit.store.history import halt_run
from seoaudit.store.runs import Run
from seoaudit.store.schema import AnyRow, projects, runs
from seoaudit.web.operator import Operator

_MAX_WAITING = 50  # for each user
_VARIABLE = "LENT_BY_THE_DASHBOARD_"
_QUEUED = runs.c.state == "queued"
logger = logging.getLogger("seoaudit")


def lend(secrets: Mapping[str, str]) -> tuple[dict[str, str], dict[str, str]]:
    """The references that a run stores for these credentials, and the variables that its process is given."""
    references = {name: f"env:{_VARIABLE}{name}" for name in secrets}
    return references, {_VARIABLE + name: value for name, value in secrets.items()}


def missing_secrets(run: Run) -> list[str]:
    return [name for name in CREDENTIALS if run.row.options[name] in (WITHHELD, f"env:{_VARIABLE}{name}")]


class Queue:
    def __init__(self, database: Database, operator: Operator) -> None:
        self.database = database
        self.operator = operator
        self._secrets: dict[int, dict[str, str]] = {}  # by run, until it starts
        self._stirred = threading.Event()

    def check_room(self, owner: str) -> None:
        if self.database.scalar(select(func.count()).where(_QUEUED, runs.c.owner == owner)) >= _MAX_WAITING:
            raise UsageError(f"{_MAX_WAITING} crawls of yours are waiting already")

    def add(self, run: Run, secrets: dict[str, str]) -> None:
        self._secrets[run.id] = secrets
        run.update(state="queued", launched=0, halt=None, reason=None)
        self._stirred.set()

    def pause_all(self, owner: str, reason: str) -> None:
        going = select(runs.c.id).filter_by(owner=owner).where(runs.c.state.in_(("queued", "running")))
        for row in self.database.read(going):
            with suppress(UsageError):  # it has just ended
                halt_run(Run(self.database, row.id), "paused", reason)

    def keep(self) -> None:
        """For a thread of its own. It also starts the runs that schedules call for."""
        ticked = 0.0
        saved_here = update(projects).where(projects.c.public_only.is_not(None))
        self.database.execute(saved_here.values(public_only=not self.operator.allow_private))
        while True:
            try:
                self._fail_lost()
                room = self._launch_next()
                if time.time() > ticked + POLL:
                    tick(self.database, ticked := time.time(), room=room)
            except Exception:
                logger.exception("The queue has a fault, and goes on")
            self._stirred.wait(1)
            self._stirred.clear()

    def _launch_next(self) -> int:
        """Returns how many places are left."""
        going = self.database.read(
            select(*runs.c["id", "state", "launched"]).where(runs.c.state.in_(("queued", "running"))).order_by("id")
        )
        busy = sum(bool(row.launched) or state_of(self.database, row) == "running" for row in going)
        room, waiting = max(0, self.operator.max_crawls - busy), [row for row in going if row.launched == 0]
        for row in waiting[:room]:
            job_id = uuid4().hex
            claim = update(runs).filter_by(id=row.id, launched=0).where(_QUEUED)
            if self.database.execute(claim.values(launched=time.time(), job_id=job_id)):
                try:
                    self._launch(Run(self.database, row.id), job_id)
                except AuditError as error:
                    self._fail(runs.c.job_id == job_id, str(error))
        return room - len(waiting)

    def _launch(self, run: Run, job_id: str) -> None:
        secrets = self._secrets.pop(run.id, {})
        if missing_secrets(run) and not secrets:
            raise UsageError("the server was restarted, and never stores credentials: resume with them")
        if node := self.operator.scrapyd:
            node.schedule(job_id, run=str(run.id))
        else:
            spawn(job_id, ["resume", str(run.id)], environment(self.database) | secrets)

    def _fail_lost(self) -> None:
        """A process that ends before it has taken its run up cannot say so itself."""
        for job_id in reap():
            if self.database.scalar(select(runs.c.id).filter_by(job_id=job_id).where(_QUEUED)):
                last = log_of(job_id).read_text(errors="replace").strip().rpartition("\n")[2]
                self._fail(runs.c.job_id == job_id, last.removeprefix("error: ") or "its process ended at once")
        late = select(*runs.c["id", "job_id"]).where(_QUEUED, runs.c.launched.between(1, time.time() - STARTING))
        for row in filter(self._is_gone, self.database.read(late)):
            self._fail(runs.c.id == row.id, "no process took it up")

    def _is_gone(self, row: AnyRow) -> bool:
        try:
            return not (self.operator.scrapyd and self.operator.scrapyd.has(row.job_id))
        except AuditError:
            return True

    def _fail(self, which: ColumnElement[bool], reason: str) -> None:
        self.database.execute(
            update(runs).where(which, _QUEUED, runs.c.launched > 0).values(state="failed", reason=reason)
        )
