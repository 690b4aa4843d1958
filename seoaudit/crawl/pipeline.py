"""The base of the built-in pipelines."""

from typing import Any

from seoaudit.crawl.session import Component
from seoaudit.item import PageItem


class PagePipeline(Component):
    def process_item(self, item: Any) -> Any:
        if isinstance(item, PageItem) and type(self) not in item.passed:
            item.passed.add(type(self))
            self.process_page(item)
        return item

    def process_page(self, item: PageItem) -> None:
        raise NotImplementedError
