"""Starting a crawl: as a process of its own, or as a job on Scrapyd."""

import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from seoaudit.errors import AuditError
from seoaudit.jobs.scrapyd import Node
from seoaudit.store.database import Database
from seoaudit.store.schema import AnyRow

SEOAUDIT = (sys.executable, "-m", "seoaudit.cli")
STARTING = 600  # seconds that a launched crawl may take to show up in the database
_children: dict[str, subprocess.Popen[bytes]] = {}


def launch(database: Database, schedule: AnyRow, job_id: str) -> None:
    arguments = {"saved": schedule.project, "owner": schedule.owner, "mode": schedule.mode}
    if schedule.scrapyd:
        Node(schedule.scrapyd, schedule.scrapyd_project).schedule(job_id, **arguments)
    else:
        spawn(job_id, ["crawl", *(f"--{name}={value}" for name, value in arguments.items())], environment(database))


def environment(database: Database) -> dict[str, str]:
    """For a command that is to use this database."""
    inherited = {name: value for name, value in os.environ.items() if name != "SEOAUDIT_ADMIN_PASSWORD"}
    return inherited | {"SEOAUDIT_DATABASE_URL": database.url.render_as_string(hide_password=False)}


def log_of(job_id: str) -> Path:
    return Path("audits", "logs", f"{job_id}.log")


def spawn(job_id: str, command: list[str], variables: Mapping[str, str]) -> None:
    try:
        log_of(job_id).parent.mkdir(parents=True, exist_ok=True)
        with log_of(job_id).open("ab") as output:
            # In a session of its own, so that it outlives what started it.
            _children[job_id] = subprocess.Popen(
                [*SEOAUDIT, *command, f"--job={job_id}"],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env=variables,
                start_new_session=True,
            )
    except OSError as error:
        raise AuditError(f"cannot start a crawl: {error}") from None


def reap() -> list[str]:
    """The jobs whose processes have ended since the last call."""
    ended = [job_id for job_id, child in _children.items() if child.poll() is not None]
    for job_id in ended:
        del _children[job_id]
    return ended


def is_on_scrapyd(schedule: AnyRow) -> bool:
    return bool(schedule.scrapyd) and Node(schedule.scrapyd, schedule.scrapyd_project).has(schedule.job_id)
