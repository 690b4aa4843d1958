"""Recurring crawls."""

import time
from typing import Annotated, Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field
from sqlalchemy import delete, select

from seoaudit.errors import UsageError
from seoaudit.jobs.saving import Columns, save_schedule, timing_columns
from seoaudit.options import CREDENTIALS, Options
from seoaudit.store.baseline import are_alike
from seoaudit.store.projects import find_project, saved_project
from seoaudit.store.runs import Run
from seoaudit.store.schema import AnyRow, schedules, urls
from seoaudit.urls import origin
from seoaudit.web.access import App, OwnRun, OwnSchedule, Server, User, visible
from seoaudit.web.options import ALLOWED, screen
from seoaudit.web.starting import check_reach

Word = Annotated[str | None, Field(max_length=100)]
_MAX_SCHEDULES = 100  # for each user
router = APIRouter(tags=["schedules"])


class Plan(BaseModel):
    """What is left out stays as it is."""

    every: Word = Field(None, description="daily, weekly, biweekly, monthly or a cron line")
    at: Word = Field(None, description="The first run, as 03:00 or 2030-01-31T03:00")
    zone: Word = None
    months: int | None = Field(None, ge=0, le=6, description="End after this many; 0 for never")
    mode: Literal["full", "delta", "validate"] | None = None
    keep: int | None = Field(None, ge=0, le=10_000, description="Keep only the project's last N runs; 0 keeps all")
    key_urls: list[str] | None = Field(None, description="What validations check; otherwise the top 20 pages")


def _described(app: Server, row: AnyRow) -> dict[str, Any]:
    project = saved_project(app.database, row.project, row.owner)
    own = ("id", "owner", "project", "mode", "every", "first", "zone", "due", "until")
    return {name: getattr(row, name) for name in own} | {"keep": project.keep, "key_urls": project.key_urls or []}


def _key_urls(typed: list[str], saved: Columns) -> list[str]:
    """They get the project's credentials and its reach, so they stay on its origins."""
    screen({"listed": typed})
    options, listed = Options.parse(saved), Options.parse({"listed": typed}).listed
    own = {origin(url) for url in (options.start, *options.listed, *options.sitemap) if url}
    if stray := next((url for url in listed if origin(url) not in own), None):
        raise UsageError(f"{stray} is not on {min(own, default='the site')}, where the project's crawls begin")
    return listed


def _save(app: Server, row: AnyRow | None, plan: Plan, project: Columns, values: Columns) -> dict[str, Any]:
    if plan.key_urls is not None:
        saved = project.get("options") or saved_project(app.database, values["project"], values["owner"]).options
        project["key_urls"] = _key_urls(plan.key_urls, saved) if plan.key_urls else None
    if plan.keep is not None:
        project["keep"] = plan.keep or None
    values |= timing_columns(row, time.time(), plan.every, plan.at, plan.zone, plan.months)
    return _described(
        app, save_schedule(app.database, row, project, values | ({"mode": plan.mode} if plan.mode else {}))
    )


def _options(run: Run) -> Columns:
    """Those that differ from the defaults, so that a mode's own still apply. An uploaded list is in the run itself."""
    defaults = {name: field.default for name, field in Options.model_fields.items()}
    chosen = {name: value for name, value in run.row.options.items() if name in ALLOWED and value != defaults[name]}
    if run.options.urls:
        listed = select(urls.c.url).filter_by(run_id=run.id, listed=True, role=0).order_by(urls.c.id)
        chosen["listed"] = [row.url for row in run.database.read(listed)]
    if "listed" in chosen:
        chosen["scope"] = run.options.scope
    return {name: value for name, value in chosen.items() if name not in ("mode", "baseline")} | {"export": []}


@router.get("/schedules")
def list_schedules(app: App, user: User) -> list[dict[str, Any]]:
    """Your schedules; for the administrator, everybody's."""
    query = select(schedules).where(visible(user, schedules.c.owner)).order_by(schedules.c.id)
    return [_described(app, row) for row in app.database.read(query)]


@router.post("/runs/{run_id}/schedule", status_code=201)
def repeat(app: App, run: OwnRun, plan: Plan) -> dict[str, Any]:
    """Crawl like this run again and again. A project's schedules share the options of its first."""
    check_reach(app, run)
    if any(getattr(run.options, name) for name in CREDENTIALS):
        raise UsageError("this run needs credentials, so only `seoaudit schedule add` can repeat it")
    name, owner, node = run.row.project, run.row.owner, app.operator.scrapyd
    others = app.database.read(select(schedules.c.project).filter_by(owner=owner))
    if len(others) >= _MAX_SCHEDULES:
        raise UsageError(f"a user can have {_MAX_SCHEDULES} schedules")
    project: Columns = {
        "options": _options(run) | {"project_name": name},
        "public_only": not app.operator.allow_private,
    }
    if (name,) in others:
        both = project["options"], saved_project(app.database, name, owner).options
        if not are_alike(*(Options.parse(options).model_dump() for options in both)):
            raise UsageError(
                f"{name} has a schedule for other pages: remove it, or give this crawl another project name"
            )
        project = {}
    if not find_project(app.database, name, owner):
        project["config"] = run.row.config
    values = {"owner": owner, "project": name, "mode": "full"}
    values |= {"scrapyd": node and node.address, "scrapyd_project": node.project if node else "seoaudit"}
    return _save(app, None, plan.model_copy(update={"every": plan.every or "weekly"}), project, values)


@router.patch("/schedules/{schedule_id}")
def change(app: App, row: OwnSchedule, plan: Plan) -> dict[str, Any]:
    """Change a schedule. `keep` and `key_urls` are its project's."""
    return _save(app, row, plan, {}, {"owner": row.owner, "project": row.project})


@router.delete("/schedules/{schedule_id}", status_code=204)
def remove(app: App, row: OwnSchedule) -> None:
    """Its runs stay."""
    app.database.execute(delete(schedules).filter_by(id=row.id))
