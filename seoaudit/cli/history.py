"""The commands that look after stored runs."""

import json
import sys
import time
from argparse import ArgumentParser, Namespace
from decimal import Decimal
from itertools import chain
from typing import Literal

from seoaudit.cli.project import add_run, open_database, open_run
from seoaudit.export.csv import write_rows
from seoaudit.export.text import aligned
from seoaudit.store.history import delete_run, halt_run, read_only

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
        for line in aligned(chain([columns], rows)):
            print(line)


def _json(value: object) -> object:
    return float(value) if isinstance(value, Decimal) else str(value)
