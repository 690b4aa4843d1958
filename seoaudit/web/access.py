"""Who is asking, and what they may see. Every route but the few public ones depends on `User`."""

import os
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, HTTPException, Path, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from sqlalchemy import Column, ColumnElement, Table, select, true

from seoaudit.rules.registry import Rule
from seoaudit.store.database import Database
from seoaudit.store.runs import ADMINISTRATOR, Run
from seoaudit.store.schema import AnyRow, runs, schedules
from seoaudit.web.accounts import Accounts, Client, hashed
from seoaudit.web.operator import Operator
from seoaudit.web.queue import Queue

COOKIE = "seoaudit"
Id = Annotated[int, Path(ge=0, lt=2**31)]


@dataclass(eq=False)
class Server:
    database: Database
    operator: Operator
    rules: dict[str, Rule]
    accounts: Accounts
    queue: Queue
    closing: Callable[[], bool]
    set_up_secret: str | None = None  # until there is an administrator

    def scrub(self, message: str) -> str:
        """Without the server's own places."""
        return message.replace(self.database.name, "the database").replace(f"{os.getcwd()}/", "")  # noqa: PTH109


async def _server(request: Request) -> Server:
    return request.app.state.server  # type: ignore[no-any-return]


async def _client(request: Request) -> Client:
    return Client(request.client.host if request.client else "", request.headers.get("user-agent", ""))


App = Annotated[Server, Depends(_server)]
From = Annotated[Client, Depends(_client)]
Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def csrf_token(request: Request) -> str:
    return hashed(f"csrf {request.cookies.get(COOKIE, '')}")


def signed_in(request: Request, app: App, bearer: Bearer) -> AnyRow:
    secret = bearer.credentials if bearer else request.cookies.get(COOKIE)
    if not (user := app.accounts.holder(secret, token=bool(bearer)) if secret else None):
        raise HTTPException(401, "sign in, or send a token", {"WWW-Authenticate": "Bearer"})
    sent = request.headers.get("x-csrf-token", "").encode()
    if not bearer and request.method != "GET" and not secrets.compare_digest(sent, csrf_token(request).encode()):
        raise HTTPException(403, "the page is out of date: load it again")
    return user


User = Annotated[AnyRow, Depends(signed_in)]


async def _administrator(user: User) -> AnyRow:
    if user.name != ADMINISTRATOR:
        raise HTTPException(403, "only the administrator may do this")
    return user


Admin = Annotated[AnyRow, Depends(_administrator)]


def visible(user: AnyRow, owner: Column[str]) -> ColumnElement[bool]:
    """The one ownership check."""
    return true() if user.name == ADMINISTRATOR else owner == user.name


def _owned(app: Server, user: AnyRow, table: Table, number: int, noun: str) -> AnyRow:
    """Another's gets the same answer as one that does not exist."""
    if not (rows := app.database.read(select(table).filter_by(id=number).where(visible(user, table.c.owner)))):
        raise HTTPException(404, f"there is no {noun} {number}")
    return rows[0]


def _run(app: App, user: User, run_id: Id) -> Run:
    return Run(app.database, run_id, _owned(app, user, runs, run_id, "run"))


def _old_run(app: App, user: User, old_id: Id) -> Run:
    return _run(app, user, old_id)


def _schedule(app: App, user: User, schedule_id: Id) -> AnyRow:
    return _owned(app, user, schedules, schedule_id, "schedule")


OwnRun = Annotated[Run, Depends(_run)]
OwnOldRun = Annotated[Run, Depends(_old_run)]
OwnSchedule = Annotated[AnyRow, Depends(_schedule)]
