"""The commands that look after stored runs."""

from argparse import ArgumentParser, Namespace
from datetime import datetime

from sqlalchemy import select

from seoaudit.cli.project import open_database
from seoaudit.export.terminal import console, plain
from seoaudit.store import schema
from seoaudit.store.runs import state_of


def runs_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--project", help="Only this project's runs")


def runs(arguments: Namespace) -> None:
    from rich.table import Table

    database = open_database(arguments)
    query = select(schema.runs).order_by(schema.runs.c.id.desc())
    table = Table("Run", "Project", "Started", "State", "Pages", "Errors", "Warnings", box=None, pad_edge=False)
    for number in (0, 4, 5, 6):
        table.columns[number].justify = "right"
    for row in database.read(query.filter_by(project=arguments.project) if arguments.project else query):
        counts = row.summary["findings"] if row.state == "finished" and row.summary["audited"] else {}
        figures = [f"{n:,}" if n is not None else "" for n in (row.pages, counts.get("error"), counts.get("warning"))]
        started = f"{datetime.fromtimestamp(row.created):%Y-%m-%d %H:%M}"
        table.add_row(str(row.id), plain(row.project), started, state_of(database, row), *figures)
    console().print(table if table.rows else "No runs yet. Start one with: seoaudit crawl https://example.com")
