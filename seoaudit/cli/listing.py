"""`seoaudit runs`, which is typed so often that it imports nothing but the database."""

from argparse import ArgumentParser, Namespace
from datetime import datetime

from sqlalchemy import select

from seoaudit.cli.project import open_database
from seoaudit.export.text import aligned
from seoaudit.store import schema
from seoaudit.store.crew import state_of


def runs_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--project", help="Only this project's runs")


def runs(arguments: Namespace) -> None:
    database = open_database(arguments)
    query = select(*schema.runs.c["id", "project", "created", "state", "pages", "summary"])
    query = query.filter_by(project=arguments.project) if arguments.project else query
    rows: list[tuple[object, ...]] = [("Run", "Project", "Started", "State", "Pages", "Errors", "Warnings")]
    for row in database.stream(query.order_by(schema.runs.c.id.desc())):
        counts = row.summary["findings"] if row.state == "finished" and row.summary["audited"] else {}
        figures = [f"{n:,}" if n is not None else "" for n in (row.pages, counts.get("error"), counts.get("warning"))]
        started = f"{datetime.fromtimestamp(row.created):%Y-%m-%d %H:%M}"
        rows.append((row.id, row.project, started, state_of(database, row), *figures))
    empty = "No runs yet. Start one with: seoaudit crawl https://example.com"
    print("\n".join(aligned(rows, right=(0, 4, 5, 6))) if rows[1:] else empty)
