"""Runs the pipelines, and sees that a page reaches the store whatever a team's pipeline does with it."""

from typing import Any

from itemadapter import ItemAdapter
from scrapy.exceptions import DropItem
from scrapy.pipelines import ItemPipelineManager

from seoaudit.crawl.pipeline import PagePipeline
from seoaudit.crawl.session import Session
from seoaudit.item import PageItem


class ItemProcessor(ItemPipelineManager):
    async def process_item_async(self, item: Any) -> Any:
        if not isinstance(item, PageItem):
            return await super().process_item_async(item)
        assert self.crawler is not None
        try:
            outcome = await super().process_item_async(item)
            if outcome is not item and ItemAdapter.is_item(outcome):
                item.update(ItemAdapter(outcome))
            return outcome
        except Exception as error:
            name = self._culprit(error) + (" (dropped)" if isinstance(error, DropItem) else "")
            Session.of(self.crawler).runner.report(name, error, item.page.url, log=False)
            raise
        finally:
            self.rescue(item)

    def rescue(self, item: PageItem) -> None:
        """Take the item through the built-in pipelines that it missed."""
        for pipeline in self.middlewares:
            if isinstance(pipeline, PagePipeline):
                pipeline.process_item(item)

    def _culprit(self, error: Exception) -> str:
        frame = error.__traceback__
        while frame and not any(frame.tb_frame.f_locals.get("self") is pipeline for pipeline in self.middlewares):
            frame = frame.tb_next
        return type(frame.tb_frame.f_locals["self"]).__name__ if frame else "pipeline"
