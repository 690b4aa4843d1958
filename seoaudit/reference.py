"""The docs' tables that come from declarations. `python -m seoaudit.reference docs` writes them anew."""

import re
import sys
from collections.abc import Callable, Iterable
from itertools import groupby
from pathlib import Path

from seoaudit.limits import Limits
from seoaudit.options import Options
from seoaudit.rules.registry import load_rules
from seoaudit.store.views import VIEWS


def _table(header: str, rows: Iterable[Iterable[object]]) -> str:
    lines = [header.split(","), ["---"] * len(header.split(",")), *rows]
    return "".join("| " + " | ".join(_escaped(str(cell)) for cell in line) + " |\n" for line in lines)


def _escaped(text: str) -> str:
    return text.replace("|", r"\|").replace("<", "&lt;")


def _options() -> str:
    def default(name: str) -> str:
        return "" if name == "user_agent" else Options.shown_default(name).replace(",", ", ").replace("*", r"\*")

    rows = ((f"`{name}`", default(name), field.description) for name, field in Options.model_fields.items())
    return _table("Option,Default,Meaning", rows)


def _thresholds() -> str:
    rows = ((f"`{name}`", field.default, field.description) for name, field in Limits.model_fields.items())
    return _table("Threshold,Default,Meaning", rows)


def _rules() -> str:
    built_in = [rule for rule in load_rules().values() if rule.check.__module__.startswith("seoaudit.")]
    sections = []
    for category, rules in groupby(sorted(built_in, key=lambda rule: rule.category), lambda rule: rule.category):
        rows = (
            (
                f"`{rule.id}`",
                rule.severity + ("" if rule.enabled else ", off"),
                f"**{rule.title}.** {rule.why}",
                rule.fix,
            )
            for rule in rules
        )
        sections.append(f"### {category}\n\n" + _table("Rule,Severity,Finding,Fix", rows))
    return "\n".join(sections)


def _columns() -> str:
    return _table("Table,Columns", ((f"`{name}`", ", ".join(view.columns)) for name, view in VIEWS.items()))


_TABLES: dict[str, Callable[[], str]] = {
    "options": _options,
    "thresholds": _thresholds,
    "rules": _rules,
    "columns": _columns,
}


def refreshed(text: str) -> str:
    block = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.S)
    return block.sub(lambda match: match[1] + _TABLES[match[2]]() + match[3], text)


if __name__ == "__main__":
    for file in Path(sys.argv[1]).glob("*.md"):
        file.write_text(refreshed(file.read_text(encoding="utf-8")), encoding="utf-8")
