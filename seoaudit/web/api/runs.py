"""Starting runs, steering them, and watching them."""

import asyncio
import json
import time
from collections import Counter
from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import APIRouter, Body, HTTPException, Query, Request
from fastapi.responses import StreamingResponse

from seoaudit.store.history import halt_run
from seoaudit.store.schema import AnyRow, runs
from seoaudit.web import starting
from seoaudit.web.access import App, Bearer, OwnRun, Server, User, signed_in, visible
from seoaudit.web.api.admin import Before
from seoaudit.web.options import schema
from seoaudit.web.progress import GOING, describe, described, paged
from seoaudit.web.uploads import Upload

Given = Annotated[dict[str, Any], Body(embed=True, default_factory=dict, json_schema_extra=schema())]
Watch = Annotated[str, Query(pattern=r"^([0-9]{1,9},?){0,50}$", description="Runs to report whatever their state")]
HEARTBEAT = 10  # seconds
_BETWEEN_LOOKS = 0.5
_MAX_STREAMS = 20
_streams = Counter[str]()  # by user
router = APIRouter(tags=["runs"])


@router.post("/runs", status_code=201)
def start(app: App, user: User, options: Given, upload: Upload | None = None) -> dict[str, Any]:
    """Queue a crawl. A deployment hook sends `{"options": {"mode": "validate", "project_name": "example.com"}}`."""
    return describe(app, starting.start(app, user, options, upload))


@router.get("/runs")
def history(app: App, user: User, project: str | None = None, before: Before = 2**31) -> dict[str, Any]:
    """Your runs, the newest first."""
    of_project = [runs.c.project == project] if project else []
    return paged(described(app, runs.c.owner == user.name, runs.c.id < before, *of_project))


@router.get("/runs/{run_id}")
def status(app: App, run: OwnRun) -> dict[str, Any]:
    """A run's state and counts."""
    return describe(app, run)


@router.post("/runs/{run_id}/pause")
def pause(app: App, run: OwnRun) -> dict[str, Any]:
    """Its workers stop at their next commit."""
    halt_run(run, "paused")
    return describe(app, run)


@router.post("/runs/{run_id}/abort")
def abort(app: App, run: OwnRun) -> dict[str, Any]:
    """End it for good. What it has stored stays."""
    halt_run(run, "aborted")
    return describe(app, run)


@router.post("/runs/{run_id}/resume")
def resume(app: App, run: OwnRun, options: Given) -> dict[str, Any]:
    """Queue it again, with the credentials that it `needs`, and perhaps other limits or another pace."""
    starting.resume(app, run, options)
    return describe(app, run)


def _progress(app: Server, user: AnyRow, watched: set[int]) -> list[dict[str, Any]]:
    named = runs.c.id.in_(watched) & visible(user, runs.c.owner)
    return described(app, named | (GOING & (runs.c.owner == user.name)))


def _ids(watch: str) -> set[int]:
    return {int(number[:9]) for number in watch.split(",") if number}


@router.get("/progress")
def progress(app: App, user: User, watch: Watch = "") -> list[dict[str, Any]]:
    """Your queued and running runs, and the watched ones."""
    return _progress(app, user, _ids(watch))


@router.get("/events", response_class=StreamingResponse)
def events(app: App, user: User, request: Request, bearer: Bearer, watch: Watch = "") -> StreamingResponse:
    """Server-Sent Events. Each `progress` event is all that `/progress` gives, so a reconnect misses nothing."""
    watched = _ids(watch)
    if _streams[user.name] >= _MAX_STREAMS:
        raise HTTPException(429, f"a user can have {_MAX_STREAMS} streams")

    def look() -> str:
        found = _progress(app, signed_in(request, app, bearer), watched)
        watched.update(run["id"] for run in found)
        return json.dumps(found)

    async def stream() -> AsyncIterator[str]:
        last, sent = None, 0.0
        while not app.closing():
            try:
                data = await asyncio.to_thread(look)
            except HTTPException:
                yield "event: signed-out\ndata: {}\n\n"
                return
            if data != last or time.monotonic() > sent + HEARTBEAT:
                yield f"event: progress\ndata: {data}\n\n" if data != last else "event: heartbeat\ndata: {}\n\n"
                last, sent = data, time.monotonic()
            await asyncio.sleep(_BETWEEN_LOOKS)

    async def counted() -> AsyncIterator[str]:
        _streams[user.name] += 1
        try:
            async for event in stream():
                yield event
        finally:
            _streams[user.name] -= 1

    return StreamingResponse(counted(), media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})
