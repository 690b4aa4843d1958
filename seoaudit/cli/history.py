"""The commands that look after stored runs."""

import json
import sys
import time
from argparse import ArgumentParser, Namespace
from datetime import datetime
from decimal import Decimal
from itertools import chain, islice
from typing import Literal

from sqlalchemy import select

from seoaudit.cli.project import add_run, open_database, open_run
from seoaudit.export.csv import write_rows
from seoaudit.export.terminal import console, plain
from seoaudit.store import schema
from seoaudit.store.history import delete_run, halt_run, read_only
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


show_arguments = delete_arguments = pause_arguments = abort_arguments = add_run


def pause(arguments: Namespace, state: Literal["paused", "aborted"] = "paused") -> None:
    halt_run(run := open_run(arguments), state)
    while run.state == "running":
        time.sleep(0.2)
        run.refresh()
    print(f"Run {run.id} is {run.state}")


def abort(arguments: Namespace) -> None:
    pause(arguments, "aborted")


def show(arguments: Namespace) -> None:
    print(json.dumps(open_run(arguments).summary, indent=2))


def delete(arguments: Namespace) -> None:
    delete_run(run := open_run(arguments))
    print(f"Deleted run {run.id}. Its exported files, if any, are still in {run.options.out}")


def sql_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("query", metavar="QUERY")
    parser.add_argument("--format", choices=("table", "csv", "json"), default="table")


def sql(arguments: Namespace) -> None:
    rows = read_only(open_database(arguments), arguments.query)
    columns = next(rows)
    out = console()
    if arguments.format == "csv":
        write_rows(sys.stdout, chain([columns], rows))
    elif arguments.format == "json":
        print("[", end="")
        for number, row in enumerate(rows):
            print(
                "," if number else "", json.dumps(dict(zip(columns, row, strict=True)), default=_json), sep="\n", end=""
            )
        print("\n]")
    else:
        cells = ([plain("" if value is None else value).replace("\n", " ") for value in row] for row in rows)
        # The first rows set the widths, so that the rest can stream.
        first = [list(columns), *islice(cells, 1000)]
        widths = [min(max(map(len, column)), 100) for column in zip(*first, strict=True)]
        for line in chain(first, cells):
            print("  ".join(map(str.ljust, line, widths)).rstrip(), file=out.file)


def _json(value: object) -> object:
    return float(value) if isinstance(value, Decimal) else str(value)
