"""Feeds the engine from the frontier. Requests that a team's own code makes go through Scrapy's usual queues."""

import asyncio
import logging
import shutil
from pathlib import Path
from typing import Any

from scrapy import Request, Spider, signals
from scrapy.core.scheduler import Scheduler
from scrapy.exceptions import DontCloseSpider
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.defer import Deferred

from seoaudit.crawl.closing import close_run
from seoaudit.crawl.ledger import Ledger
from seoaudit.crawl.requests import OWN_META
from seoaudit.crawl.session import Session
from seoaudit.model import Outcome, Page, Reason, Result, Visit

logger = logging.getLogger("seoaudit")


class FrontierScheduler(Scheduler):
    supports_skip_dupefilter_once = True

    def open(self, spider: Spider) -> Deferred[None] | None:
        assert self.crawler is not None
        self.engine = self.crawler.engine
        self.session = Session.of(self.crawler)
        self.hosts = self.session.hosts
        self.ledger = Ledger(self.session, self._accept)
        self._timer: asyncio.TimerHandle | None = None
        self._keeping: asyncio.Task[None] | None = None
        self.crawler.signals.connect(self._start, signals.engine_started)
        self.crawler.signals.connect(self._idle, signals.spider_idle)
        self.crawler.signals.connect(self._answered, signals.response_received)
        try:
            return super().open(spider)
        except Exception as error:
            if not self.dqdir:
                raise
            logger.warning("Scrapy's queue in JOBDIR is damaged (%r); the run's own queue is in the database", error)
            shutil.rmtree(self.dqdir)
            Path(self.dqdir).mkdir()
            return super().open(spider)

    def _start(self) -> None:
        self._keeping = asyncio.ensure_future(self.ledger.keep())
        self._keeping.add_done_callback(self._wake)

    def _accept(self, visits: list[Visit]) -> None:
        for visit in visits:
            self.hosts.add(self.spider.request_for(visit), visit)  # type: ignore[attr-defined]
        self._wake()

    def _wake(self, *_: Any) -> None:
        """Scrapy has no public way to say that a request is ready, and by itself asks only every five seconds."""
        if self.engine._slot is not None:
            self.engine._slot.nextcall.schedule()

    def enqueue_request(self, request: Request) -> bool:
        if (visit := request.meta.get("visit")) and self._repeats(request, visit):
            self.hosts.add(request, visit, again=True)
            return True
        if visit:  # a team's request that copied a response's meta
            for name in OWN_META:
                request.meta.pop(name, None)
        return super().enqueue_request(request)

    def _answered(self, request: Request) -> None:
        if "visit" in request.meta:
            request.meta["answered"] = request.url, request.callback

    def _repeats(self, request: Request, visit: Visit) -> bool:
        """Whether it is another try at the visit: any request from a middleware, or a callback's very own again."""
        same = request.meta.pop("answered", None) in (None, (request.url, request.callback))
        return same and visit.id in self.hosts.sent and visit.id not in self.session.items

    def next_request(self) -> Request | None:
        if self.session.ending:
            return None
        request, wait = self.hosts.take()
        if wait is not None:
            if self._timer:
                self._timer.cancel()
            self._timer = asyncio.get_running_loop().call_later(wait + 0.001, self._wake)
        return request or (super().next_request() if len(self) else None)

    def _idle(self) -> None:
        """With the engine idle, a lease that is neither waiting nor answered was swallowed by someone's code."""
        waiting = {
            request.meta["visit"].id
            for hosts in self.hosts.waiting.values()
            for host in hosts
            for request in host.waiting
        }
        for visit in [
            visit for visit in self.hosts.held.values() if visit.id not in waiting and not self.session.ending
        ]:
            if item := self.session.items.get(visit.id):
                self.engine.scraper.itemproc.rescue(item)  # type: ignore[attr-defined]
            elif visit.first and (visit.page or not visit.hops):  # it stays queued, so that a resume tries it again
                self.session.stop("failed", f"{visit.url} could not be read: a middleware or callback dropped it")
            else:
                note = "a middleware or callback dropped the request"
                self.session.submit(Result(visit, Page(visit.url, Outcome.FAILED, Reason.ERROR, note)))
        if not (self._keeping and self._keeping.done()) or self.session.ending:
            raise DontCloseSpider

    def close(self, reason: str) -> Deferred[None] | None:
        super().close(reason)
        return deferred_from_coro(self._close(reason))

    async def _close(self, reason: str) -> None:
        self.ledger.closing = True
        self.session.stirred.set()
        if self._keeping:
            await self._keeping
        await close_run(self.ledger, reason)
