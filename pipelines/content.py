"""Finds each page's content area."""

from seoaudit.crawl.pipeline import PagePipeline
from seoaudit.extract.content import find_content
from seoaudit.item import PageItem


class ContentPipeline(PagePipeline):
    def process_page(self, item: PageItem) -> None:
        for tree in item.trees:
            find_content(tree, self.options.content_selector)
