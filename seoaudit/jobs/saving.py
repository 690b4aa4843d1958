"""From what a user gives to the stored columns of a project and of its schedule."""

from contextlib import suppress
from datetime import datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, select, update

from seoaudit import urls
from seoaudit.config import Config
from seoaudit.credentials import WITHHELD, storable
from seoaudit.errors import UsageError
from seoaudit.jobs.calendar import add_months, next_due
from seoaudit.lists import read_urls
from seoaudit.options import SEEDS, Options, known_zone
from seoaudit.store.database import Database
from seoaudit.store.projects import find_project, save_project
from seoaudit.store.runs import ADMINISTRATOR
from seoaudit.store.schema import AnyRow, schedules

Columns = dict[str, Any]


def project_columns(database: Database, row: AnyRow | None, given: dict[str, Any]) -> tuple[Columns, Columns]:
    """What the options change of the project, and of the schedule `row`. Lists and the config are saved whole."""
    config = Config.read(given.get("config"))
    project: Columns = {"config": config.stored()} if "config" in given else {}
    given = {name: value for name, value in (config.options | given).items() if name != "config"}
    mode = str(given.pop("mode", row.mode if row else "full")).lower()
    if "urls" in given:
        given["listed"] = list(read_urls(given.pop("urls")))
    name = given.setdefault("project_name", row.project if row else None) or _name(Options.parse(given))
    if row and name != row.project:
        raise UsageError("a schedule stays with its project: add another")
    owner = row.owner if row else ADMINISTRATOR
    saved = found.options if (found := find_project(database, name, owner)) and found.options else {}
    if mode == "validate" and "listed" in given:
        project["key_urls"] = Options.parse(given).listed
        if saved:  # what its crawls begin from stays
            del given["listed"]
    if not row and saved and given.keys() & SEEDS:
        saved = _shared(database, name, saved, Options.parse(given))
    given = saved | given | {"project_name": name}
    Options.parse(given | {"mode": mode})
    return project | {"options": _storable(Options.parse(given))}, {"owner": owner, "project": name, "mode": mode}


def _name(options: Options) -> str:
    if not (first := options.start or next(iter(options.listed + options.sitemap), None)):
        raise UsageError("give the project a name with project_name")
    return urls.authority(first)[:190]


def _shared(database: Database, name: str, saved: Columns, new: Options) -> Columns:
    """The saved options that a further schedule goes on from. It may not send the others somewhere else."""
    if not (other := database.scalar(select(schedules.c.id).filter_by(project=name, owner=ADMINISTRATOR))):
        return {}
    if any(getattr(new, seed) not in (None, [], saved.get(seed)) for seed in SEEDS):
        raise UsageError(f"schedule {other} crawls {name} from other URLs: edit it, or give another project_name")
    return saved


def _storable(options: Options) -> Columns:
    """Only those that were given, so that a mode's own defaults still apply."""
    stored = {name: value for name, value in storable(options).items() if name in options.model_fields_set}
    if withheld := next((name for name, value in stored.items() if value == WITHHELD), None):
        raise UsageError(f"a schedule cannot store {withheld}: give it as env:NAME or file:PATH")
    return stored


def save_schedule(database: Database, row: AnyRow | None, project: Columns, values: Columns) -> AnyRow:
    def write(connection: Connection) -> int:
        save_project(connection, values["project"], values["owner"], **project)
        if row:
            connection.execute(update(schedules).filter_by(id=row.id).values(values))
            return int(row.id)
        key = connection.execute(schedules.insert().values(watching=False, **values)).inserted_primary_key
        return int(key[0] if key else 0)

    return database.read(select(schedules).filter_by(id=database.write(write)))[0]


def timing_columns(
    row: AnyRow | None,
    now: float,
    every: str | None = None,
    at: str | None = None,
    zone: str | None = None,
    months: int | None = None,
) -> Columns:
    """What is not given stays as it is in `row`."""
    if row and (every, at, zone, months) == (None, None, None, None):
        return {}
    try:
        zone = known_zone(zone or (row.zone if row else "UTC"))
    except ValueError as error:
        raise UsageError(str(error)) from None
    local = datetime.fromtimestamp(int(now), ZoneInfo(zone))
    first = _first(at, local, datetime.fromisoformat(row.first) if row else None)
    every = (every or (row.every if row else "")).lower()
    due, until = next_due(every, first, zone, int(now) - 1), row.until if row else None
    if months is not None:
        until = add_months(datetime.fromtimestamp(due, local.tzinfo), months).timestamp() - 1 if months else None
    over = until is not None and due > until
    return {"every": every, "first": first.isoformat(), "zone": zone, "until": until, "due": None if over else due}


def _first(at: str | None, now: datetime, before: datetime | None) -> datetime:
    """As a wall time. A time of day keeps the schedule's day, or else is the next that the clock shows."""
    wall = now.replace(tzinfo=None)
    if not at:
        return before or wall
    with suppress(ValueError):
        moment = datetime.combine(before or wall, time.fromisoformat(at.zfill(5)), None)
        return moment if before or moment >= wall else moment + timedelta(1)
    try:
        if not 2000 <= (moment := datetime.fromisoformat(at)).year < 3000:
            raise ValueError(at)
    except ValueError:
        raise UsageError(f"'{at}' is no time such as 03:00 or 2030-01-31T03:00") from None
    return moment.astimezone(now.tzinfo).replace(tzinfo=None) if moment.tzinfo else moment
