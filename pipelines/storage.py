"""Hands a page, its links, the URLs that it revealed and its findings to one commit."""

from seoaudit.crawl.pipeline import PagePipeline
from seoaudit.extract.page import links_of
from seoaudit.item import PageItem
from seoaudit.model import Result


class StoragePipeline(PagePipeline):
    def process_page(self, item: PageItem) -> None:
        session, page = self.session, item.page
        links = links_of(page, session.scope)
        found = session.scope.discover(item.visit, page, links) + item.found
        body = item.body if self.options.keep_html and page.raw else None
        dom = item.trees[-1].source if body and page.rendered else None
        session.items.pop(item.visit.id, None)
        session.submit(Result(item.visit, page, links, found, item.findings, item.custom, body=body, dom=dom))
