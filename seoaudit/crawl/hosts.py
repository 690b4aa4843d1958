"""Leased requests, waiting by host. Nothing waits inside the downloader, so a slow host holds up no other."""

import asyncio
import time
from collections import deque
from dataclasses import dataclass, field

from scrapy import Request

from seoaudit import urls
from seoaudit.extract.robots import Group, Robots
from seoaudit.model import Page, Visit
from seoaudit.options import Options
from seoaudit.shares import Claim, Pace
from seoaudit.text import digest

LONGEST_WAIT = 300  # seconds of Retry-After or Crawl-delay
_REMEMBERED = 2000
_FIRST_SPACING, _WIDEST_SPACING = 0.125, 8.0


@dataclass(eq=False)
class Host:
    """One origin."""

    origin: str
    id: int
    places: int  # this worker's share of the concurrency
    internal: bool = False
    waiting: deque[Request] = field(default_factory=deque)
    in_flight: int = 0
    last_sent: float = 0
    not_before: float = 0
    delay: float = 0
    spacing: float = 0  # the delay that the server's refusals have called for
    slowed_at: float = 0
    loading: asyncio.Future[None] | None = None
    robots: Robots | None = None
    group: Group | None = None  # the rules that the crawl obeys
    obstacle: Page | None = None  # what each URL gets while robots.txt cannot be had, or the host has given out
    obstacle_until: float = 0
    silences: int = 0
    refusals: int = 0
    unverified: bool = False
    witnesses: deque[str] = field(default_factory=lambda: deque(maxlen=2))

    @property
    def ready_at(self) -> float:
        """A request that meets an obstacle is not sent, so it need not wait."""
        return 0 if self.obstacle else max(self.not_before, self.last_sent + max(self.delay, self.spacing))

    def claim(self, now: float) -> Claim | None:
        """What to tell the other workers. An idle host is given up, once the distance to its last request is kept."""
        gap, busy = max(self.delay, self.spacing), self.waiting or self.in_flight
        self.places = self.places if busy else 0
        using = max(self.places, self.in_flight, now < self.last_sent + gap)
        pace = Pace.SPACED if gap else Pace.FREE if self.robots else Pace.UNKNOWN
        return Claim(int(pace), int(using)) if busy or using else None

    def slow_down(self, wait: float, sent: float) -> None:
        now = time.time()
        self.not_before = max(self.not_before, now + wait)
        if sent >= self.slowed_at:  # requests that were under way together count once
            self.spacing = min(max(2 * self.spacing, _FIRST_SPACING), _WIDEST_SPACING)
            self.slowed_at = now

    def recover(self) -> None:
        self.silences = self.refusals = 0
        self.spacing = 0.85 * self.spacing if self.spacing > 0.02 else 0


class Hosts:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.outside_limit = 1
        self.held: dict[int, Visit] = {}  # leased, and without a result
        self.sent: dict[int, Host] = {}  # by visit, while the engine has the request
        self.inside_in_flight = 0
        self._all: dict[str, Host] = {}
        self.waiting: dict[bool, dict[Host, None]] = {True: {}, False: {}}  # internal and outside hosts with requests

    def __getitem__(self, origin: str) -> Host:
        if origin not in self._all:
            if len(self._all) % _REMEMBERED == _REMEMBERED - 1:
                self._forget_idle()
            places = 0 if self.options.shared else self.options.concurrency
            self._all[origin] = Host(origin, digest(origin), places, delay=self.options.delay)
        return self._all[origin]

    def of(self, url: str) -> Host:
        return self[urls.origin(url)]

    def claims(self) -> dict[str, Claim]:
        now = time.time()
        return {origin: claim for origin, host in self._all.items() if (claim := host.claim(now))}

    def allot(self, origin: str, places: int | None) -> None:
        """With None, its URLs go back to the frontier, where they keep their turn. A walk that has begun waits."""
        host = self[origin]
        host.places = places or 0
        if places is None:
            for request in [request for request in host.waiting if "walk" not in request.meta]:
                host.waiting.remove(request)
                del self.held[request.meta["visit"].id]
            if not host.waiting:
                self.waiting[host.internal].pop(host, None)

    def _forget_idle(self) -> None:
        past = time.time() - LONGEST_WAIT
        for host in list(self._all.values()):
            if not (host.waiting or host.in_flight) and 0 < max(host.last_sent, host.not_before) < past:
                del self._all[host.origin]

    def add(self, request: Request, visit: Visit, *, again: bool = False) -> None:
        self.release(visit)
        self.held[visit.id] = visit
        host = self.of(request.url)
        if not (host.waiting or host.in_flight):
            host.internal |= visit.internal
        (host.waiting.appendleft if again else host.waiting.append)(request)
        self.waiting[host.internal][host] = None

    def take(self) -> tuple[Request | None, float | None]:
        """A request that may go now, or else the seconds until one may."""
        now, soonest = time.time(), None
        outside_open = len(self.sent) - self.inside_in_flight < self.outside_limit
        for hosts in (self.waiting[True], self.waiting[False] if outside_open else {}):
            for host in hosts:
                # Until robots.txt is known, so is the pace.
                if host.in_flight >= (host.places if host.robots else min(host.places, 1)):
                    continue
                if (wait := host.ready_at - now) > 0:
                    soonest = min(wait, soonest or wait)
                    continue
                request = host.waiting.popleft()
                del hosts[host]
                if host.waiting:
                    hosts[host] = None
                host.in_flight += 1
                host.last_sent = request.meta["sent"] = now
                self.inside_in_flight += host.internal
                self.sent[request.meta["visit"].id] = host
                return request, None
        return None, soonest

    def release(self, visit: Visit) -> None:
        """The visit no longer takes up one of its host's places."""
        if host := self.sent.pop(visit.id, None):
            host.in_flight -= 1
            self.inside_in_flight -= host.internal

    def done(self, visit: Visit) -> None:
        self.release(visit)
        self.held.pop(visit.id, None)
