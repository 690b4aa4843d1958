"""Starting a saved project's crawl: as a process of its own, or as a job on Scrapyd."""

import os
import subprocess
import sys
from pathlib import Path

from seoaudit.errors import AuditError
from seoaudit.jobs.scrapyd import Node
from seoaudit.store.database import Database
from seoaudit.store.schema import AnyRow

_children: dict[str, subprocess.Popen[bytes]] = {}


def launch(database: Database, schedule: AnyRow, job_id: str) -> None:
    arguments = {"saved": schedule.project, "mode": schedule.mode}
    if schedule.scrapyd:
        Node(schedule.scrapyd, schedule.scrapyd_project).schedule(job_id, **arguments)
        return
    flags = [f"--{name}={value}" for name, value in (arguments | {"job": job_id}).items()]
    environment = os.environ | {"SEOAUDIT_DATABASE_URL": database.url.render_as_string(hide_password=False)}
    try:
        (log := Path("audits", "logs", f"{job_id}.log")).parent.mkdir(parents=True, exist_ok=True)
        with log.open("ab") as output:
            # In a session of its own, so that it outlives the scheduler.
            _children[job_id] = subprocess.Popen(
                [sys.executable, "-m", "seoaudit.cli", "crawl", *flags],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env=environment,
                start_new_session=True,
            )
    except OSError as error:
        raise AuditError(f"cannot start a crawl: {error}") from None


def reap() -> None:
    for job_id in [job_id for job_id, child in _children.items() if child.poll() is not None]:
        del _children[job_id]


def is_on_scrapyd(schedule: AnyRow) -> bool:
    return bool(schedule.scrapyd) and Node(schedule.scrapyd, schedule.scrapyd_project).has(schedule.job_id)
