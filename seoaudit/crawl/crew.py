"""Starts a run's other workers: as processes on this machine, or as jobs on Scrapyd. Either sort then joins the run."""

import asyncio
import logging
import pickle
import subprocess
import sys
from typing import Any
from uuid import uuid4

from scrapy import Spider
from scrapy.settings import Settings

from seoaudit.credentials import WITHHELD, storable
from seoaudit.errors import AlreadyFinished, AuditError, UsageError
from seoaudit.jobs.scrapyd import Node
from seoaudit.options import CREDENTIALS, Options

# The path comes first, since it may hold the egg that seoaudit is in.
_BOOT = "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); import seoaudit.crawl.crew as c; c.work()"
_ASK_EVERY = 3  # seconds
logger = logging.getLogger("seoaudit")


def check_sharing(options: Options, settings: Settings) -> None:
    feeds = [str(uri) for uri in settings.getdict("FEEDS")]
    if options.scrapyd and feeds:
        raise UsageError("with scrapyd this process crawls nothing, so it has no items for a feed: use export=jsonl")
    if options.workers > 1 and (single := [uri for uri in feeds if "%(worker)" not in uri]):
        raise UsageError(f"each worker writes a feed of its own: put %(worker)s into {single[0]}, or use export=jsonl")
    if options.scrapyd and (literal := [name for name in CREDENTIALS if storable(options)[name] == WITHHELD]):
        raise UsageError(f"Scrapyd logs its arguments: give {literal[0]} as env:NAME or file:PATH")


class Crew:
    def __init__(self, options: Options, token: str) -> None:
        self.options = options
        self.token = token
        self._processes: list[subprocess.Popen[bytes]] = []
        self._job: dict[str, str] = {}  # Scrapyd's arguments

    def start(self, spider: type[Spider], arguments: dict[str, Any], settings: Settings) -> None:
        options, arguments = self.options, arguments | {"join": self.token}
        self._job = arguments | {"spider": spider.name}
        if options.scrapyd or options.workers == 1:
            return
        secrets = {name: value for name in CREDENTIALS if (value := getattr(options, name))}
        orders = pickle.dumps(sys.path) + pickle.dumps((spider, arguments | secrets, settings))
        for _ in range(options.workers - 1):
            self._processes.append(process := subprocess.Popen([sys.executable, "-c", _BOOT], stdin=subprocess.PIPE))
            assert process.stdin is not None
            with process.stdin:
                process.stdin.write(orders)

    async def run_jobs(self) -> str:
        """Returns once Scrapyd has none of them left, with what to tell the user."""
        nodes = [Node(address, self.options.scrapyd_project) for address in self.options.scrapyd]
        jobs = {uuid4().hex: nodes[number % len(nodes)] for number in range(max(self.options.workers, len(nodes)))}
        for job_id, node in jobs.items():
            await asyncio.to_thread(node.schedule, job_id, **self._job)
        trouble = "see their logs, and that the nodes use this database"
        while jobs:
            await asyncio.sleep(_ASK_EVERY)
            for job_id, node in list(jobs.items()):
                try:
                    if await asyncio.to_thread(node.has, job_id):
                        break
                except AuditError as error:
                    trouble = str(error)
                del jobs[job_id]
        return f"no worker is left on Scrapyd: {trouble}"

    def wait(self) -> None:
        """Until the processes have closed their feeds and pipelines."""
        for process in self._processes:
            process.wait()


def work() -> None:
    """A worker's process. Its orders come through a pipe, where other users cannot read the credentials."""
    from scrapy.crawler import AsyncCrawlerProcess

    spider, arguments, settings = pickle.load(sys.stdin.buffer)
    own = {"JOBDIR": None, "LOG_FILE_APPEND": True, "SEOAUDIT_PROGRESS": False}
    settings.setdict(own, "cmdline")
    process = AsyncCrawlerProcess(settings)
    task = process.crawl(spider, **arguments)
    process.start()
    error = task.exception() if task.done() and not task.cancelled() else None
    if error and not isinstance(error, AlreadyFinished):
        logger.error("A worker could not join: %s", error)
