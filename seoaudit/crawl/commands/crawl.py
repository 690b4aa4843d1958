"""`scrapy crawl`, with seoaudit's messages and exit codes."""

import argparse
import asyncio
import logging
import sys

from scrapy.commands import crawl

from seoaudit.collector import collect_seldom
from seoaudit.errors import AuditError


class Command(crawl.Command):
    requires_project = False  # so that `seoaudit crawl` can use it from any folder

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        collect_seldom()  # before the spiders are imported
        super().process_options(args, opts)

    def _run_crawler(self, spidercls: object, opts: argparse.Namespace) -> None:
        assert self.crawler_process is not None
        crawler = self._create_crawler(str(spidercls))
        task = self.crawler_process.crawl(crawler, **opts.spargs)
        self.crawler_process.start()
        error = task.exception() if isinstance(task, asyncio.Task) and task.done() and not task.cancelled() else None
        if isinstance(error, AuditError):
            print(f"{'error: ' if error.exit_code else ''}{error}", file=sys.stderr if error.exit_code else sys.stdout)
            if crawler.settings["LOG_FILE"]:
                logging.getLogger("seoaudit").log(logging.ERROR if error.exit_code else logging.INFO, "%s", error)
            self.exitcode = error.exit_code
        elif error:
            raise error
        else:
            failed = self.crawler_process.bootstrap_failed or crawler.stats.get_value("finish_reason_error")
            self.exitcode = crawler.stats.get_value("seoaudit/exit_code") or int(bool(failed))
