"""How a process leaves its run: the last commit, the state, and the summary."""

import asyncio
import json
import logging
import sys
import time
from functools import partial
from pathlib import Path
from typing import Any

from seoaudit.analysis.gate import exit_code
from seoaudit.analysis.summary import summarise
from seoaudit.crawl.ledger import Ledger
from seoaudit.crawl.session import Session
from seoaudit.errors import AuditError
from seoaudit.export.files import write_summary
from seoaudit.export.terminal import console, print_summary
from seoaudit.export.webhook import notify

logger = logging.getLogger("seoaudit")


async def close_run(ledger: Ledger, scrapy_reason: str) -> None:
    session = ledger.session
    run, database = session.run, session.run.database
    state, reason = session.ending or (
        "paused",
        None if scrapy_reason == "shutdown" else f"Scrapy stopped: {scrapy_reason}",
    )
    if ledger.failed:
        database.patience = 0  # it has been waited for already
    summary = None
    try:
        if not ledger.summary and not ledger.failed:
            await ledger.exchange(lease=False)
        summary = ledger.summary or await ledger.call(summarise, run, session.runner, state, reason)
        summary["seconds"] = round(run.row.seconds + time.monotonic() - session.began, 1)
        write_summary(summary, Path(str(session.options.out)))
    except AuditError as error:
        summary = summary or run.outline(state, reason) | {"pages": session.pages}
        summary |= {
            "state": "failed",
            "complete": False,
            "score": None,
            "reason": reason if ledger.failed else str(error),
        }
        _try(partial(write_summary, summary, Path(str(session.options.out))))
    ending = {
        "state": summary["state"],
        "reason": summary["reason"],
        "seconds": summary.get("seconds", run.row.seconds),
    }
    # Should this fail too, the run shows as interrupted, and resumes just as well.
    await ledger.call(_try, partial(session.worker.write, partial(session.worker.end, summary=summary, **ending)))
    database.close()
    session.phase = None
    for tidy in session.before_summary:
        tidy()
    _announce(session, summary)
    if session.jobdir:
        session.jobdir.lock.release()
    if session.options.webhook:
        await asyncio.to_thread(notify, session.options.webhook, summary)


def _try(work: Any) -> None:
    try:
        work()
    except AuditError as error:
        logger.warning("%s", error)


def _announce(session: Session, summary: dict[str, Any]) -> None:
    run, settings, stats = session.run, session.crawler.settings, session.crawler.stats
    failed = summary["state"] == "failed"
    stats.set_value("seoaudit/exit_code", exit_code(summary, gated=session.options.gated))
    stats.set_value("seoaudit/run", summary["run"])
    stats.set_value("seoaudit/state", summary["state"])
    if failed:
        stats.set_value("finish_reason_error", True)
    reason = f": {summary['reason']}" if summary["reason"] else ""
    if failed or settings["LOG_FILE"] or not sys.stderr.isatty():
        logger.log(logging.ERROR if failed else logging.INFO, "Run %d %s%s", summary["run"], summary["state"], reason)
    if settings["LOG_FILE"]:  # Scrapyd serves the log, and nothing else of a job
        logger.info("Summary: %s", json.dumps(summary))
    feeds_to_stdout = any(str(uri).startswith("stdout:") for uri in settings.getdict("FEEDS"))
    print_summary(console(sys.stderr if feeds_to_stdout else sys.stdout), summary, run)
