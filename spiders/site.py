"""The spider that audits a site."""

from collections.abc import AsyncIterator, Iterator
from typing import Any, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError
from scrapy.http import Response
from twisted.python.failure import Failure

from seoaudit.crawl.answers import read_page, read_response
from seoaudit.crawl.requests import Postponed, failure, request_for
from seoaudit.crawl.session import Session
from seoaudit.extract.page import is_html, read_body
from seoaudit.extract.rendered import mark_unrendered
from seoaudit.extract.sitemap import read_sitemap, sitemap_links
from seoaudit.extract.unchanged import can_stand_in, conditions
from seoaudit.item import PageItem
from seoaudit.model import Page, Reason, Result, Role, Visit
from seoaudit.options import Options
from seoaudit.probes import probes
from seoaudit.store.blobs import unpack
from seoaudit.urls import origin

from .seeds import Seeds


class SiteSpider(Spider):
    name = "site"
    audits = True  # for the add-on
    session: Session
    seeds: Seeds

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        # Options stay off the spider, where `start` would replace a method. A subclass's own are class attributes.
        own = {name for name in kwargs if name not in Options.model_fields and hasattr(cls, name)}
        arguments = {name: kwargs.pop(name) for name in own}
        spider = super().from_crawler(crawler, *args, **arguments)
        spider.session = session = Session(crawler, kwargs)
        if not session.joined:
            session.crew.start(cls, arguments, crawler.settings)
        session.apply_settings()
        spider.seeds = Seeds(session)
        session.shares_html |= cls is not SiteSpider
        session.choose_mode()
        return spider

    @property
    def worker(self) -> str:
        """For `%(worker)s` in the name of a feed."""
        return self.session.worker.id[:8]

    async def start(self) -> AsyncIterator[Any]:
        """The seeds are in the frontier already, which is why a resume does not repeat them."""
        requests: list[Request] = []
        for request in requests:
            yield request

    def request_for(self, visit: Visit) -> Request:
        """The request for a URL that the frontier hands out."""
        callback = self.parse if visit.page and visit.role == Role.URL else self.parse_other
        request = request_for(visit, visit.via, callback=callback, errback=self.failed)
        stored = self.session.before.pop(visit.key, None)
        if stored and not visit.via and can_stand_in(before := unpack(stored, Page)):
            request.meta["before"] = before
            request.headers.update(conditions(before))
        return request

    def parse(self, response: Response, **kwargs: Any) -> Iterator[Any]:
        """Yields the `PageItem` of an internal page URL."""
        if not (visit := response.meta.get("visit")):
            return
        page, trees = read_page(response, self.session)
        mark_unrendered(page)
        yield from self._item(visit, page, trees, response.body)

    def parse_other(self, response: Response) -> None:
        """Sitemaps, resources and outside links, which are no items."""
        visit, scope = response.meta["visit"], self.session.scope
        result = Result(visit, read_response(response, scope))
        if visit.role in (Role.SITEMAP, Role.GUESSED_SITEMAP) and response.status == 200 and not result.page.reason:
            result.sitemap = read_sitemap(response.body)
            if result.sitemap.too_large:
                result.page.reason, result.page.note = Reason.TOO_LARGE, "over 100 MB once decompressed"
            self.seeds.adopt_entries(visit, result.sitemap)
            result.links = sitemap_links(result.sitemap, visit.url, scope)
        elif visit.role == Role.PROBE and not result.page.reason:
            result.body = response.body
            if is_html(result.page):
                read_body(result.page, response.body, scope)
        self._submit(result)

    def failed(self, error: Failure) -> Iterator[Any]:
        assert error.value is not None
        visit = error.request.meta["visit"]  # type: ignore[attr-defined]
        if isinstance(error.value, Postponed | DownloadCancelledError) and not self.crawler.engine.running:
            return
        if self.session.ending:
            return
        page = failure(visit.url, error.value, self.session.options.timeout)
        if page.reason is Reason.ERROR:
            self.logger.error("%s failed", visit.url, exc_info=error.value)
        if visit.page:
            yield from self._item(visit, page)
        else:
            self._submit(Result(visit, page))

    def _item(self, visit: Visit, page: Page, *parsed: Any) -> Iterator[PageItem]:
        if self._admit(Result(visit, page)):
            found = self.seeds.sitemaps(page) + (probes(page, self.session.scope) if page.home else [])
            item = self.session.items[visit.id] = PageItem(page, visit, *parsed)
            item.found = found
            yield item

    def _submit(self, result: Result) -> None:
        if self._admit(result):
            result.found = self.session.scope.discover(result.visit, result.page, result.links)
            self.session.submit(result)

    def _admit(self, result: Result) -> bool:
        """Add what the crawl knows beyond the answer. False if the answer ends the run."""
        visit, page = result.visit, result.page
        if visit.internal and (robots := self.session.hosts.of(page.url).robots):
            google, options = robots.group("googlebot"), self.session.options
            # A staging site's own blanket Disallow says nothing of the live site.
            if not (options.staging_for and not options.robots_file and google.barring(f"{origin(page.url)}/")):
                page.disallowed = google.barring(page.url)
        return self.seeds.accept(result)
