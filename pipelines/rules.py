"""Applies the page rules."""

from seoaudit.crawl.pipeline import PagePipeline
from seoaudit.item import PageItem


class RulesPipeline(PagePipeline):
    def process_page(self, item: PageItem) -> None:
        item.findings = item.findings and self.session.runner.configured(item.page, item.findings)
        if self.options.audit:
            item.findings += self.session.runner.check_page(item.page)
        item["findings"] = [
            {"rule": found.rule, "severity": found.severity.value, "target": found.target, "detail": found.detail}
            for found in item.findings
        ]
