"""Finds the command. Only that command's module is imported, which keeps start-up short."""

import argparse
import io
import os
import sys
from importlib import import_module

from seoaudit import __version__
from seoaudit.collector import collect_seldom
from seoaudit.errors import AuditError

# By name: the module, and what it does. The module has `NAME_arguments(parser)` and `NAME(arguments)`.
COMMANDS = {
    "crawl": ("crawling", "Crawl and audit a site"),
    "resume": ("crawling", "Go on with a run that was paused, killed or cut short"),
    "pause": ("history", "Have a run's workers stop, so that it can be resumed"),
    "abort": ("history", "End a run for good, and keep what it has stored"),
    "demo": ("demo", "Serve a small faulty site on this machine, and audit it"),
    "serve": ("serving", "Start the dashboard"),
    "compare": ("comparing", "Show what changed between two runs"),
    "verify": ("comparing", "Check whether a rule's findings have been fixed"),
    "schedule": ("scheduling", "Crawl a project again and again"),
    "export": ("exporting", "Write a stored run's report, tables or workbook"),
    "accept": ("exporting", "Add a run's errors and warnings to the list that a CI gate lets pass"),
    "inspect": ("inspecting", "Audit one page, and show it raw and rendered side by side"),
    "doctor": ("inspecting", "Check the database and the browser"),
    "runs": ("listing", "List the stored runs"),
    "show": ("history", "Print a run's summary as JSON"),
    "delete": ("history", "Delete a run from the database"),
    "sql": ("history", "Run a read-only query on the views audit_pages, audit_issues and the like"),
    "init": ("scaffold", "Write a Scrapy project for your own pipelines and rules"),
    "rules": ("explaining", "List the rules, or explain one"),
    "analyse": ("analysing", "Run the rules on a stored run, without crawling"),
}


def main(argv: list[str] | None = None) -> int:
    collect_seldom()
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(prog="seoaudit", description="A technical SEO auditor.")
    parser.add_argument("--version", action="version", version=f"seoaudit {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, (module_name, summary) in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if argv[:1] == [name]:
            module = import_module(f"seoaudit.cli.{module_name}")
            getattr(module, f"{name}_arguments")(command)
            command.add_argument("--database", metavar="URL", help="Instead of SEOAUDIT_DATABASE_URL")
            command.set_defaults(command=getattr(module, name), parser=command)
    if not argv:
        parser.print_help()
        return 2
    arguments, strangers = parser.parse_known_args(argv)
    if strangers:
        from seoaudit.options import unknown

        flags = arguments.parser._option_string_actions
        arguments.parser.exit(2, f"error: {unknown('option', strangers[0].partition('=')[0], flags)}\n")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return arguments.command(arguments) or 0
    except AuditError as error:
        print(f"error: {error}", file=sys.stderr)
        return error.exit_code
    except BrokenPipeError:  # as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
