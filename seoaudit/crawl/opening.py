"""From a crawl's arguments to a stored run: a new one, or one to go on with."""

import os
import socket
from collections.abc import Callable, Iterator
from typing import Any

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from seoaudit import addresses, urls
from seoaudit.analysis.gate import exit_code
from seoaudit.config import Config
from seoaudit.crawl.addon import is_set
from seoaudit.credentials import WITHHELD
from seoaudit.errors import AlreadyFinished, UsageError
from seoaudit.lists import read_urls
from seoaudit.logo import logo_url
from seoaudit.options import ADJUSTABLE, SEEDS, Options
from seoaudit.redirect_map import read_map
from seoaudit.store.baseline import top_pages
from seoaudit.store.database import Database
from seoaudit.store.projects import find_project, saved_project
from seoaudit.store.runs import Run

# Scrapy settings that mean the same as an option. They are the option's default, and then follow it.
TWINS = {
    "concurrency": "CONCURRENT_REQUESTS_PER_DOMAIN",
    "delay": "DOWNLOAD_DELAY",
    "timeout": "DOWNLOAD_TIMEOUT",
    "user_agent": "USER_AGENT",
    "max_depth": "DEPTH_LIMIT",
    "robots": "ROBOTSTXT_OBEY",
}
REACH = ("max_pages", "max_depth", "max_query_variants", "exclude")


def setting(settings: BaseSettings, name: str) -> Any:
    """From `-s`, else the environment, else the project."""
    given = settings.get(name) if _is_typed(settings, name) else None
    return given or os.environ.get(name) or settings.get(name)


def _is_typed(settings: BaseSettings, name: str) -> bool:
    return settings.getpriority(name) == SETTINGS_PRIORITIES["cmdline"]


def twin_defaults(settings: BaseSettings, *, resumed: bool) -> dict[str, Any]:
    """The project's settings had their say when the run began, so on a resume only `-s` counts."""
    counts = _is_typed if resumed else is_set
    chosen = {option: settings[name] for option, name in TWINS.items() if counts(settings, name)}
    if str(chosen.get("max_depth")) == "0":  # to Scrapy, no limit
        chosen["max_depth"] = None
    return chosen


def new_options(
    given: dict[str, Any], defaults: dict[str, Any], database: Callable[[], Database], owner: str
) -> tuple[Options, Config]:
    config = Config.read(given.get("config"))
    given, saved = config.options | given, {}
    if given.get("saved"):
        project = saved_project(database(), given["saved"], owner)
        saved = project.options
        config = config if "config" in given else Config.model_validate(project.config or {})
    if str(given.get("mode")).lower() == "validate" and not given.keys() & SEEDS:
        saved, given = _key_urls(database(), owner, saved, given)
    options = Options.parse(defaults | saved | given)
    if options.gated and not options.audit:
        raise UsageError("fail_on and min_score need the rules, so they do not go with audit=off")
    if options.accepted:
        config.accepted = [*config.accepted, *Config.read(options.accepted).accepted]
    if options.report_logo:
        logo_url(options.report_logo)  # a bad one is refused now, and not after the crawl
    return options, config


def _key_urls(
    database: Database, owner: str, saved: dict[str, Any], given: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """A validation that names no URL takes the project's key URLs, else its top pages."""
    if not (name := (saved | given).get("project_name")):
        raise UsageError("mode=validate needs URLs, or the project_name whose key pages it is to check")
    project = find_project(database, name, owner)
    if not (listed := (project and project.key_urls) or top_pages(database, name, owner)):
        raise UsageError(f"the project {name} has neither key URLs nor a finished crawl to take its top pages from")
    about_a_crawl = (*SEEDS, "scope", "discovery", "include", "max_pages", "baseline")
    return {option: value for option, value in saved.items() if option not in about_a_crawl}, given | {"listed": listed}


def joinable(database: Database, token: str) -> Run:
    if not (run := Run.with_token(database, token)):
        raise UsageError(f"the run to join is not in {database.name}: all workers need one SEOAUDIT_DATABASE_URL")
    if not run.options.shared:
        raise UsageError(f"run {run.id} was started without workers or scrapyd, so none can join it")
    return run


def resumed_options(run: Run, given: dict[str, Any], defaults: dict[str, Any]) -> Options:
    """The run's own options, with the changes that a resume may make."""
    given = (
        {name: value for name, value in defaults.items() if name in ADJUSTABLE}
        | Config.read(given.get("config")).options
        | given
    )
    options = Options.parse({**run.row.options, **given})
    if options.auth == WITHHELD and (login := urls.login_in(given.get("start", ""))):
        options = options.model_copy(update={"auth": login})
    changed = [name for name in Options.model_fields if getattr(options, name) != getattr(run.options, name)]
    if fixed := [name for name in changed if name not in ADJUSTABLE]:
        raise UsageError(
            f"run {run.id} has {fixed[0]}={getattr(run.options, fixed[0])}, and a resume may change only "
            f"{', '.join(ADJUSTABLE)}. For a new run, use a new JOBDIR"
        )
    if run.row.state == "finished" and not set(changed) & set(REACH):
        limits = " or ".join(run.row.summary["limits"])
        more = f" To crawl further, raise {limits}." if limits else ""
        raise AlreadyFinished(
            f"Run {run.id} is already finished; its files are in {options.out}.{more}",
            exit_code(run.row.summary, gated=options.gated),
        )
    return options


def given_urls(options: Options, *, lists_only: bool = False) -> Iterator[str]:
    yield from filter(None, [] if lists_only else [options.start])
    yield from read_urls(options.urls) if options.urls else ()
    yield from options.listed
    for pair in read_map(options.redirect_map, options.start) if options.redirect_map else ():
        yield from pair
    yield from () if lists_only else options.sitemap


def pinned(options: Options) -> dict[str, list[str]]:
    pins = {host: [address] for host, address in options.pins.items()}
    if options.site_url:  # no address, so that not even a page's WebSocket gets to the live site
        host = urls.hostname(options.site_url).removeprefix("www.")
        pins |= {host: [], f"www.{host}": []}
    return pins


def starts_private(options: Options) -> bool | None:
    """Whether the start, or else every entry of the list, is on a private address. None if no name resolves."""
    if options.build:  # the site's name is not looked up, and may not exist yet
        host = urls.hostname(str(options.site_url))
        return host == "localhost" or (addresses.is_literal(host) and addresses.reach(host) != "public")
    pins, seen, private = pinned(options), set(), None
    for host in map(urls.hostname, [options.start] if options.start else given_urls(options)):
        if host not in seen:
            seen.add(host)
            try:
                found = pins.get(host) or addresses.look_up(host)
            except socket.gaierror:
                continue
            if any(addresses.reach(address) == "public" for address in found):
                return False
            private = True
    return private
