"""Asks again where one answer proves nothing, and slows a whole host down when it says that it has had enough."""

import time
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError
from scrapy.http import Response

from seoaudit.crawl.hosts import LONGEST_WAIT, Host
from seoaudit.crawl.requests import Postponed, Unanswered, failure, headers_of
from seoaudit.crawl.session import Component
from seoaudit.extract.page import is_challenge
from seoaudit.model import Outcome, Page, Reason, Role, Visit

FIRST_WAIT = 0.5  # seconds, doubled at each further try
PATIENCE = {429: 6, 503: 4}  # tries that the site's own refusals get
SILENCES = 15  # timeouts in a row, after which an outside host is left alone
REFUSALS = 3  # URLs in a row that got 429 at every try, likewise
_PASSING = (Reason.TIMEOUT, Reason.CONNECTION, Reason.DNS_FAILURE, Reason.PROTOCOL)


class BackoffMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.retries = crawler.settings.getint("RETRY_TIMES") if crawler.settings.getbool("RETRY_ENABLED") else 0

    def process_response(self, request: Request, response: Response) -> Request | Response:
        if not (visit := _retried(request)):
            return response
        host, status, tries = self.session.hosts.of(request.url), response.status, request.meta.get("tries", 0)
        if status in PATIENCE and not is_challenge(status, headers_of(response), response.body):
            wait = _retry_after(response)
            if wait and wait > LONGEST_WAIT:
                self._give_way(
                    host, visit.internal, f"{host.origin} answers {status} and asks for a wait of {wait:,.0f} s"
                )
                return response
            # robots.txt comes first of all, and a start that is down should say so soon.
            patient = visit.internal and visit.id and self.crawler.settings.getbool("RETRY_ENABLED")
            if tries >= (PATIENCE[status] if patient else self.retries):
                host.refusals += status == 429
                if host.refusals >= REFUSALS and not visit.internal:
                    self._give_way(host, False, f"{host.origin} keeps answering 429")
                return response
            wait = wait or FIRST_WAIT * 2**tries
            host.slow_down(wait, 0 if tries else request.meta.get("sent", 0))
            self.session.save_host(host.origin, not_before=host.not_before)
            return self._again(request, 0 if visit.id else wait)
        host.recover()
        if request.method == "HEAD" and status >= 400:  # many servers get HEAD wrong
            return self._again(request, 0, counted=False)
        passing = status == 408 or 500 <= status < 600 or request.meta.get("problem", (None,))[0] is Reason.SHORT_BODY
        if passing and tries < self.retries and not is_challenge(status, headers_of(response), response.body):
            return self._again(request, FIRST_WAIT * 2**tries)
        return response

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if not (visit := _retried(request)) or isinstance(exception, Postponed | DownloadCancelledError):
            return None
        host, tries = self.session.hosts.of(request.url), request.meta.get("tries", 0)
        page = failure(request.url, exception, self.options.timeout)
        if host.obstacle and isinstance(exception, Unanswered):
            return None
        if page.reason is Reason.TLS and "certificate" in str(page.note) and not request.meta.get("download_handler"):
            self.session.save_host(host.origin, tls_error=page.note)
            host.unverified = self.options.insecure
            return self._again(request, 0, counted=False) if host.unverified else None
        if page.reason is Reason.TIMEOUT and not visit.internal:
            host.silences += 1
            if host.silences >= SILENCES:
                self._give_way(host, False, f"{host.origin} did not answer {SILENCES} requests in a row")
                return None
        if page.reason in _PASSING and (tries < self.retries or request.method == "HEAD"):
            return self._again(request, 0 if page.reason is Reason.TIMEOUT else FIRST_WAIT * 2**tries)
        return None

    def _again(self, request: Request, wait: float, *, counted: bool = True) -> Request:
        self.crawler.stats.inc_value("retry/count", int(counted))
        again = request.replace(method="GET")
        again.meta.update(tries=request.meta.get("tries", 0) + counted, delay=wait)
        return again

    def _give_way(self, host: Host, internal: bool, note: str) -> None:
        if internal:
            self.session.stop("paused", note)
            raise Postponed
        host.obstacle = Page(host.origin, Outcome.SKIPPED, Reason.HOST_UNAVAILABLE, note)
        host.obstacle_until = float("inf")


def _retried(request: Request) -> Visit | None:
    """What a page's scripts ask for is sent once, as a browser would: it may be a POST."""
    visit: Visit | None = request.meta.get("visit")
    return visit if visit and visit.role != Role.BROWSER else None


def _retry_after(response: Response) -> float | None:
    text = (response.headers.get("Retry-After") or b"").decode("latin-1").strip()
    if text.replace(".", "", 1).isdecimal():
        return float(text)
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(text):
            return max(0.0, mktime_tz(date) - time.time())
    return None
