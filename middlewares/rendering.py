"""Renders the pages that need it. The raw answer always comes first, and is what the browser is given."""

import asyncio
import logging
from base64 import b64decode
from typing import TYPE_CHECKING, Any

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from seoaudit.browser.find import ADVICE, find_browser, why_none
from seoaudit.crawl.answers import read_page
from seoaudit.crawl.opening import setting
from seoaudit.crawl.requests import Postponed, headers_of, request_for
from seoaudit.crawl.session import Component
from seoaudit.extract.rendered import read_rendering
from seoaudit.model import Page, Rendering, Role, Visit, Want

from .addresses import AddressMiddleware
from .wire import MAX_HTML

if TYPE_CHECKING:
    from seoaudit.browser.gate import Gate
    from seoaudit.browser.pool import Pool
    from seoaudit.browser.traffic import Answer

TABS = 4
logger = logging.getLogger("seoaudit")


class RenderingMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if self.options.render == "html":
            raise NotConfigured
        self._opening: asyncio.Future[Pool | None] | None = None
        self._gate: Gate | None = None
        self._missing: str | None = None  # why there is no browser
        crawler.signals.connect(self._close, signals.spider_closed)

    async def process_response(self, request: Request, response: Response) -> Response:
        visit = request.meta.get("visit")
        if not (visit and visit.id and visit.page and visit.role == Role.URL and response.status == 200):
            return response
        page, trees = read_page(response, self.session)
        if not trees or not page.raw or page.reason or page.redirect or not page.size:
            return response
        if not (why := self.session.renders_all or page.raw.script_sign):
            return response
        document = self._document(page, trees[0].source, response)
        work = asyncio.ensure_future(self._render(page.url, *document, bool(page.raw.needs_browser)))
        while not work.done() and self.crawler.engine.running:
            await asyncio.wait([work], timeout=0.2)
        # What stops the crawl may have stopped the browser too, so no result is trusted then.
        if self.session.ending or not self.crawler.engine.running:
            work.cancel()
            raise Postponed
        rendering, html = work.result()
        if html and len(html) > MAX_HTML:
            rendering.error, html = f"the DOM is over {MAX_HTML:,} characters", None
        rendering.why = page.raw.script_sign or why
        if tree := read_rendering(page, rendering, html, self.session.scope, keep=self.session.shares_html):
            trees.append(tree)
            self.crawler.stats.inc_value("seoaudit/rendered")
        return response

    def _document(self, page: Page, source: str, response: Response) -> tuple[bytes, dict[str, list[str]]]:
        """The body and headers that the browser is given."""
        headers = headers_of(response)
        if response.meta.get("logged_in"):
            headers["set-cookie"] = list(filter(self.session.credentials.may_share, headers.get("set-cookie", ())))
        if page.encoding_declared and page.encoding != "utf-8":  # its scripts and styles inherit the encoding
            parameters = (page.header("content-type") or "").partition(";")[2]
            return response.body, headers | {"content-type": [f"text/html;{parameters}"]}
        return source.encode(), headers | {"content-type": ["text/html; charset=utf-8"]}

    async def _render(self, *job: Any) -> tuple[Rendering, str | None]:
        self._opening = self._opening or asyncio.ensure_future(self._open())
        if pool := await asyncio.shield(self._opening):
            from seoaudit.browser.pool import LaunchError
            from seoaudit.browser.tab import Job

            try:
                return await pool.render(Job(*job))
            except LaunchError as error:
                self._do_without(f"the browser does not start ({error})")
        return Rendering(unavailable=True), None

    async def _open(self) -> "Pool | None":
        settings, session = self.crawler.settings, self.session
        configured = setting(settings, "SEOAUDIT_BROWSER_PATH")
        if not (program := find_browser(configured)):
            self._do_without(why_none(configured))
            return None
        from seoaudit.browser.gate import Gate
        from seoaudit.browser.pool import Launcher, Pool
        from seoaudit.browser.traffic import Policy

        addresses = self.crawler.get_downloader_middleware(AddressMiddleware)
        assert addresses is not None
        self._gate = Gate(addresses.usable)
        origin = session.site.credential_origin if session.credentials or self.options.build else None
        policy = Policy(self.options, lambda url: session.hosts.of(url).group, origin, self._fetch)
        tabs = int(setting(settings, "SEOAUDIT_BROWSER_TABS") or TABS)
        return Pool(
            Launcher(program, settings), policy, tabs, await self._gate.open(), session.credentials.seed(origin)
        )

    def _do_without(self, why: str) -> None:
        if not self.crawler.engine.running:
            return  # Ctrl-C ends a browser that is only just starting
        if self.options.render == "rendered":
            self.session.stop("failed", f"render=rendered needs a browser, and {why}. {ADVICE}")
        elif not self._missing:
            logger.warning("Some pages need a browser, and %s. %s", why, ADVICE)
        self._missing = why

    async def _fetch(self, url: str, asked: dict[str, Any]) -> "Answer | None":
        """The browser never holds the credentials: its requests to their origin are made here, one hop at a time."""
        body = b"".join(b64decode(entry.get("bytes", "")) for entry in asked.get("postDataEntries", ()))
        request = request_for(Visit(url, Want.BODY, True, role=Role.BROWSER))
        request = request.replace(method=asked["method"], headers=asked["headers"], body=body)
        try:
            response = await self.crawler.engine.download_async(request)
        except Exception:
            return None
        dropped = ("content-length", "content-encoding", "transfer-encoding", "set-cookie")
        headers = [
            (name, value) for name, values in headers_of(response).items() for value in values if name not in dropped
        ]
        return response.status, headers, response.body

    async def _close(self) -> None:
        if self._opening and (pool := await self._opening):
            await pool.launcher.close()
        if self._gate:
            self._gate.close()
