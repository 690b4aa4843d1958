"""How a process leaves its run: the last commit and, from the lead, the state and the summary."""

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
from seoaudit.store.runs import Ending

_GRACE = 30  # seconds that the other workers get to hand in their results
logger = logging.getLogger("seoaudit")


async def close_run(ledger: Ledger, scrapy_reason: str) -> None:
    session = ledger.session
    stopped = "paused", None if scrapy_reason == "shutdown" else f"Scrapy stopped: {scrapy_reason}"
    ending: Ending = ("finished", None) if ledger.summary else session.ending or stopped
    if ledger.failed:
        session.run.database.patience = 0  # it has been waited for already
    try:
        agreed = await _hand_in(ledger, ending)
        ending = ending if ledger.summary or ledger.failed else agreed
    except AuditError as error:
        ending, ledger.failed = ending if ledger.failed else ("failed", str(error)), True
    summary = await _sum_up(ledger, *ending) if session.worker.leads else None
    # Should this fail too, the run shows as interrupted, and resumes just as well.
    await ledger.call(_try, partial(session.worker.write, partial(session.worker.end, summary=summary)))
    await asyncio.to_thread(session.crew.wait)
    session.run.database.close()
    session.phase = None
    for tidy in session.before_summary:
        tidy()
    if summary:
        _announce(session, summary)
    elif ledger.failed or not session.joined:
        logger.error("This worker left run %d: %s", session.run.id, ending[1] or ending[0])
        session.crawler.stats.set_value("seoaudit/exit_code", 1)
    if session.jobdir:
        session.jobdir.lock.release()
    if summary and session.options.webhook:
        await asyncio.to_thread(notify, session.options.webhook, summary)


async def _hand_in(ledger: Ledger, ending: Ending) -> Ending:
    """Tells the others to stop, and as the lead waits for them. Returns how the run ends, as it was first asked to."""
    worker, deadline = ledger.session.worker, time.monotonic() + _GRACE
    ending = await ledger.call(worker.write, partial(worker.halt, ending=ending))
    while not ledger.failed and (receipt := await ledger.exchange(lease=False)).halt:
        ending = receipt.halt
        if receipt.alone or not worker.leads or time.monotonic() > deadline:
            break
        await asyncio.sleep(0.05)
    return ending


async def _sum_up(ledger: Ledger, state: str, reason: str | None) -> dict[str, Any]:
    session, summary = ledger.session, ledger.summary
    run, out = session.run, Path(str(session.options.out))
    if state == "finished" and not summary:
        state, reason = "paused", "the worker that ran the finish has gone"
    try:
        summary = summary or await ledger.call(summarise, run, session.runner, state, reason)
        summary["seconds"] = round(run.row.seconds + time.monotonic() - session.began, 1)
        write_summary(summary, out)
    except AuditError as error:
        summary = summary or run.outline(state, reason) | {"pages": session.tally.pages}
        failure = reason if ledger.failed else str(error)
        summary |= {"state": "failed", "complete": False, "score": None, "reason": failure}
        _try(partial(write_summary, summary, out))
    return summary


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
