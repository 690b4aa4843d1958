"""Has pages read on a second core, once a crawl is large enough to gain from that."""

import os

import psutil
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from seoaudit.crawl.answers import is_unchanged, read_response, remember
from seoaudit.crawl.reader import Reader
from seoaudit.crawl.session import Component
from seoaudit.extract.page import is_html
from seoaudit.model import Want

_WORTH_A_PROCESS = 150_000  # bytes of HTML so far
_MAX_HOSTS = 100  # the site goes along with each page


class ParsingMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else psutil.cpu_count() or 1
        # Teams' code and the browser need the parsed tree, which cannot leave its process.
        spare_core = cores >= 2 * (1 if self.options.scrapyd else self.options.workers)
        if not spare_core or os.name != "posix" or self.session.shares_html or self.session.renders_all:
            raise NotConfigured
        self._reader: Reader | None = None
        self._bytes = 0
        self.session.before_finish.append(self._close)
        crawler.signals.connect(self._close, signals.spider_closed)

    async def process_response(self, request: Request, response: Response) -> Response:
        visit, site = request.meta.get("visit"), self.session.site
        if not (visit and visit.id and visit.page and visit.want == Want.BODY and response.status == 200):
            return response
        if is_unchanged(response):
            return response
        self._bytes += len(response.body)
        if self._reader is None and self._bytes > _WORTH_A_PROCESS and len(site.hosts) <= _MAX_HOSTS:
            self._reader = Reader(self.options)
        if self._reader and self._reader.has_room:
            page = read_response(response, self.session.scope)
            read = await self._reader.read(page, response.body, site) if is_html(page) and not page.reason else None
            if read and not (read.doc.script_sign and self.options.render == "auto"):
                remember(response, read)
        return response

    def _close(self) -> None:
        if self._reader:
            self._reader.close()
