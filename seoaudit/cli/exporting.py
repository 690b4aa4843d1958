"""`seoaudit export` and `seoaudit accept`."""

import tomllib
from argparse import ArgumentParser, Namespace
from pathlib import Path

import tomli_w

from seoaudit.analysis.gate import verdicts
from seoaudit.analysis.summary import summarise
from seoaudit.cli.crawling import add_options, given_options
from seoaudit.cli.project import add_run, open_run, project_rules
from seoaudit.config import Config, read_text
from seoaudit.errors import UsageError
from seoaudit.export import files
from seoaudit.export.atomic import writing
from seoaudit.export.terminal import command
from seoaudit.export.text import count
from seoaudit.options import Options
from seoaudit.rules.runner import Runner


def export_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    add_options(parser, ("export", "out", "report_title", "report_logo", "report_color"), scrapy=False)


def export(arguments: Namespace) -> None:
    run = open_run(arguments)
    run.options = options = Options.parse(run.row.options | given_options(arguments))
    runner, folder = Runner(project_rules(), run.config, run.options), Path(str(options.out))
    # A finished run keeps the verdict that it was given, whatever rules this process has.
    summary = run.summary if run.state == "finished" else summarise(run, runner, run.state, run.row.reason)
    written = files.export(files.Audit(run, runner, summary, folder), options.export)
    beside = [name for name in summary.get("files", ()) if name not in written and (folder / name).exists()]
    files.write_summary(summary | {"out": str(folder), "files": [*written, *beside]}, folder)
    print(*(folder / name for name in [*written, "summary.json"]), sep="\n")


def accept_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    parser.add_argument(
        "--file", default="accepted.toml", type=Path, help="The list to add to (default: accepted.toml)"
    )
    parser.add_argument("--rule", action="append", metavar="ID", help="Only this rule's findings")
    parser.add_argument("--replace", action="store_true", help="Drop the list's other entries, such as fixed ones")


def accept(arguments: Namespace) -> None:
    run, file = open_run(arguments), arguments.file
    if run.state != "finished":
        raise UsageError(f"run {run.id} is {run.state}, so it does not have all its findings")
    if not run.summary["audited"]:
        raise UsageError(f"no rules were run on run {run.id}; run them with: {command('analyse', run)}")
    fired = [issue["rule"] for issue in run.summary["issues"] if issue["severity"] != "notice"]
    for name in set(arguments.rule or ()).difference(fired):
        raise UsageError(f"run {run.id} has no error or warning of '{name}'; it has: {', '.join(fired) or 'none'}")
    before = {(entry.rule, entry.url, entry.target) for entry in Config.read(file).accepted} if file.exists() else set()
    if file.exists() and tomllib.loads(read_text(file)).keys() - {"accepted"}:
        raise UsageError(f"{file} holds other settings, whose comments would be lost: name a file of its own")
    found = {verdict.identity for verdict in verdicts(run) if verdict.rule in (arguments.rule or fired)}
    entries = sorted(found if arguments.replace else found | before)
    tables = [{"rule": rule, "url": url} | ({"target": target} if target else {}) for rule, url, target in entries]
    with writing(file) as stream:
        stream.write(tomli_w.dumps({"accepted": tables}))
    print(
        f"{file} accepts {count(len(entries), 'finding')}, {len(found - before):,} of them new. Use it with --accepted"
    )
