"""`seoaudit compare` and `seoaudit verify`."""

import io
import json
from argparse import ArgumentParser, Namespace
from collections import Counter
from contextlib import redirect_stdout

from seoaudit import urls
from seoaudit.analysis.compare import Comparison
from seoaudit.analysis.verify import answers, checking
from seoaudit.cli.crawling import add_options, run_spider
from seoaudit.cli.project import add_run, open_database, open_run, project_rules
from seoaudit.errors import UsageError
from seoaudit.export.comparison import FORMATS
from seoaudit.export.terminal import console
from seoaudit.export.text import plain
from seoaudit.options import CREDENTIALS, unknown
from seoaudit.rules.runner import Runner
from seoaudit.store.runs import Run


def compare_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD")
    parser.add_argument("new", metavar="NEW")
    parser.add_argument("--format", choices=FORMATS, default="text")
    parser.add_argument(
        "--map-host", action="append", default=[], metavar="OLD=NEW", help="By default, one run's home onto the other's"
    )


def compare(arguments: Namespace) -> None:
    database = open_database(arguments)
    old, new = Run.find(database, arguments.old), Run.find(database, arguments.new)
    for run in (old, new):
        if run.state == "running":
            raise UsageError(f"run {run.id} is still running: wait for it, or pause it")
    hosts = dict(_origins(pair, old, new) for pair in arguments.map_host)
    stream = console().file
    if arguments.format != "text" and isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(encoding="utf-8", newline="")
    runner = Runner(project_rules(), new.config, new.options)
    FORMATS[arguments.format](Comparison(old, new, runner, new.summary, hosts), stream)  # type: ignore[arg-type]


def _origins(pair: str, *runs: Run) -> tuple[str, str]:
    """A bare host has the scheme of its run's home page."""
    names, schemes = pair.split("="), [(run.site.home or "https:").partition(":")[0] for run in runs]
    found = [
        urls.web_url(name if "://" in name else f"{scheme}://{name}")
        for name, scheme in zip(names, schemes, strict=False)
    ]
    if len(names) != 2 or not (found[0] and found[1]):
        raise UsageError(f"--map-host takes OLD=NEW, such as staging.example.com=www.example.com, and not '{pair}'")
    return urls.origin(found[0]), urls.origin(found[1])


def verify_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    parser.add_argument("--rule", required=True, metavar="ID")
    parser.add_argument("--url", help="Only this URL's findings; a path will do")
    parser.add_argument("--format", choices=("text", "jsonl"), default="text")
    add_options(parser, (*CREDENTIALS, "concurrency", "delay", "timeout"))


def verify(arguments: Namespace) -> int:
    run, rules, name = open_run(arguments), project_rules(), arguments.rule
    if run.state != "finished":
        raise UsageError(f"run {run.id} is {run.state}, and not finished")
    if name not in (fired := [issue["rule"] for issue in run.summary["issues"]]):
        raise UsageError(f"run {run.id} has no finding of {name}" if name in rules else unknown("rule", name, fired))
    if name in rules and rules[name].baseline:
        raise UsageError(f"{name} reports a change, which there is no fixing: crawl again to see the next")
    url = _address(arguments.url, run) if arguments.url else None
    tally, out = Counter[str](), console()
    with checking(run, name, rules.get(name), url) as check:
        arguments.set.insert(0, "LOG_LEVEL=WARNING")
        with redirect_stdout(io.StringIO()):
            if run_spider(arguments, run=str(check.id)) == 2:
                return 2
        check.refresh()
        for answer, change in answers(run, check, Runner(rules, run.config, run.options), name, url):
            tally[answer] += 1
            if arguments.format == "jsonl":
                print(json.dumps({"answer": answer, "url": change.url, "target": change.target}))
            else:
                out.print(plain(f"{answer:15}  {change.url}  {change.target}".rstrip()), soft_wrap=True)
    if arguments.format == "text":
        out.print(f"{name}: {', '.join(f'{n:,} {answer}' for answer, n in sorted(tally.items()))}", style="bold")
    return 3 if tally["still present"] else 1 if tally["could not check"] else 0


def _address(typed: str, run: Run) -> str:
    if not (url := urls.web_url(typed, run.site.home) if typed.startswith("/") else urls.typed_url(typed)):
        raise UsageError(f"--url takes a whole URL, or a path of a run that had a start, and not '{typed}'")
    return url
