"""The processes that work on a run. The one that came first leads: it runs the finish and ends the run."""

import os
import socket
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress

from sqlalchemy import Connection, delete, insert, select, update

from seoaudit.shares import Claim, places
from seoaudit.store.database import Database
from seoaudit.store.schema import AnyRow, workers

SILENCE = 90  # seconds after which a worker on another machine counts as dead


def living(connection: Connection, run_id: int) -> list[AnyRow]:
    return list(filter(is_alive, connection.execute(select(workers).filter_by(run_id=run_id))))


def is_alive(worker: AnyRow) -> bool:
    import psutil

    if worker.machine != socket.gethostname():
        return bool(time.time() - worker.seen < SILENCE)
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(worker.pid)
        # Process ids are used again, and a start time moves a little when the clock is set.
        return abs(process.create_time() - worker.born) < 2 and process.status() != psutil.STATUS_ZOMBIE
    return False


def enlist(connection: Connection, run_id: int, worker: str) -> None:
    import psutil

    leave(connection, run_id, worker)
    number = max(connection.scalars(select(workers.c.number).filter_by(run_id=run_id)), default=0) + 1
    me = {"machine": socket.gethostname(), "pid": os.getpid(), "born": psutil.Process().create_time()}
    connection.execute(insert(workers).values(run_id=run_id, id=worker, number=number, seen=time.time(), **me))


def leave(connection: Connection, run_id: int, worker: str) -> None:
    connection.execute(delete(workers).filter_by(run_id=run_id, id=worker))


def beat(connection: Connection, run_id: int, worker: str) -> None:
    connection.execute(update(workers).filter_by(run_id=run_id, id=worker).values(seen=time.time()))


def muster(connection: Connection, run_id: int, me: str) -> dict[str, AnyRow]:
    """The living, the lead first. The rest are struck off, so that one which was only silent cannot come back."""
    crew = {}
    for row in connection.execute(select(workers).filter_by(run_id=run_id).order_by(workers.c.number)).all():
        if row.id == me or is_alive(row):
            crew[row.id] = row
        else:
            leave(connection, run_id, row.id)
    return crew


def share(
    connection: Connection, crew: Iterable[AnyRow], me: AnyRow, claims: Mapping[str, Claim], concurrency: int
) -> dict[str, int | None]:
    """By origin, the places that the worker gets for its claims."""
    others = {row.number: row.claims for row in crew if row.id != me.id and row.claims}
    granted, held = {}, {}
    for origin, claim in claims.items():
        rivals = {number: Claim(*theirs[origin]) for number, theirs in others.items() if origin in theirs}
        granted[origin] = places(me.number, rivals | {me.number: claim}, concurrency)
        if granted[origin] is not None or claim.using:
            held[origin] = claim.pace, max(claim.using, granted[origin] or 0)
    connection.execute(update(workers).filter_by(run_id=me.run_id, id=me.id).values(claims=held))
    return granted


def state_of(database: Database, run: AnyRow) -> str:
    """The stored state, unless it is "running" and no process is left."""
    if run.state == "running" and not any(map(is_alive, database.read(select(workers).filter_by(run_id=run.id)))):
        return "interrupted"
    return str(run.state)
