"""Keeping only a project's last runs."""

import logging

from sqlalchemy import select

from seoaudit.errors import UsageError
from seoaudit.options import Options
from seoaudit.store.baseline import choose_baseline, like_runs
from seoaudit.store.crew import state_of
from seoaudit.store.database import Database
from seoaudit.store.history import delete_run
from seoaudit.store.runs import Run
from seoaudit.store.schema import AnyRow, runs

logger = logging.getLogger("seoaudit")


def prune(database: Database, project: AnyRow) -> None:
    rows = database.read(select(runs).filter_by(project=project.name, owner=project.owner).order_by(runs.c.id.desc()))
    rows = [row for row in rows if not row.site.get("verifies")]  # which would push real crawls out
    older = {row.id for row in rows[project.keep :]}
    for run_id in sorted(older and older - _needed(database, project, rows)):
        try:
            delete_run(Run(database, run_id))
        except UsageError as error:  # another scheduler was first, or the run has been resumed
            logger.info("%s", error)


def _needed(database: Database, project: AnyRow, rows: list[AnyRow]) -> set[int]:
    """The runs that are not over and their baselines, and those of the next run, be it scheduled or like the last."""
    going = [row for row in rows if state_of(database, row) in ("queued", "running")]
    resumable = [row for row in rows[: project.keep] if row.state != "finished"]
    needed = {row.id for row in going} | {row.baseline_id for row in going + resumable}
    if scheduled := choose_baseline(database, project.name, project.owner, Options.parse(project.options)):
        needed.add(scheduled.id)
    last = next((row for row in rows if row.options["mode"] != "validate"), None)
    if last and (like := next(like_runs(database, project.name, project.owner, last.options), None)):
        needed.add(like.id)
    return needed
