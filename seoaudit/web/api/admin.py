"""What only the administrator may do."""

from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, HTTPException, Query
from sqlalchemy import select, text

from seoaudit.errors import UsageError
from seoaudit.store.history import delete_run
from seoaudit.store.runs import ADMINISTRATOR, Run
from seoaudit.store.schema import events, passes, runs, users
from seoaudit.web.access import Admin, App, From, Id, OwnRun
from seoaudit.web.api.account import Text
from seoaudit.web.progress import PAGE, described, paged

Before = Annotated[int, Query(ge=0, le=2**31, description="The `next` of the page before")]
router = APIRouter(prefix="/admin", tags=["administration"])


@router.get("/users")
def list_users(app: App, admin: Admin) -> list[dict[str, Any]]:
    """The administrator and the auditors."""
    return [
        row._asdict() for row in app.database.read(select(*users.c["name", "disabled", "created"]).order_by("name"))
    ]


@router.post("/users", status_code=204)
def create_user(
    app: App,
    admin: Admin,
    client: From,
    name: Annotated[str, Body(pattern=r"^[A-Za-z0-9][A-Za-z0-9._@+-]{0,99}$")],
    password: Text,
) -> None:
    """Create an auditor. The letter case of a name does not count."""
    app.accounts.create(name.lower(), password)
    app.accounts.log("user created", admin.name, client, name.lower())


@router.patch("/users/{name}", status_code=204)
def change_user(
    app: App,
    admin: Admin,
    client: From,
    name: str,
    disabled: Annotated[bool | None, Body()] = None,
    password: Annotated[str | None, Body(max_length=190)] = None,
) -> None:
    """Set an auditor's password, or disable them, which ends their sign-ins and tokens and pauses their crawls."""
    if name == ADMINISTRATOR or not app.accounts.find(name):
        raise HTTPException(404, "there is no such auditor")
    if password is not None:
        app.accounts.set_password(name, password)
        app.accounts.log("password changed", admin.name, client, name)
    if disabled is not None:
        app.accounts.change(name, disabled=disabled)
        app.accounts.log("user disabled" if disabled else "user enabled", admin.name, client, name)
    if disabled:
        app.accounts.revoke(passes.c.user == name)
        app.queue.pause_all(name, "its owner was disabled")


@router.get("/sign-ins")
def sign_ins(app: App, admin: Admin) -> list[dict[str, Any]]:
    """Everybody's current sign-ins, and their tokens, which have a label."""
    return app.accounts.passes()


@router.delete("/sign-ins/{pass_id}", status_code=204)
def revoke(app: App, admin: Admin, client: From, pass_id: Id) -> None:
    """End a sign-in or a token, and pause its user's crawls."""
    if not (found := app.accounts.passes(passes.c.id == pass_id)):
        raise HTTPException(404, f"there is no sign-in {pass_id}")
    app.accounts.revoke(passes.c.id == pass_id)
    app.accounts.log("revoked", admin.name, client, name := str(found[0]["user"]))
    app.queue.pause_all(name, "its owner's sign-in was revoked")


@router.get("/log")
def security_log(app: App, admin: Admin, before: Before = 2**31) -> dict[str, Any]:
    """The security log, the newest first."""
    query = select(events).where(events.c.id < before).order_by(events.c.id.desc()).limit(PAGE + 1)
    return paged([row._asdict() for row in app.database.read(query)])


@router.get("/runs")
def all_runs(app: App, admin: Admin, before: Before = 2**31) -> dict[str, Any]:
    """Everybody's runs, the newest first."""
    return paged(described(app, runs.c.id < before))


@router.delete("/runs/{run_id}", status_code=204)
def delete_one(app: App, admin: Admin, client: From, run: OwnRun) -> None:
    """Delete a run, unless it is running."""
    delete_run(run)
    app.accounts.log("run deleted", admin.name, client, f"{run.id} of {run.row.project}")


@router.delete("/runs")
def delete_all(app: App, admin: Admin, client: From, confirm: Literal["all"]) -> dict[str, list[int]]:
    """Delete all runs but the running ones."""
    done: dict[str, list[int]] = {"deleted": [], "kept": []}
    for row in app.database.read(select(runs.c.id).order_by(runs.c.id)):
        try:
            delete_run(Run(app.database, row.id))
            done["deleted"].append(row.id)
        except UsageError:
            done["kept"].append(row.id)
    app.accounts.log("all runs deleted", admin.name, client, f"{len(done['deleted'])} runs")
    return done


@router.get("/storage")
def storage(app: App, admin: Admin) -> dict[str, Any]:
    """Where the data is, and the database's size."""
    database = app.database
    if database.is_sqlite:
        size = sum(file.stat().st_size for end in ("", "-wal") if (file := Path(database.name + end)).exists())
    else:
        tables = "FROM information_schema.tables WHERE table_schema = DATABASE()"
        size = int(database.scalar(text(f"SELECT SUM(data_length + index_length) {tables}")))
    return {"database": database.name, "bytes": size, "files": str(Path("audits").absolute())}
