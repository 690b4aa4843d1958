"""A comparison as text, JSON, CSV or HTML. All four stream, so the counts come last."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import chain
from typing import TextIO

from seoaudit.analysis.compare import Change, Comparison, Tally
from seoaudit.export.csv import write_rows
from seoaudit.export.terminal import changes_line
from seoaudit.export.text import clip, plain, xml_text
from seoaudit.model import Severity

_SHOWN = {"text": 15, "html": 1000}  # changes of each sort
_ORDER = {
    ("finding", "new"): "New findings",
    ("url", "missing"): "Missing URLs",
    ("url", "changed"): "Changed URLs",
    ("url", "new"): "New URLs",
    ("finding", "fixed"): "Fixed findings",
    ("finding", "not rechecked"): "Findings that were not rechecked",
}


def sections_of(comparison: Comparison, tally: Tally, most: int) -> dict[str, tuple[list[Change], int]]:
    """The first changes of each sort, errors before warnings before notices, with how many there are."""
    kept = defaultdict[tuple[str, ...], list[Change]](list)
    totals = Counter[tuple[str, str]]()
    for change in map(tally.add, comparison.changes()):
        totals[change.kind, change.change] += 1
        if len(same := kept[change.kind, change.change, change.severity]) < most:
            same.append(change)
    return {
        heading: ([change for severity in ("", *Severity) for change in kept[*sort, severity]][:most], totals[sort])
        for sort, heading in _ORDER.items()
        if totals[sort]
    }


def describe(change: Change) -> str:
    if change.change == "changed":
        return f"{change.name}: {_value(change.before)} -> {_value(change.after)}"
    return " ".join(
        filter(None, (change.severity, change.name, change.target, str(change.after or change.before or "")))
    )


def _value(value: object) -> str:
    if isinstance(value, str):
        return json.dumps(clip(value, 200), ensure_ascii=False)
    return "none" if value is None else str(value)


def _text(comparison: Comparison, stream: TextIO) -> None:
    sections = sections_of(comparison, tally := Tally(), _SHOWN["text"])
    print(f"From run {comparison.old.id} to run {comparison.new.id}: {changes_line(tally.counts)}", file=stream)
    if gap := comparison.recheck.gap:
        print(f"No URL is called missing: {gap}.", file=stream)
    for heading, (changes, total) in sections.items():
        lines = [
            plain(f"  {clip(change.url, 200)}  {clip(describe(change), 450)}").replace("\n", " ") for change in changes
        ]
        more = [f"  and {total - len(changes):,} more, which --format csv lists"] * (total > len(changes))
        print("", heading, *lines, *more, sep="\n", file=stream)


def _csv(comparison: Comparison, stream: TextIO) -> None:
    stream.write("\ufeff")
    write_rows(stream, chain([Change._fields], comparison.changes()))


def _json(comparison: Comparison, stream: TextIO) -> None:
    tally = Tally()
    stream.write(f'{{"old": {comparison.old.id}, "new": {comparison.new.id}, "changes": [')
    for number, change in enumerate(map(tally.add, comparison.changes())):
        stream.write(f"{',' if number else ''}\n{json.dumps(change._asdict())}")
    stream.write(f'\n], "counts": {json.dumps(tally.counts)}, "gap": {json.dumps(comparison.recheck.gap)}}}\n')


def _html(comparison: Comparison, stream: TextIO) -> None:
    from markupsafe import Markup

    from seoaudit.export.report import stylesheet, templates

    sections = sections_of(comparison, tally := Tally(), _SHOWN["html"])
    page: Iterator[str] = (
        templates()
        .get_template("comparison.html")
        .generate(
            old=comparison.old,
            new=comparison.new,
            counts=tally.counts,
            gap=comparison.recheck.gap,
            sections=sections,
            style=Markup(stylesheet()),
        )
    )
    stream.writelines(map(xml_text, page))


FORMATS: dict[str, Callable[[Comparison, TextIO], None]] = {"text": _text, "json": _json, "csv": _csv, "html": _html}
