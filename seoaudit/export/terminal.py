"""The summary that ends a crawl."""

import os
import re
import shlex
import sys
from typing import Any, TextIO

from rich.console import Console
from rich.table import Table
from rich.text import Text

from seoaudit.credentials import WITHHELD
from seoaudit.model import Reason
from seoaudit.options import CREDENTIALS
from seoaudit.store.runs import Run

SHOWN = 12
STYLES = {"error": "bold red", "warning": "yellow", "notice": "dim"}
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_REASONS = {
    Reason.TRAP: "in a crawler trap",
    Reason.MAX_QUERY_VARIANTS: "as more duplicates of one path",
    Reason.ACTION: "because following them would act",
}


def console(stream: TextIO | None = None) -> Console:
    """One that shows text as it is, on any terminal."""
    stream = stream or sys.stdout
    if hasattr(stream, "reconfigure"):
        stream.reconfigure(errors="backslashreplace")
    width = None if stream.isatty() else 200
    return Console(file=stream, markup=False, highlight=False, emoji=False, soft_wrap=False, width=width)


def plain(text: object) -> str:
    """Crawled text, without the characters that steer a terminal."""
    return _CONTROL.sub("\ufffd", str(text))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def command(name: str, run: Run) -> str:
    """What to type for this run. Words in capitals stand for secrets, which are never shown."""
    words = ["seoaudit", name, str(run.id)]
    database = run.database
    if not database.is_default:
        words += ["--database", f"sqlite:///{database.name}" if database.is_sqlite else "DATABASE_URL"]
    for option in CREDENTIALS if name == "resume" else ():
        if run.row.options.get(option) == WITHHELD:
            words += [f"--{option.replace('_', '-')}", option.upper()]
    return shlex.join(words)


def print_summary(out: Console, summary: dict[str, Any], run: Run) -> None:
    def line(text: str, style: str = "") -> None:
        out.print(plain(text), style=style, soft_wrap=True)

    seconds = f" in {summary['seconds']:,.1f} s" if summary.get("seconds") else ""
    line(
        f"Run {summary['run']} {summary['state']}: {count(summary['pages'], 'page')} of {summary['project']}{seconds}",
        "bold",
    )
    if summary["reason"]:
        line(
            summary["reason"][0].upper() + summary["reason"][1:],
            STYLES["error" if summary["state"] == "failed" else "warning"],
        )
    if summary["state"] == "finished":
        if summary["audited"]:
            line(", ".join(count(number, severity) for severity, number in summary["findings"].items()))
            _print_issues(out, summary["issues"])
        else:
            line(f"No rules were run. To run them: {command('analyse', run)}")
        for note in _notes(summary):
            line(note)
    resume = command("resume", run)
    for limit in summary.get("limits", []) if summary["state"] == "finished" else []:
        left = summary["reasons"].get(limit, 0)
        line(f"{limit} cut the crawl short, with {count(left, 'page URL')} left.", STYLES["warning"])
        resume += {"max_pages": " --max-pages 0", "max_depth": " --max-depth none"}[limit]
    if not summary["complete"]:
        line(f"To go on: {resume}")
    line(f"Files in {_short(summary['out'])}: {', '.join([*summary.get('files', []), 'summary.json'])}")


def _print_issues(out: Console, issues: list[dict[str, Any]]) -> None:
    if not issues:
        return
    table = Table("Severity", "URLs", "Rule", "What is wrong", box=None, header_style="dim", pad_edge=False)
    table.columns[1].justify = "right"
    table.columns[2].no_wrap = True
    for issue in issues[:SHOWN]:
        severity = Text(issue["severity"], STYLES[issue["severity"]])
        table.add_row(severity, f"{issue['urls']:,}", plain(issue["rule"]), plain(issue["title"]))
    out.print("", table, sep="\n")
    out.print(f"and {count(len(issues) - SHOWN, 'more rule')}\n" if len(issues) > SHOWN else "", style="dim")


def _notes(summary: dict[str, Any]) -> list[str]:
    notes = []
    others = [f"{number:,} {outcome}" for outcome, number in summary["outcomes"].items() if outcome != "fetched"]
    if others:
        notes.append(f"Page URLs without an answer: {', '.join(others)}. Each has its reason in pages.csv.")
    notes += [
        f"Skipped {count(summary['reasons'][r], 'URL')} {why}."
        for r, why in _REASONS.items()
        if r in summary["reasons"]
    ]
    if many := [f"{key} ({number:,})" for key, number in summary["parameters"].items() if number >= 10][:5]:
        notes.append(f"Parameters that made the most URLs: {', '.join(many)}.")
    if withheld := summary["withheld"]:
        notes.append(f"Not checked, since {next(iter(withheld.values()))}: {', '.join(withheld)}.")
    notes += [f"{name} raised {count(e['count'], 'time')}: {e['message']}" for name, e in summary["errored"].items()]
    return notes


def _short(folder: str) -> str:
    relative = os.path.relpath(folder)
    return shlex.quote(folder if relative.startswith("..") else relative)
