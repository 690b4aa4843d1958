"""The summary that ends a crawl."""

import os
import shlex
import sys
from collections import defaultdict
from typing import Any, TextIO

from rich.console import Console
from rich.text import Text

from seoaudit.credentials import WITHHELD
from seoaudit.export.text import count, plain
from seoaudit.model import Reason
from seoaudit.options import CREDENTIALS
from seoaudit.store.runs import Run

SHOWN = 10  # rules
PLACES = 3  # for each of them
STYLES = {"error": "bold red", "warning": "yellow", "notice": "dim"}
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


def changes_line(counts: dict[str, Any]) -> str:
    urls, findings = (
        ", ".join(f"{n:,} {name}" for name, n in counts[kind].items() if n) for kind in ("urls", "findings")
    )
    return f"URLs {urls or 'unchanged'}; findings {findings or 'none'}"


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
            score = "" if summary["score"] is None else f"Score {summary['score']} of 100: "
            line(score + ", ".join(count(number, severity) for severity, number in summary["findings"].items()))
            _print_fixes(out, summary["fixes"])
        else:
            line(f"No rules were run. To run them: {command('analyse', run)}")
        for note in _notes(summary):
            line(note)
    resume = command("resume", run)
    for limit in summary.get("limits", []) if summary["state"] == "finished" else []:
        left = summary["reasons"].get(limit, 0)
        line(f"{limit} cut the crawl short, with {count(left, 'page URL')} left.", STYLES["warning"])
        resume += {"max_pages": " --max-pages 0", "max_depth": " --max-depth none"}[limit]
    if not summary["complete"] and summary["state"] != "aborted":
        line(f"To go on: {resume}")
    if gate := summary.get("gate"):
        passed = "Gate passed" + (f", with {count(gate['accepted'], 'accepted finding')}" if gate["accepted"] else "")
        line(
            passed if gate["passed"] else f"Gate failed: {'; '.join(gate['failures'])}",
            "bold" if gate["passed"] else STYLES["error"],
        )
        for finding in gate["first"]:
            line(f"  {finding}")
    line(f"Files in {_short(summary['out'])}: {', '.join([*summary.get('files', []), 'summary.json'])}")


def _print_fixes(out: Console, fixes: list[dict[str, Any]]) -> None:
    """Each rule comes once, so that one with many causes does not crowd out the others."""
    if not fixes:
        return
    by_rule = defaultdict(list)
    for fix in fixes:
        by_rule[fix["severity"], fix["title"], fix["rule"]].append(fix)
    out.print("\nFix first", style="bold")
    for (severity, title, rule), group in list(by_rule.items())[:SHOWN]:
        heading = Text.assemble((f"{severity:9}", STYLES[severity]), plain(title), (f"  {plain(rule)}", "dim"))
        out.print(heading, soft_wrap=True)
        places = [_place(fix) for fix in sorted(group, key=lambda fix: fix["cause"] == "pages")]
        for place in places[:PLACES] + ["and elsewhere"] * (len(places) > PLACES):
            out.print(f"{'':11}{plain(place)}", soft_wrap=True)
    out.print("All findings are in issues.csv. To have a rule explained: seoaudit rules ID\n", style="dim")


def _place(fix: dict[str, Any]) -> str:
    is_vague = fix["cause"] in ("template", "pages") and fix["pages"] > 1
    return str(fix["where"][:300]) + f", such as {fix['example'][:300]}" * is_vague


def _notes(summary: dict[str, Any]) -> list[str]:
    notes = []
    if changes := summary.get("changes"):
        scores = [str(point["score"]) for point in summary["trend"][-6:] if point["score"] is not None]
        trend = f" Scores so far: {', '.join(scores)}." if len(scores) > 1 else ""
        notes.append(f"Since run {changes['baseline']}: {changes_line(changes)}.{trend}")
    if summary["in_full"]:
        notes.append(f"Crawled in full, since {summary['in_full']}.")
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
    if summary["selector_missed"]:
        notes.append(f"content_selector matched nothing on {count(summary['selector_missed'], 'page')}.")
    for why in dict.fromkeys(summary["withheld"].values()):
        rules = [rule for rule, reason in summary["withheld"].items() if reason == why]
        more = f" and {count(len(rules) - 3, 'other rule')}" if len(rules) > 3 else ""
        notes.append(f"Not checked, since {why}: {', '.join(rules[:3])}{more}.")
    notes += [f"{name} raised {count(e['count'], 'time')}: {e['message']}" for name, e in summary["errored"].items()]
    return notes


def _short(folder: str) -> str:
    relative = os.path.relpath(folder)
    return shlex.quote(folder if relative.startswith("..") else relative)
