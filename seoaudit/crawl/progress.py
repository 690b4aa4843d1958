"""One live line on a terminal, and a log line now and then elsewhere."""

import asyncio
import logging
import shutil
import sys
import time
from collections import deque

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.utils.log import get_scrapy_root_handler

from seoaudit.crawl.session import Component
from seoaudit.errors import StoreError
from seoaudit.export.text import count

LOG_EVERY = 10  # seconds
_CLEAR = "\r\x1b[K"
logger = logging.getLogger("seoaudit")


class Progress(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not crawler.settings.getbool("SEOAUDIT_PROGRESS", True):
            raise NotConfigured
        self.live = sys.stderr.isatty()
        self._samples: deque[tuple[float, int]] = deque([(time.monotonic(), self.session.tally.pages)], maxlen=10)
        self._task: asyncio.Task[None] | None = None
        crawler.signals.connect(self._start, signals.engine_started)

    def _start(self) -> None:
        self._task = asyncio.ensure_future(self._show())
        self.session.before_summary.append(self._stop)
        if self.live and (handler := get_scrapy_root_handler()):
            handler.addFilter(self._clear)

    def _stop(self) -> None:
        if self._task:
            self._task.cancel()
        self._clear()
        self.live = False

    def _clear(self, _: object = None) -> bool:
        if self.live:
            sys.stderr.write(_CLEAR)
            sys.stderr.flush()
        return True

    async def _show(self) -> None:
        queued, count_at = 0, 0.0
        while True:
            await asyncio.sleep(0.3 if self.live else LOG_EVERY)
            if (began := time.monotonic()) >= count_at and not self.session.phase:
                try:
                    queued = await asyncio.to_thread(self.session.worker.queued)
                except StoreError:
                    continue  # the next commit reports it
                count_at = began + 10 * (time.monotonic() - began)
            line = self._line(queued + len(self.session.hosts.held))
            if self.live:
                sys.stderr.write(_CLEAR + line[: shutil.get_terminal_size().columns - 1])
                sys.stderr.flush()
            else:
                logger.info("%s", line)

    def _line(self, queued: int) -> str:
        tally, now = self.session.tally, time.monotonic()
        if self.session.phase:
            return f"{tally.pages:,} pages done, finishing: {self.session.phase}"
        then, before = self._samples[0]
        self._samples.append((now, tally.pages))
        rate, errors = (tally.pages - before) / (now - then), count(tally.errors, "error")
        return f"{tally.pages:,} pages done, {queued:,} URLs queued, {rate:,.1f} pages/s, {errors}"
