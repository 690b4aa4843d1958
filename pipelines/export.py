"""Writes the files, once the finish has stored its verdicts."""

import asyncio
from pathlib import Path
from typing import Any

from scrapy.crawler import Crawler

from seoaudit.crawl.session import Component, run_finished
from seoaudit.export.files import Audit, export
from seoaudit.store.runs import Run


class ExportPipeline(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(self.export, run_finished)

    async def export(self, run: Run, summary: dict[str, Any]) -> None:
        audit = Audit(run, self.session.runner, summary, Path(str(self.options.out)))
        summary["files"] = await asyncio.to_thread(export, audit, self.options.export)
