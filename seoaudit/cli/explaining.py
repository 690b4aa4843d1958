"""`seoaudit rules`."""

from argparse import ArgumentParser, Namespace

from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from seoaudit.cli.project import project_rules
from seoaudit.errors import UsageError
from seoaudit.export.terminal import STYLES, console
from seoaudit.export.text import count
from seoaudit.options import unknown
from seoaudit.rules.registry import Rule


def rules_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="ID", help="A rule to explain, or a category to list")


def rules(arguments: Namespace) -> None:
    known, name, out = project_rules(), arguments.name, console()
    if name in known:
        _explain(known[name])
        return
    chosen = [rule for rule in known.values() if name in (None, rule.category)]
    if not chosen:
        raise UsageError(unknown("rule", name, [*known, *(rule.category for rule in known.values())]))
    table = Table("Rule", "Severity", "Category", "What it finds", box=None, header_style="dim", pad_edge=False)
    table.columns[0].no_wrap = True
    for rule in sorted(chosen, key=lambda rule: (rule.category, rule.severity.rank)):
        title = rule.title + ("" if rule.enabled else " (off by default)")
        table.add_row(rule.id, Text(rule.severity, STYLES[rule.severity]), rule.category, title)
    out.print(table, f"{count(len(chosen), 'rule')}. To have one explained: seoaudit rules ID", sep="\n")


def _explain(rule: Rule) -> None:
    out = console()
    out.print(f"{rule.id}: {rule.title}", style="bold")
    notes = [rule.severity, rule.category, "checks each page" if rule.applies else "checks the whole crawl"]
    notes += ["withheld unless every page was seen"] * rule.complete + ["off by default"] * (not rule.enabled)
    out.print(", ".join(notes), style="dim")
    thresholds = "\n".join(f"{name} = {value}" for name, value in rule.thresholds.items())
    for heading, text in (("Why", rule.why), ("Fix", rule.fix), ("Thresholds", thresholds)):
        if text:
            out.print(f"\n{heading}", style="bold")
            out.print(Padding(text, (0, 2), expand=False))
