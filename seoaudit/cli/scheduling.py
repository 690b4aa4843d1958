"""`seoaudit schedule`."""

import logging
import shlex
import time
from argparse import SUPPRESS, ArgumentParser, Namespace
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from rich.table import Table
from sqlalchemy import delete, select

from seoaudit.cli.crawling import add_options, given_options
from seoaudit.cli.project import open_database, setting
from seoaudit.errors import StoreError, UsageError
from seoaudit.export.terminal import console
from seoaudit.export.text import plain
from seoaudit.jobs.calendar import PERIODS
from seoaudit.jobs.launch import SEOAUDIT, reap
from seoaudit.jobs.saving import project_columns, save_schedule, timing_columns
from seoaudit.jobs.scheduler import POLL, tick
from seoaudit.lists import read_urls
from seoaudit.options import Options, scrapyd_address
from seoaudit.store.database import Database
from seoaudit.store.schema import AnyRow, schedules

_NOT_SAVED = ("saved", "listed", "out", "scrapyd", "scrapyd_project")
_ACTIONS = {
    "add": "Save a project's options, and crawl it on a schedule",
    "list": "Show the schedules",
    "edit": "Change a schedule or its project's options",
    "remove": "Remove a schedule; its runs stay",
    "run": "Start runs as they fall due",
}
logger = logging.getLogger("seoaudit")


def schedule_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="add|list|edit|remove|run", required=True)
    made = {name: actions.add_parser(name, help=text, allow_abbrev=False) for name, text in _ACTIONS.items()}
    made["add"].add_argument("url", nargs="?", metavar="URL", help="The same as --start")
    for name in ("edit", "remove"):
        made[name].add_argument("id", type=int, metavar="ID")
    for one in (made["add"], made["edit"]):
        one.add_argument("--every", required=one is made["add"], help=f"{', '.join(PERIODS)}, or a cron line")
        one.add_argument("--at", help="The first run, as 03:00 or 2030-01-31T03:00 (default: now)")
        one.add_argument("--zone", help="The time zone of --at and of a cron line (default: UTC)")
        one.add_argument("--months", type=int, choices=range(7), help="End after this many; 0 for never (the default)")
        one.add_argument("--keep", type=int, metavar="N", help="Delete all but the project's last N runs; 0 keeps all")
        one.add_argument("--key-urls", metavar="FILE", help="What validations check, instead of the top 20 by PageRank")
        one.add_argument("--scrapyd", dest="node", metavar="URL", help="Launch there; env:NAME if it has a password")
        one.add_argument("--scrapyd-project", dest="deployed", metavar="NAME", help="As deployed (default: seoaudit)")
        add_options(one, (name for name in Options.model_fields if name not in _NOT_SAVED), scrapy=False)
    made["run"].add_argument("--once", action="store_true", help="Start what is due and exit, as from cron")
    for one in made.values():
        one.add_argument("--database", default=SUPPRESS, metavar="URL", help="Instead of SEOAUDIT_DATABASE_URL")
        one.set_defaults(parser=one)


def schedule(arguments: Namespace) -> None:
    if arguments.action == "add":
        _save(Database(arguments.database or setting("SEOAUDIT_DATABASE_URL")), None, arguments)
        return
    database = open_database(arguments)
    rows = database.read(select(schedules).order_by(schedules.c.id))
    if arguments.action == "list":
        _list(rows)
    elif arguments.action == "run":
        _run(database, rows, once=arguments.once)
    elif not (row := next((row for row in rows if row.id == arguments.id), None)):
        raise UsageError(f"there is no schedule {arguments.id} in {database.name}")
    elif arguments.action == "edit":
        _save(database, row, arguments)
    else:
        database.execute(delete(schedules).filter_by(id=row.id))
        print(f"Removed schedule {row.id}")


def _save(database: Database, row: AnyRow | None, arguments: Namespace) -> None:
    start = {"start": arguments.url} if not row and arguments.url else {}
    project, values = project_columns(database, row, given_options(arguments) | start)
    if arguments.key_urls is not None:
        project["key_urls"] = list(read_urls(arguments.key_urls)) if arguments.key_urls else None
    if arguments.keep is not None:
        if arguments.keep < 0:
            raise UsageError("--keep takes a number of runs, or 0 for all")
        project["keep"] = arguments.keep or None
    values |= timing_columns(row, time.time(), arguments.every, arguments.at, arguments.zone, arguments.months)
    if arguments.node is not None:
        try:
            values["scrapyd"] = arguments.node and scrapyd_address(arguments.node)
        except ValueError as error:
            raise UsageError(str(error)) from None
    if arguments.deployed or not row:
        values["scrapyd_project"] = arguments.deployed or "seoaudit"
    _list([save_schedule(database, row, project, values)])
    if not row:
        print(f"\nKeep `seoaudit schedule run` going, or add this line with `crontab -e`:\n{_cron_line(database)}")
        if database.url.password:
            print("Put the database's password in place of ***.")


def _list(rows: list[AnyRow]) -> None:
    def shown(moment: float | None, zone: str, otherwise: str) -> str:
        return f"{datetime.fromtimestamp(moment, ZoneInfo(zone)):%Y-%m-%d %H:%M}" if moment else otherwise

    table = Table("ID", "Project", "Mode", "Every", "Next", "Zone", "Until", "Last job", box=None, pad_edge=False)
    for row in rows:
        times = shown(row.due, row.zone, "ended"), row.zone, shown(row.until, row.zone, "no end")
        table.add_row(str(row.id), plain(row.project), row.mode, row.every, *times, row.job_id or "")
    console().print(table if rows else "No schedules yet. Add one with: seoaudit schedule add URL --every weekly")


def _cron_line(database: Database) -> str:
    """cron starts in another folder, with next to no environment."""
    address = f"sqlite:///{database.name}" if database.is_sqlite else database.url.render_as_string()
    command = shlex.join([*SEOAUDIT, "schedule", "run", "--once", "--database", address])
    return f"* * * * * cd {shlex.quote(str(Path.cwd()))} && {command}".replace("%", r"\%")


def _run(database: Database, rows: list[AnyRow], *, once: bool) -> None:
    if not rows:  # most likely the wrong folder, where it would wait for ever without a word
        raise UsageError(f"{database.name} has no schedules: add one, or name the right database with --database")
    logging.basicConfig(format="%(asctime)s %(levelname)s: %(message)s")
    logger.setLevel(logging.INFO)
    tick(database, time.time())
    while not once:
        time.sleep(POLL)
        reap()
        try:
            tick(database, time.time())
        except StoreError as error:
            logger.error("%s", error)
