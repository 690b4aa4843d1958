"""Starts the runs that are due. Any number of schedulers may share a database."""

import logging
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import select, update

from seoaudit.errors import AuditError
from seoaudit.export.webhook import notify
from seoaudit.jobs.calendar import next_due
from seoaudit.jobs.launch import STARTING, is_on_scrapyd, launch
from seoaudit.jobs.retention import prune
from seoaudit.store.database import Database
from seoaudit.store.projects import saved_project
from seoaudit.store.runs import Run
from seoaudit.store.schema import AnyRow, jobs, projects, schedules, users

POLL = 20  # seconds between ticks
LATE = 3600  # seconds past its time, from which a run counts as missed
Launch = Callable[[Database, AnyRow, str], None]
logger = logging.getLogger("seoaudit")


def tick(database: Database, now: float, start: Launch = launch, room: float = math.inf) -> None:
    """Past `room` starts, the other schedules stay due, and those that have waited longest go first."""
    allowed = schedules.c.owner.not_in(select(users.c.name).where(users.c.disabled))
    for schedule in database.read(select(schedules).where(allowed).order_by(schedules.c.due, schedules.c.id)):
        with _alone(f"Schedule {schedule.id}"):
            if (
                not _under_way(database, schedule, now)
                and schedule.due is not None
                and schedule.due <= now
                and room > 0
            ):
                room -= 1
                _start(database, schedule, now, start)
    scheduled = select(schedules.c.id).filter_by(project=projects.c.name, owner=projects.c.owner).exists()
    for project in database.read(select(projects).where(projects.c.keep.is_not(None), scheduled)):
        with _alone(f"Deleting old runs of {project.name}"):
            prune(database, project)


@contextmanager
def _alone(what: str) -> Iterator[None]:
    """Its failure holds up nothing else."""
    try:
        yield
    except AuditError as error:
        logger.error("%s: %s", what, error)


def _claim(database: Database, schedule: AnyRow, *conditions: Any, **values: Any) -> bool:
    """Of all schedulers that read the row as it is, one gets to change it."""
    same = update(schedules).filter_by(id=schedule.id, due=schedule.due, job_id=schedule.job_id)
    return database.execute(same.where(*conditions).values(values)) == 1


def _under_way(database: Database, schedule: AnyRow, now: float) -> bool:
    """Whether the last run is still going. One that died or never began cannot say so itself, so that is done here."""
    run_id = database.scalar(select(jobs.c.run_id).filter_by(id=schedule.job_id)) if schedule.job_id else None
    state = Run(database, run_id).state if run_id else None
    if state == "running" or not schedule.watching:
        return state == "running"
    failure = f"run {run_id} was interrupted" if state == "interrupted" else None
    if state is None:
        failure = f"job {schedule.job_id} never began"
        try:
            if now - schedule.launched < STARTING or is_on_scrapyd(schedule):
                return True
        except AuditError as error:
            failure += f", and {error}"
    if _claim(database, schedule, schedules.c.watching, watching=False) and failure:
        _tell(database, schedule, "failed", failure)
    return False


def _start(database: Database, schedule: AnyRow, now: float, start: Launch) -> None:
    """However many times were missed, one run makes up for them."""
    calendar = schedule.every, datetime.fromisoformat(schedule.first), schedule.zone
    due, job_id = next_due(*calendar, now), f"schedule-{schedule.id}-{schedule.due:.0f}"
    over = schedule.until is not None and due > schedule.until
    if not _claim(database, schedule, due=None if over else due, job_id=job_id, launched=now, watching=True):
        return
    try:
        start(database, schedule, job_id)
    except AuditError as error:
        database.execute(update(schedules).filter_by(id=schedule.id, job_id=job_id).values(watching=False))
        _tell(database, schedule, "failed", str(error))
        return
    logger.info("Started %s of %s", job_id, schedule.project)
    if now - schedule.due > LATE or next_due(*calendar, schedule.due) <= now:
        was_due = datetime.fromtimestamp(schedule.due, ZoneInfo(schedule.zone))
        _tell(database, schedule, "missed", f"it was due at {was_due:%Y-%m-%d %H:%M %Z}, and has started only now")


def _tell(database: Database, schedule: AnyRow, event: str, reason: str) -> None:
    logger.warning("Schedule %d of %s has a %s run: %s", schedule.id, schedule.project, event, reason)
    if webhook := saved_project(database, schedule.project, schedule.owner).options.get("webhook"):
        notify(webhook, {"project": schedule.project, "schedule": schedule.id, "events": [event], "reason": reason})
