"""Keeps the store up to date while the crawl runs: commits results, leases more, and runs the finish."""

import asyncio
import concurrent.futures
import logging
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

from sqlalchemy import Connection

from seoaudit.analysis.finish import finish_steps
from seoaudit.analysis.settle import requeue
from seoaudit.analysis.summary import summarise
from seoaudit.crawl.delta import carried_facts
from seoaudit.crawl.hosts import Host
from seoaudit.crawl.session import Session, run_finished
from seoaudit.errors import AuditError
from seoaudit.model import Role, Visit
from seoaudit.store.schema import Lane
from seoaudit.store.worker import Delivery, Receipt

T = TypeVar("T")
TICK = 0.25  # seconds between commits, at most, while results come
_HEARTBEAT = 2
_MAX_BATCH = 256
_MAX_HELD = 5000
_MAX_PENDING_LINKS = 30_000
_SITEMAPS_AT_ONCE = 3
logger = logging.getLogger("seoaudit")


class Ledger:
    def __init__(self, session: Session, on_lease: Callable[[list[Visit]], None]) -> None:
        self.session = session
        self.hosts = session.hosts
        self.on_lease = on_lease
        self.summary: dict[str, Any] | None = None  # set when the run is finished
        self.closing = False
        self.failed = False
        self._thread = concurrent.futures.ThreadPoolExecutor(1)
        self._batch = 2 * session.options.concurrency
        self._last = self._may_scan_at = 0.0

    async def keep(self) -> None:
        jobs = None if self.session.worker.crawls else asyncio.ensure_future(self.session.crew.run_jobs())
        try:
            while not self.closing and self.summary is None:
                receipt = await self.exchange(lease=True)
                if receipt.halt and receipt.halt[0] == "finished":
                    break  # the engine closes once a team's own requests are done
                if receipt.halt:
                    self.session.stop(*receipt.halt)
                if receipt.drained and self.session.worker.leads and not self.session.ending:
                    await self._finish()
                    continue
                if jobs and jobs.done() and (trouble := jobs.result()) and receipt.alone:
                    self.session.stop("failed", trouble)
                await self._until_due()
        except Exception as error:
            self.failed = True
            if not isinstance(error, AuditError):
                logger.exception("The run cannot go on")
            self.session.stop("failed", str(error) if isinstance(error, AuditError) else repr(error))
            self.session.ending = "failed", str(error)
        if jobs:
            jobs.cancel()

    async def exchange(self, *, lease: bool) -> Receipt:
        session = self.session
        delivery, session.delivery = session.delivery, Delivery()
        delivery.errors = session.runner.take_errors()
        delivery.held = set(self.hosts.held)
        delivery.claims = self.hosts.claims() if session.options.shared else {}
        began = time.monotonic()
        if lease and not session.ending:
            # A second's worth of work: enough to keep the downloader busy, yet close to the frontier's order.
            rate = len(delivery.results) / max(began - self._last, 0.01)
            self._batch = max(2 * session.options.concurrency, min(int(rate), 2 * self._batch, _MAX_BATCH))
            self._ask(delivery, may_scan=began >= self._may_scan_at)
        committing = threading.Event()

        def write(connection: Connection) -> Receipt:
            receipt = session.worker.exchange(connection, delivery)
            committing.set()  # the commit needs no GIL, so the crawl can go on beside it
            return receipt

        receipt: Receipt = await self.call(session.worker.write, write, wait_for=committing)
        self._last = time.monotonic()
        if delivery.busy_hosts and began >= self._may_scan_at:
            self._may_scan_at = self._last + 1 + 10 * (self._last - began)
        session.tally = receipt.tally
        for origin, places in receipt.places.items():
            self.hosts.allot(origin, places)
        for origin, until in receipt.pauses.items():
            self.hosts[origin].not_before = max(self.hosts[origin].not_before, until)
        if session.delta_of and receipt.leases:
            session.before = await self.call(carried_facts, session.delta_of, session.site, receipt.leases)
        self.on_lease(receipt.leases)
        return receipt

    def _ask(self, delivery: Delivery, *, may_scan: bool) -> None:
        """Looking past a host that has its fill means scanning the frontier, so it is done seldom."""
        one_host = len(self.session.site.hosts) == 1 and self.session.options.scope != "subdomains"
        for internal, lanes in ((True, (Lane.PAGES, Lane.CHECKS)), (False, (Lane.OUTSIDE,))):
            hosts: list[Host] = list(self.hosts.waiting[internal])
            busy = [host for host in hosts if len(host.waiting) >= self._batch // 2]
            total = sum(len(host.waiting) for host in hosts)
            stocked = total >= _MAX_HELD or total - sum(len(host.waiting) for host in busy) >= 2 * _MAX_BATCH
            if not stocked and (not busy or (may_scan and not (internal and one_host))):
                delivery.wanted |= dict.fromkeys(lanes, self._batch if internal else _MAX_BATCH)
                delivery.busy_hosts += [host.id for host in busy]
        sitemaps = sum(visit.role in (Role.SITEMAP, Role.GUESSED_SITEMAP) for visit in self.hosts.held.values())
        if sitemaps < _SITEMAPS_AT_ONCE:
            delivery.wanted |= dict.fromkeys((Lane.FIRST, Lane.SITEMAPS), _SITEMAPS_AT_ONCE - sitemaps)

    async def _until_due(self) -> None:
        stirred = self.session.stirred
        while not self.closing and not self._due():
            stirred.clear()
            timer = asyncio.get_running_loop().call_later(TICK, stirred.set)
            await stirred.wait()
            timer.cancel()

    def _due(self) -> bool:
        results, waited = self.session.delivery.results, time.monotonic() - self._last
        if not results:
            return waited >= (1 if self.hosts.held and not self.session.options.shared else TICK)
        concurrency = self.session.options.concurrency
        running_low = sum(len(host.waiting) for host in self.hosts.waiting[True]) < concurrency
        starved = running_low and (len(results) >= concurrency or not self.hosts.inside_in_flight)
        return (
            (starved and (results[-1].visit.internal or not self.hosts.held))
            or waited >= TICK
            or sum(len(result.links) for result in results) >= _MAX_PENDING_LINKS
        )

    async def _finish(self) -> None:
        session, pages, began = self.session, self.session.tally.pages, time.monotonic()
        session.phase = "shorter paths and cookies"
        await self.call(session.run.refresh)
        if await self.call(requeue, session.run, session.worker):
            session.phase = None
            return
        if session.options.start and not session.site.home and not 0 < session.options.max_pages <= pages:
            raise AuditError(f"the start {session.options.start} redirects without end, or to a URL that is left out")
        if not pages and not session.options.has_list and not session.options.start:
            raise AuditError(f"no page could be requested from {', '.join(session.options.sitemap)}")
        for free in session.before_finish:
            free()
        await self.call(self._take_steps)
        if self.closing:
            return
        summary = await self.call(summarise, session.run, session.runner, "finished")
        session.crawler.stats.set_value("seoaudit/finish_seconds", round(time.monotonic() - began, 2))
        session.phase = "exports"
        signal = session.crawler.signals.send_catch_log_async(
            run_finished, run=session.run, summary=summary, dont_log=AuditError
        )
        for _, outcome in await self._beating(asyncio.ensure_future(signal)):
            if isinstance(outcome, AuditError):
                raise outcome
        self.summary = summary

    def _take_steps(self) -> None:
        for phase, step in finish_steps(self.session.run, self.session.runner):
            if self.closing:
                return
            self.session.phase = phase
            step()

    async def call(self, work: Callable[..., T], *arguments: Any, wait_for: threading.Event | None = None) -> T:
        """Do database work on its own thread, so that a lock or a lost server does not stop the event loop."""
        future, enough = self._thread.submit(work, *arguments), wait_for or threading.Event()
        future.add_done_callback(lambda _: enough.set())
        # Short work is waited for: beside a busy loop it would get the GIL back only every few milliseconds.
        enough.wait(0.2)
        return await self._beating(asyncio.wrap_future(future))

    async def _beating(self, future: asyncio.Future[T]) -> T:
        while not (await asyncio.wait([future], timeout=_HEARTBEAT))[0]:
            write, beat = self.session.run.database.write, self.session.worker.beat
            if self.session.phase and (halt := await asyncio.to_thread(write, beat)):
                self.session.stop(*halt)
        return future.result()
