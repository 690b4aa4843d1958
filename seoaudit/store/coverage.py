"""How much of the site a run saw."""

from dataclasses import dataclass

from sqlalchemy import func, select

from seoaudit.model import Outcome, Reason
from seoaudit.store.runs import Run
from seoaudit.store.schema import pages, urls

LIMITS = (Reason.MAX_PAGES, Reason.MAX_DEPTH)


@dataclass(frozen=True)
class Coverage:
    outcomes: dict[str, int]  # page URLs by outcome; "queued" for those that have none yet
    reasons: dict[str, int]  # page URLs without a whole answer, by reason
    limits: list[str]  # the options that cut the crawl short
    unread: str | None  # why some requested pages did not show their links
    gap: str | None  # why pages of the site, and so links, may have been missed

    @property
    def requested(self) -> int:
        return self.outcomes.get(Outcome.FETCHED, 0) + self.outcomes.get(Outcome.FAILED, 0)


def measure(run: Run) -> Coverage:
    outcomes: dict[str, int] = {}
    reasons: dict[str, int] = {}
    query = select(urls.c.outcome, urls.c.reason, urls.c.page, func.count()).filter_by(run_id=run.id)
    cut = set()
    for outcome, reason, is_page, count in run.database.read(
        query.group_by(urls.c.outcome, urls.c.reason, urls.c.page)
    ):
        cut.add(reason)
        if is_page:
            outcomes[outcome or "queued"] = outcomes.get(outcome or "queued", 0) + count
            if reason:
                reasons[reason] = reasons.get(reason, 0) + count
    limits = [limit.value for limit in LIMITS if limit in cut]
    unread = _unread(run, reasons)
    gap = _left_out(run, limits, reasons) or unread
    return Coverage(dict(sorted(outcomes.items())), dict(sorted(reasons.items())), limits, unread, gap)


def _left_out(run: Run, limits: list[str], reasons: dict[str, int]) -> str | None:
    if run.site.known_only:
        return "discovery=known looks for no new pages"
    if run.options.mode == "validate" and not run.site.verifies:
        return "a validation follows no links"
    if limits:
        return f"{limits[0]} cut the crawl short"
    if not run.options.start:
        return "the crawl had no start page"
    if run.options.scope == "page" or Reason.SCOPE in reasons or Reason.EXCLUDED in reasons:
        return "scope, include or exclude left pages out"
    return None


def _unread(run: Run, reasons: dict[str, int]) -> str | None:
    # A few broken pages are on every site, but any that was not read may hold the only link to another.
    refused = select(func.count()).select_from(urls).filter_by(run_id=run.id).where(urls.c.page, urls.c.status == 429)
    unread = select(func.count()).select_from(pages).filter_by(run_id=run.id).where(pages.c.needs_browser)
    hidden = (Reason.CHALLENGE, Reason.ROBOTS_UNREACHABLE, Reason.TIMEOUT, Reason.TOO_MANY_LINKS)
    if any(reason in reasons for reason in hidden) or run.database.scalar(refused):
        return "some pages could not be read"
    return "some pages needed a browser" if run.database.scalar(unread) else None
