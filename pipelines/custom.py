"""Adds the config file's own columns and searches."""

from seoaudit.crawl.pipeline import PagePipeline
from seoaudit.extract.custom import run_queries
from seoaudit.item import PageItem


class CustomPipeline(PagePipeline):
    def process_page(self, item: PageItem) -> None:
        config = self.session.runner.config
        if item.trees and config.has_queries:
            fields, findings = run_queries(config, item.page, item.trees[-1])
            item.update(fields)
            item.findings += findings
