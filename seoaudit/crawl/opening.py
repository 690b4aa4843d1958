"""From a crawl's arguments to a stored run: a new one, or one to go on with."""

import os
import re
import socket
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from sqlalchemy import Connection, update

from seoaudit import addresses, urls
from seoaudit.analysis.gate import exit_code
from seoaudit.build import file_for, root_of
from seoaudit.config import Config
from seoaudit.crawl.addon import is_set
from seoaudit.credentials import WITHHELD, Credentials, storable
from seoaudit.errors import AlreadyFinished, UsageError
from seoaudit.lists import read_urls
from seoaudit.logo import logo_url
from seoaudit.model import Role, Site, Visit, Want
from seoaudit.options import ADJUSTABLE, Options
from seoaudit.scope import Scope
from seoaudit.store.database import Database
from seoaudit.store.runs import Run
from seoaudit.store.schema import runs
from seoaudit.store.worker import Worker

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


def new_options(given: dict[str, Any], defaults: dict[str, Any]) -> tuple[Options, Config]:
    config = Config.read(given.get("config"))
    options = Options.parse(defaults | config.options | given)
    if options.gated and not options.audit:
        raise UsageError("fail_on and min_score need the rules, so they do not go with audit=off")
    if options.accepted:
        config.accepted = [*config.accepted, *Config.read(options.accepted).accepted]
    if options.report_logo:
        logo_url(options.report_logo)  # a bad one is refused now, and not after the crawl
    return options, config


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


def create_run(database: Database, options: Options, config: Config, credentials: Credentials) -> Run:
    site = Site(private=starts_private(options))
    scope = Scope(options, site)
    origins: dict[str, None] = {}
    for url in _given(options):  # a bad list is refused before anything is stored
        if not options.start or url == options.start:
            origins[urls.origin(url)] = None
            scope.adopt(url)
    if credentials and len(origins) > 1:
        raise UsageError("credentials go to one origin only, and the list has several: name that one with start")
    site.credential_origin = first = next(iter(origins))
    project = options.project_name or urls.authority(f"{first}/")[:190]

    def create(connection: Connection) -> int:
        run_id = Run.create(connection, project, {}, config, site)
        folder = re.sub(r"[^\w.-]+", "_", project).strip(".") or "site"
        out = options.out or str(Path("audits", folder, str(run_id)).absolute())
        connection.execute(update(runs).filter_by(id=run_id).values(options=storable(options) | {"out": out}))
        Worker(database, run_id, scope).seed(connection, _seeds(options, scope))
        return run_id

    return Run(database, database.write(create))


def _given(options: Options) -> Iterator[str]:
    yield from filter(None, [options.start])
    yield from read_urls(options.urls) if options.urls else ()
    yield from options.sitemap


def _seeds(options: Options, scope: Scope) -> Iterator[Visit]:
    if options.start:
        yield Visit(options.start, Want.BODY, True, True, 0, listed=True, spared=True, first=True)
    yield from map(scope.seed, read_urls(options.urls) if options.urls else ())
    yield from (scope.sitemap(url, given=True) for url in options.sitemap)
    if options.build and options.site_url and not options.sitemap and urls.path(options.site_url) != "/":
        # The usual places are at the top of the host, which this build is not.
        sitemap = f"{root_of(options.site_url)}sitemap.xml"
        if file_for(Path(options.build), options.site_url, sitemap):
            yield scope.sitemap(sitemap, role=Role.GUESSED_SITEMAP)


def pinned(options: Options) -> dict[str, list[str]]:
    pins = {host: [address] for host, _, address in (pin.partition(":") for pin in options.resolve)}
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
    for host in map(urls.hostname, [options.start] if options.start else _given(options)):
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
