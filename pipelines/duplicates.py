"""Fingerprints each page's text. The clusters are found at the finish."""

from seoaudit.crawl.pipeline import PagePipeline
from seoaudit.extract.fingerprint import fingerprint
from seoaudit.item import PageItem


class DuplicatesPipeline(PagePipeline):
    def process_page(self, item: PageItem) -> None:
        if item.trees and item.page.observed:
            fingerprint(item.page.doc)
