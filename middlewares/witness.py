"""Tells a broken page from a lost login or a site that went down, by asking for a page that worked before."""

import asyncio
import re
import time

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError
from scrapy.http import Response

from seoaudit import traps, urls
from seoaudit.crawl.hosts import Host
from seoaudit.crawl.requests import Postponed, failure, request_for
from seoaudit.crawl.session import Component
from seoaudit.model import Reason, Visit, Want

_PASSWORD_FIELD = re.compile(rb"""<input\b[^>]*\btype\s*=\s*["']?password""", re.I)
_LOG_OUT = re.compile(rb"""(?:href|action)=["']?[^"'\s>]{0,200}(?:log|sign)[-_]?o(?:ut|ff)\b""", re.I)
_FOLDERS = 1000
_DOWN = (429, 502, 503, 504)
_SILENT = (Reason.TIMEOUT, Reason.CONNECTION, Reason.DNS_FAILURE, Reason.UNKNOWN_HOST, Reason.ROBOTS_UNREACHABLE)


class WitnessMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._asking: dict[str, asyncio.Lock] = {}
        self._vouched: dict[tuple[str, bool], float] = {}  # when a login's witness, or a host, was last found well
        # The home page and the latest pages may all be public, so the login has witnesses of its own.
        self._by_folder: dict[str, str] = {}
        self._offers_log_out: str | None = None
        self._unseen: set[str] = set()  # those from the store, which may always have had a login form
        if self.session.credentials:
            self._recall()

    def _recall(self) -> None:
        """Witnesses from before a resume, or from other workers."""
        stored = self.session.worker.good_pages(_FOLDERS)
        allowed = [url for url in stored if not self.session.scope.veto(Visit(url, internal=True))]
        recalled = {_folder(url): url for url in allowed if _folder(url) not in self._by_folder}
        self._by_folder |= recalled
        self._unseen.update(recalled.values())
        for url in reversed(allowed) if self.options.shared else ():
            if not (witnesses := self.session.hosts.of(url).witnesses):
                witnesses.append(url)
                self._unseen.add(url)

    async def process_response(self, request: Request, response: Response) -> Response:
        if not self._is_watched(request):
            return response
        host = self.session.hosts.of(request.url)
        if self._logged_out(request, response):
            await self._question(host, login=True, folder=_folder(request.url))
        elif response.status in _DOWN:
            await self._question(host, login=False)
        elif response.status in (200, 304) and request.meta["visit"].page and "walk" not in request.meta:
            host.witnesses.append(request.url)
            if request.meta.get("logged_in"):
                self._remember(request.url, response)
        return response

    def _remember(self, url: str, response: Response) -> None:
        if len(self._by_folder) >= _FOLDERS:
            del self._by_folder[next(iter(self._by_folder))]
        self._by_folder[_folder(url)] = url
        if not self._offers_log_out and _LOG_OUT.search(response.body):
            self._offers_log_out = url

    async def process_exception(self, request: Request, exception: Exception) -> None:
        if not self._is_watched(request) or failure(request.url, exception, 0).reason not in _SILENT:
            return
        host, home = self.session.hosts.of(request.url), self.session.site.home
        if host.obstacle and home and urls.origin(home) == host.origin:
            # robots.txt could be had when the run began. Going on without it would write off the whole queue.
            self.session.stop("paused", f"{host.origin}: {host.obstacle.note}. Resume when it is back")
        await self._question(host, login=False)

    def _is_watched(self, request: Request) -> bool:
        visit = request.meta.get("visit")
        return bool(visit and visit.id and visit.internal)

    def _logged_out(self, request: Request, response: Response) -> bool:
        if not request.meta.get("logged_in"):
            return False
        redirect = response.meta.get("redirect")
        to_login = (
            redirect
            and redirect.url
            and (traps.is_login(redirect.url) or not self.session.scope.internal(redirect.url))
        )
        form = request.url not in self._unseen and _has_password_field(response)
        return bool(to_login or response.status in (401, 403) or form)

    async def _question(self, host: Host, *, login: bool, folder: str = "") -> None:
        if self.options.shared and (not host.witnesses or (login and folder not in self._by_folder)):
            self._recall()
        site, seen = self.session.site, time.monotonic()
        home = (
            [site.home]
            if site.home and urls.origin(site.home) == host.origin and not (login and site.home_has_login)
            else []
        )
        own = [self._by_folder.get(folder), self._offers_log_out] if login else []
        witnesses = list(dict.fromkeys(filter(None, [*own, *home, *host.witnesses])))
        async with self._asking.setdefault(host.origin, asyncio.Lock()):
            witnesses = [url for url in witnesses if self._vouched.get((url, login), 0) < seen]
            if witnesses and not self.session.ending and (login or self._vouched.get((host.origin, login), 0) < seen):
                asked = time.monotonic()
                if trouble := await (self._lost_login(host, witnesses) if login else self._outage(host, witnesses)):
                    self.session.stop("paused", trouble)
                self._vouched = {key: when for key, when in self._vouched.items() if when >= seen}
                self._vouched |= {(name, login): asked for name in (witnesses if login else [host.origin])}
        if self.session.ending:
            raise Postponed
        if not login:
            host.spacing = 0  # the fault is the page's own, so the host need not be spared

    async def _lost_login(self, host: Host, witnesses: list[str]) -> str | None:
        for url in witnesses:
            response = await self._look(host, url)
            if response and response.request and self._logged_out(response.request, response):
                return f"the login was lost: {url} now asks for one. Resume with fresh credentials"
            if (
                url == self._offers_log_out
                and response
                and response.status == 200
                and not _LOG_OUT.search(response.body)
            ):
                return f"the login was lost: {url} no longer offers to log out. Resume with fresh credentials"
        return None

    async def _outage(self, host: Host, witnesses: list[str]) -> str | None:
        response = None
        for url in witnesses[:2]:
            if (response := await self._look(host, url)) and response.status not in _DOWN:
                return None
        how = f"answers {response.status} even for pages that worked" if response else "has stopped answering"
        return f"{host.origin} {how}. Resume when it is back{', with a delay' if response else ''}"

    async def _look(self, host: Host, url: str) -> Response | None:
        wait = max(0, host.ready_at - time.time())
        host.last_sent = time.time() + wait
        try:
            return await self.crawler.engine.download_async(
                request_for(Visit(url, Want.BODY, True), meta={"delay": wait, "dont_cache": True})
            )
        except DownloadCancelledError:
            raise Postponed from None
        except Exception:
            return None


def _has_password_field(response: Response) -> bool:
    if response.status == 304 and (before := response.meta.get("before")):
        return any(form.has_password for form in before.raw.forms)
    return bool(_PASSWORD_FIELD.search(response.body))


def _folder(url: str) -> str:
    """The first segment of the path, by which sites mostly divide what is public from what is not."""
    return urls.path(url).split("/")[1]
