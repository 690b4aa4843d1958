"""`seoaudit inspect` and `seoaudit doctor`."""

import asyncio
import io
import platform
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from contextlib import redirect_stdout
from tempfile import TemporaryDirectory

from rich.table import Column, Table
from rich.text import Text

from seoaudit import __version__
from seoaudit.browser.find import ADVICE, find_browser, why_none
from seoaudit.cli.crawling import add_options, run_spider
from seoaudit.cli.project import open_database, setting
from seoaudit.errors import AuditError, UsageError
from seoaudit.export.terminal import STYLES, console
from seoaudit.export.text import count, plain
from seoaudit.extract.rendered import PARITY
from seoaudit.model import Page, Severity
from seoaudit.options import CREDENTIALS
from seoaudit.rules.registry import load_rules
from seoaudit.store import reader, schema
from seoaudit.store.database import Database
from seoaudit.store.runs import Run
from seoaudit.store.views import VIEWS

_OPTIONS = (
    "render",
    "viewport",
    "scroll",
    "wait_for",
    "locale",
    "timezone",
    "block",
    "user_agent",
    "timeout",
    "robots",
)


def inspect_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("url", metavar="URL")
    add_options(parser, (*_OPTIONS, *CREDENTIALS, "resolve", "insecure", "content_selector", "external", "config"))


def inspect(arguments: Namespace) -> int:
    """A crawl of one page, into a database that is thrown away."""
    render = "rendered" if find_browser(setting("SEOAUDIT_BROWSER_PATH")) else "auto"
    with TemporaryDirectory() as folder:
        arguments.database = f"sqlite:///{folder}/inspect.db"
        arguments.set[:0] = "LOG_LEVEL=WARNING", "LOG_FORMAT=%(message)s"
        with redirect_stdout(io.StringIO()):
            code = run_spider(arguments, start=arguments.url, scope="page", render=render, out=folder, export="none")
        if not code:
            _print_audit(Run(Database(arguments.database), 1))
    return code


def _print_audit(run: Run) -> None:
    out = console()
    pages = [page for _, page in reader.stored_pages(run, schema.urls.c.first, schema.urls.c.page)]
    for hop in pages:
        out.print(
            plain(f"{hop.url}  {hop.status}{f', {hop.redirect.how} redirect' if hop.redirect else ''}"),
            style="bold",
            soft_wrap=True,
        )
    if not pages:
        return
    out.print(plain(_headline(page := pages[-1])), soft_wrap=True)
    if page.raw:
        out.print()
        out.print(_parity(page))
    by_url = defaultdict(list)
    for rule, severity, _, url, target, detail in reader.rows(run, VIEWS["issues"]):
        by_url[url].append((Severity(severity), rule, "\n".join(filter(None, (target, detail[:300])))))
    if not by_url:
        out.print("\nNo findings.")
    width = max((len(rule) for found in by_url.values() for _, rule, _ in found), default=0)
    for url in sorted(by_url, key=lambda url: url != page.url):
        out.print(f"\n{count(len(by_url[url]), 'finding')} on {plain(url)}", style="bold", soft_wrap=True)
        out.print(_findings(by_url[url], width))


def _findings(found: list[tuple[Severity, str, str]], width: int) -> Table:
    rules = load_rules()
    table = Table(
        Column(width=len(Severity.WARNING)),
        Column(width=width),
        Column(overflow="fold"),
        box=None,
        show_header=False,
        pad_edge=False,
    )
    for severity, rule, evidence in sorted(found, key=lambda finding: finding[0].rank):
        lines = [Text(rules[rule].title)] if rule in rules else []
        lines += [Text(plain(line), "dim") for line in evidence.split("\n") if line]
        table.add_row(Text(severity, STYLES[severity]), plain(rule), Text("\n").join(lines))
    return table


def _headline(page: Page) -> str:
    indexable, reason = page.indexability
    parts = ["Indexable" if indexable else f"Not indexable ({reason})" if reason else "Indexability unknown"]
    if page.response_ms is not None:
        parts.append(f"first byte after {page.response_ms} ms")
    if page.rendering and page.rendered:
        parts.append(f"rendered in {page.rendering.ms} ms")
    elif page.rendering:
        parts.append(f"not rendered: {page.rendering.error or 'no browser'}")
    if page.raw and page.raw.script_sign:
        parts.append(f"sign of scripts: {page.raw.script_sign}")
    return ", ".join(parts)


def _parity(page: Page) -> Table:
    documents = [document for document in (page.raw, page.rendered) if document]
    table = Table("", *("Raw", "Rendered", "")[: 2 * len(documents) - 1], box=None, header_style="dim", pad_edge=False)
    for column in table.columns[1:3]:
        column.overflow = "fold"
    for name, read in PARITY.items():
        values = [read(document) for document in documents]
        # Writing the DOM out changes the bytes of every page.
        differs = name != "bytes" and values[0] != values[-1]
        verdict = [Text("differs" if differs else "", "yellow")] if page.rendered else []
        table.add_row(name, *map(_shown, values), *verdict)
    return table


def _shown(value: object) -> str:
    value = len(value) if isinstance(value, set) else ", ".join(value) if isinstance(value, list) else value
    text = f"{value:,}" if isinstance(value, int) else plain(value or "-")
    return text if len(text) <= 160 else f"{text[:157]}..."


def doctor_arguments(parser: ArgumentParser) -> None:
    """It takes none of its own."""


def doctor(arguments: Namespace) -> int:
    import scrapy

    print(f"seoaudit {__version__}, Scrapy {scrapy.__version__}, Python {platform.python_version()}")
    (database_well, database), (browser_well, browser) = _try_database(arguments), asyncio.run(_try_browser())
    print(f"Database: {database}\nBrowser: {browser}")
    return 0 if database_well and browser_well else 1


def _try_database(arguments: Namespace) -> tuple[bool, str]:
    try:
        return True, f"{open_database(arguments).name} opens"
    except AuditError as error:
        if isinstance(error, UsageError) and "no database at" in str(error):
            return True, "none yet, and the first crawl will create it"
        return False, str(error)


async def _try_browser() -> tuple[bool, str]:
    from scrapy.settings import Settings

    from seoaudit.browser.pool import Launcher, LaunchError

    configured = setting("SEOAUDIT_BROWSER_PATH")
    if not (program := find_browser(configured)):
        return False, f"{why_none(configured)}. {ADVICE}"
    launcher = Launcher(program, Settings())
    try:
        browser = await launcher.browser()
        await (await browser.new_page()).set_content("<p>")
        return True, f"{program} starts, and is version {browser.version}"
    except LaunchError as error:
        return False, f"{program} does not start: {error}. {ADVICE}"
    finally:
        await launcher.close()
