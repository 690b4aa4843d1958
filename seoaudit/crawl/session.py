"""One process's work on one run: the state that the spider, the middlewares and the pipelines share."""

import asyncio
import logging
import time
from collections.abc import Callable
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, Self

from scrapy.crawler import Crawler

from seoaudit.browser.find import ADVICE, find_browser, why_none
from seoaudit.config import read_text
from seoaudit.crawl import opening
from seoaudit.crawl.crew import Crew, check_sharing
from seoaudit.crawl.delta import why_in_full
from seoaudit.crawl.hosts import Hosts
from seoaudit.crawl.jobdir import JobDir
from seoaudit.crawl.seeding import create_run
from seoaudit.credentials import Credentials, storable
from seoaudit.errors import AuditError, UsageError
from seoaudit.export.webhook import address_of
from seoaudit.item import PageItem
from seoaudit.model import Result
from seoaudit.rules.registry import load_rules
from seoaudit.rules.runner import Runner
from seoaudit.scope import Scope
from seoaudit.store.database import PATIENCE, Database
from seoaudit.store.projects import saved_project
from seoaudit.store.runs import ADMINISTRATOR, Ending, Run
from seoaudit.store.worker import Delivery, Tally, Worker

logger = logging.getLogger("seoaudit")
# Sent with `run` and `summary` once the verdicts are stored, before the spider closes. Never sent on a pause.
run_finished = object()


class Session:
    def __init__(self, crawler: Crawler, given: dict[str, Any]) -> None:
        self.crawler = crawler
        self.began = time.monotonic()
        settings = crawler.settings
        job_id, run_id, token = given.pop("_job", None), given.pop("run", None), given.pop("join", None)
        self.joined = token is not None  # as one more worker of a run that is under way
        owner = given.pop("owner", ADMINISTRATOR)  # that of a schedule
        rules = load_rules(opening.setting(settings, "SEOAUDIT_RULE_MODULES"))
        self.jobdir = JobDir(settings["JOBDIR"]) if settings["JOBDIR"] and not self.joined else None

        @cache
        def database() -> Database:
            address = opening.setting(settings, "SEOAUDIT_DATABASE_URL")
            patience = float(opening.setting(settings, "SEOAUDIT_DATABASE_PATIENCE") or PATIENCE)
            return Database(address, create=run_id is None and not self.joined, patience=patience)

        run = opening.joinable(database(), token) if self.joined else None
        run = run or (Run.find(database(), run_id) if run_id is not None else None)
        run = run or (self.jobdir.run(database()) if self.jobdir and self.jobdir.file.exists() else None)
        self.resumed = run is not None
        defaults = {} if self.joined else opening.twin_defaults(settings, resumed=self.resumed)
        if run:
            options, config = opening.resumed_options(run, given, defaults), run.config
        else:
            options, config = opening.new_options(given, defaults, database, owner)
        browser = opening.setting(settings, "SEOAUDIT_BROWSER_PATH")
        crawls = self.joined or not options.scrapyd
        if not self.joined:
            check_sharing(options, settings)
        if options.render == "rendered" and crawls and not find_browser(browser):
            raise AuditError(f"render=rendered needs a browser, and {why_none(browser)}. {ADVICE}")
        self.shares_html = bool(settings.getdict("ITEM_PIPELINES")) or config.has_queries
        self.credentials = Credentials.load(options)
        self.robots_file = read_text(Path(options.robots_file)).encode() if options.robots_file else None
        if options.build and not Path(options.build).is_dir():
            raise UsageError(f"{options.build} is no folder")
        self.runner = Runner(rules, config, options)
        self.runner.check_config(pipelines=bool(settings.getdict("ITEM_PIPELINES")))
        address_of(options.webhook or "")  # an unset variable is refused now, and not at the end
        public_only = not run and bool(options.saved and saved_project(database(), options.saved, owner).public_only)
        self.run = run or create_run(database(), options, config, owner, public_only=public_only)
        self.options = options.model_copy(update={"out": self.run.options.out})
        self.site = self.run.site
        if self.site.private is None and self.resumed:
            self.site.private = opening.starts_private(options)
        self.scope = Scope(self.options, self.site)
        self.worker = Worker(self.run.database, self.run.id, self.scope, crawls=crawls)
        self.crew = Crew(self.options, self.run.row.token)
        if self.joined:
            self.worker.write(partial(self.worker.join, job_id=job_id))
        else:
            self._take_over(job_id)

        self.hosts = Hosts(self.options)
        self.delivery = Delivery()
        self.items: dict[int, PageItem] = {}  # on their way from the spider to the storage pipeline
        self.before_finish: list[Callable[[], None]] = [self.worker.frontier.forget]  # each frees memory
        self.before_summary: list[Callable[[], None]] = []
        self.stirred = asyncio.Event()
        self.ending: Ending | None = None
        self.phase: str | None = None
        self.tally = Tally.of(self.run.row)
        self.delta_of: Run | None = None  # the baseline, where unchanged pages are carried forward from it
        self.before: dict[str, bytes] = {}  # the baseline's facts of the leased pages
        self._closing: asyncio.Future[None] | None = None

    @classmethod
    def of(cls, crawler: Crawler) -> Self:
        return crawler.spider.session  # type: ignore[union-attr, no-any-return]

    @cached_property
    def renders_all(self) -> str | None:
        """The option that has every page rendered. A verification renders as its run did, so that the two compare."""
        if self.options.render == "rendered":
            return "render=rendered"
        validates = self.options.mode == "validate" and self.options.render == "auto" and not self.site.verifies
        browser = opening.setting(self.crawler.settings, "SEOAUDIT_BROWSER_PATH")
        return "mode=validate" if validates and find_browser(browser) else None

    def _take_over(self, job_id: str | None) -> None:
        run, verb = self.run, "Resuming" if self.run.row.began else "Starting"
        if self.jobdir:
            self.jobdir.name(run)
        self.worker.write(partial(self.worker.begin, job_id=job_id, site=self.site))
        if any(getattr(self.options, name) != getattr(run.options, name) for name in opening.REACH):
            self.worker.reopen()
        if self.resumed:
            run.update(options=storable(self.options))
        run.refresh()
        logger.info("%s run %d of %s", verb, run.id, run.row.project)

    def choose_mode(self) -> None:
        if self.options.mode == "delta":
            self.site.in_full = why_in_full(self.run, self.options, shares_html=self.shares_html)
            self.delta_of = None if self.site.in_full else self.run.baseline()
            self.save_site()
            if self.site.in_full and not self.joined:
                logger.info("Crawling in full, since %s", self.site.in_full)
        if self.options.discovery != "fresh" and not self.run.row.baseline_id and not self.joined:
            logger.info("Discovering afresh, since there is no baseline to know pages from")

    def apply_settings(self) -> None:
        settings, options = self.crawler.settings, self.options
        chosen = {name: getattr(options, option) or 0 for option, name in opening.TWINS.items()}
        settings.setdict(chosen | {"USER_AGENT": options.agent[0]}, "cmdline")
        settings.set("CONCURRENT_REQUESTS", max(64, 4 * options.concurrency), "addon")
        self.hosts.outside_limit = max(1, settings.getint("CONCURRENT_REQUESTS") // 2)

    def submit(self, result: Result) -> None:
        """Hand a result to the next commit."""
        self.delivery.results.append(result)
        self.hosts.done(result.visit)
        self.stirred.set()

    def save_site(self) -> None:
        self.delivery.site = self.site

    def save_host(self, origin: str, **facts: Any) -> None:
        self.delivery.hosts.append({"id": self.hosts[origin].id, "origin": origin} | facts)

    def stop(self, state: str, reason: str | None) -> None:
        """End the crawl before its time, for all workers. What is not committed stays queued."""
        if self.ending is None:
            self.ending = state, reason
            closing = self.crawler.engine.close_spider_async(reason=state, mode="fast", error=state == "failed")
            self._closing = asyncio.ensure_future(closing)


class Component:
    """The base of the middlewares, pipelines and extensions."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.session = Session.of(crawler)
        self.options = self.session.options

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)
