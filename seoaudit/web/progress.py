"""Runs as the history and the live view show them."""

import time
from typing import Any

from sqlalchemy import ColumnElement, func, select

from seoaudit.store.crew import state_of
from seoaudit.store.runs import Run
from seoaudit.store.schema import State, runs, urls
from seoaudit.store.worker import Tally
from seoaudit.web.access import Server
from seoaudit.web.queue import missing_secrets

PAGE = 50
GOING = runs.c.state.in_(("queued", "running"))
_RENDERING = {"html": "HTML only", "auto": "HTML, and a browser where needed", "rendered": "Browser"}


def described(app: Server, *which: ColumnElement[bool]) -> list[dict[str, Any]]:
    """The newest first. A verification's passing copy is no run to a user."""
    rows = app.database.read(select(runs).where(*which).order_by(runs.c.id.desc()).limit(2 * PAGE))
    return [describe(app, Run(app.database, row.id, row)) for row in rows if not row.site["verifies"]][: PAGE + 1]


def paged(rows: list[dict[str, Any]]) -> dict[str, Any]:
    """Of rows with falling ids, one more than a page if there are that many."""
    return {"rows": rows[:PAGE], "next": rows[PAGE - 1]["id"] if rows[PAGE:] else None}


def describe(app: Server, run: Run) -> dict[str, Any]:
    row, state = run.row, state_of(app.database, run.row)
    summary = row.summary if state == "finished" and row.summary else {}
    left = select(func.count()).where(urls.c.run_id == row.id, urls.c.state.in_((State.QUEUED, State.LEASED)))
    on_scrapyd = row.options["scrapyd"] or (app.operator.scrapyd and row.job_id)
    return {
        **{name: getattr(row, name) for name in ("id", "project", "owner", "created")},
        **{name: row.options[name] for name in ("start", "mode", "max_pages")},
        "state": state,
        "stopping": state == "running" and bool(row.halt),
        "reason": row.reason and app.scrub(row.reason),
        **Tally.of(row)._asdict(),
        "queued": 0 if state in ("finished", "aborted") else app.database.scalar(left),
        "seconds": round(row.seconds + (time.time() - row.began if state == "running" else 0), 1),
        "engine": _RENDERING[row.options["render"]] + (", on Scrapyd" if on_scrapyd else ""),
        "score": summary.get("score"),
        "findings": summary["findings"] if summary.get("audited") else None,
        "unaudited": bool(summary) and not summary["audited"],
        "limits": summary.get("limits", []),
        "needs": missing_secrets(run),
    }
