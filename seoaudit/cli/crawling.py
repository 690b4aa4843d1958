"""`crawl` and `resume`, which are `scrapy crawl site` by another spelling."""

import json
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Iterable
from typing import get_origin

from seoaudit.cli.project import add_run, scrapy_settings
from seoaudit.errors import UsageError
from seoaudit.options import ADJUSTABLE, Options

_JOB = "An id by which the run can be found, as Scrapyd gives its jobs"


def crawl_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("url", nargs="?", metavar="URL", help="The same as --start")
    add_options(parser, Options.model_fields)
    parser.add_argument("--job", help=_JOB)
    parser.add_argument("--owner", help=SUPPRESS)  # of a schedule that was made in the dashboard


def crawl(arguments: Namespace) -> int:
    for name, field in Options.model_fields.items():
        # In `--insecure example.com`, argparse takes the address for the switch's value.
        if field.annotation is bool and not arguments.url and not getattr(arguments, name, "on").isalnum():
            arguments.url = getattr(arguments, name)
            setattr(arguments, name, "on")
    if arguments.url and "start" in arguments:
        raise UsageError("give the start either as URL or as --start")
    return run_spider(arguments, start=arguments.url, _job=arguments.job, owner=arguments.owner)


def resume_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    add_options(parser, ADJUSTABLE)
    parser.add_argument("--job", help=_JOB)


def resume(arguments: Namespace) -> int:
    return run_spider(arguments, run=str(arguments.run), _job=arguments.job)


def add_options(parser: ArgumentParser, names: Iterable[str], *, scrapy: bool = True) -> None:
    for name in names:
        field = Options.model_fields[name]
        shown = Options.shown_default(name)
        text = f"{field.description}{f' (default: {shown})' if shown and len(shown) < 40 else ''}".replace("%", "%%")
        flag = f"--{name.replace('_', '-')}"
        if field.annotation is bool:
            parser.add_argument(flag, nargs="?", const="on", metavar="on|off", default=SUPPRESS, help=text)
        else:
            action = "append" if get_origin(field.annotation) is list else "store"
            parser.add_argument(flag, action=action, metavar="VALUE", default=SUPPRESS, help=text)
    if not scrapy:
        return
    parser.add_argument("-s", "--set", action="append", default=[], metavar="NAME=VALUE", help="A Scrapy setting")
    parser.add_argument("-o", dest="feeds", action="append", default=[], metavar="FILE", help="A Scrapy feed of pages")


def given_options(arguments: Namespace) -> dict[str, str]:
    """As `-a` would take them."""
    given = {}
    for name in Options.model_fields.keys() & vars(arguments).keys():
        value = getattr(arguments, name)
        given[name] = value if isinstance(value, str) else value[0] if len(value) == 1 else json.dumps(value)
    return given


def run_spider(arguments: Namespace, **fixed: str | None) -> int:
    from scrapy.cmdline import execute

    given = {name: value for name, value in fixed.items() if value} | given_options(arguments)
    argv = ["scrapy", "crawl", "site", *(f"-a{name}={value}" for name, value in given.items())]
    argv += [f"--set={setting}" for setting in arguments.set] + [f"--output={feed}" for feed in arguments.feeds]
    if arguments.database:
        argv.append(f"--set=SEOAUDIT_DATABASE_URL={arguments.database}")
    try:
        execute(argv, scrapy_settings())
    except SystemExit as ended:
        return int(ended.code or 0)
    return 0
