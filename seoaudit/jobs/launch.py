"""Starting a saved project's crawl: as a process of its own, or as a job on Scrapyd."""

import json
import os
import subprocess
import sys
from base64 import b64encode
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from seoaudit import urls
from seoaudit.errors import AuditError
from seoaudit.store.database import Database
from seoaudit.store.schema import AnyRow

_children: dict[str, subprocess.Popen[bytes]] = {}


def launch(database: Database, schedule: AnyRow, job_id: str) -> None:
    arguments = {"saved": schedule.project, "mode": schedule.mode}
    if schedule.scrapyd:
        _scrapyd(schedule, "schedule.json", post=True, spider="site", jobid=job_id, **arguments)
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
    """Whether the last job is in Scrapyd's queue, or has a process there."""
    status = _scrapyd(schedule, "status.json", job=schedule.job_id) if schedule.scrapyd else {}
    return status.get("currstate") in ("pending", "running")


def _scrapyd(schedule: AnyRow, name: str, *, post: bool = False, **fields: str) -> dict[str, Any]:
    address = os.environ.get(schedule.scrapyd[4:], "") if schedule.scrapyd.startswith("env:") else schedule.scrapyd
    if not (url := urls.web_url(address)):
        raise AuditError(f"{schedule.scrapyd} holds no address of a Scrapyd")
    target, form = f"{url.removesuffix('/')}/{name}", urlencode({"project": schedule.scrapyd_project} | fields)
    request = Request(target, form.encode()) if post else Request(f"{target}?{form}")
    if login := urls.login_in(address):
        request.add_unredirected_header("Authorization", f"Basic {b64encode(login.encode()).decode()}")
    try:
        with urlopen(request, timeout=60) as response:
            answer = dict(json.load(response))
    except (OSError, HTTPException, ValueError, TypeError) as error:
        raise AuditError(f"Scrapyd at {urls.origin(url)} failed: {error}") from None
    if answer.get("status") != "ok":
        raise AuditError(f"Scrapyd at {urls.origin(url)} refused: {answer.get('message')}")
    return answer
