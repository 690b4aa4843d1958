"""Writes a run's exports."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import msgspec

from seoaudit.export.atomic import writing
from seoaudit.export.csv import write_csv
from seoaudit.options import TABLES
from seoaudit.rules.runner import Runner
from seoaudit.store.reader import columns, rows
from seoaudit.store.runs import Run
from seoaudit.store.schema import mappings
from seoaudit.store.views import VIEWS, redirect_map

# The module and function of each format. They are imported when they are asked for, since some are slow to load.
_WRITERS = {
    "jsonl": ("files", "write_jsonl"),
    "xlsx": ("workbook", "write_workbook"),
    "sitemap": ("sitemap", "write_sitemap"),
    "junit": ("ci", "write_junit"),
    "sarif": ("ci", "write_sarif"),
    "markdown": ("ci", "write_markdown"),
    "report": ("report", "write_report"),
}


@dataclass
class Audit:
    """What every writer gets. Each returns the names of its files."""

    run: Run
    runner: Runner
    summary: dict[str, Any]
    folder: Path


def export(audit: Audit, names: Iterable[str]) -> list[str]:
    written = []
    if audit.run.options.redirect_map:
        query = redirect_map().where(mappings.c.run_id == audit.run.id)
        write_csv(
            audit.folder / "redirect_map.csv", list(query.selected_columns.keys()), audit.run.database.stream(query)
        )
        written.append("redirect_map.csv")
    for name in sorted(names, key=lambda name: name not in TABLES):  # the report names the files that are beside it
        if name in TABLES:
            write_csv(audit.folder / f"{name}.csv", columns(audit.run, VIEWS[name]), rows(audit.run, VIEWS[name]))
            written.append(f"{name}.csv")
        else:
            module, function = _WRITERS[name]
            written += getattr(import_module(f"seoaudit.export.{module}"), function)(audit)
    return sorted(written, key=lambda name: name != "report.html")


def write_jsonl(audit: Audit) -> list[str]:
    for name in TABLES:
        names = columns(audit.run, VIEWS[name])
        with writing(audit.folder / f"{name}.jsonl") as stream:
            for row in rows(audit.run, VIEWS[name]):
                stream.write(msgspec.json.encode(dict(zip(names, row, strict=True))).decode() + "\n")
    return [f"{name}.jsonl" for name in TABLES]


def write_summary(summary: dict[str, Any], folder: Path) -> None:
    with writing(folder / "summary.json") as stream:
        stream.write(json.dumps(summary, indent=2) + "\n")
