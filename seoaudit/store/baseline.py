"""Which earlier run a run is measured against, and what it takes from that one."""

from collections.abc import Iterator

from sqlalchemy import select

from seoaudit.errors import UsageError
from seoaudit.model import Outcome, Want
from seoaudit.options import Options
from seoaudit.store.database import Database
from seoaudit.store.runs import Run
from seoaudit.store.schema import AnyRow, facts, runs, urls
from seoaudit.store.views import same_run

KEY_PAGES = 20
_ALIKE = ("start", "urls", "listed", "sitemap", "redirect_map", "scope", "include", "exclude")


def are_alike(one: dict[str, object], other: dict[str, object]) -> bool:
    """Whether two runs' stored options cover the same pages."""
    return all(one.get(name) == other.get(name) for name in _ALIKE) and "validate" not in (one["mode"], other["mode"])


def like_runs(database: Database, project: str, owner: str, options: dict[str, object]) -> Iterator[AnyRow]:
    """The finished ones that can serve as a baseline, newest first."""
    query = select(runs.c.id, runs.c.options, runs.c.summary, runs.c.created).order_by(runs.c.id.desc())
    found = database.stream(query.filter_by(project=project, owner=owner, state="finished"))
    return (row for row in found if are_alike(options, row.options) and not row.summary["outage"])


def choose_baseline(database: Database, project: str, owner: str, options: Options) -> Run | None:
    if options.baseline is None:
        latest = next(like_runs(database, project, owner, options.model_dump(mode="json")), None)
        return Run(database, latest.id) if latest else None
    if options.baseline == "none":
        return None
    run = Run.find(database, options.baseline)
    if run.row.owner != owner:
        raise UsageError(f"there is no run {options.baseline} in {database.name}")
    if run.row.state != "finished":
        raise UsageError(f"the baseline, run {run.id}, is {run.state} and not finished")
    return run


def known_pages(baseline: Run) -> Iterator[tuple[str, int | None]]:
    """With their depths: those that answered 200, and those whose failure may have passed."""
    url = urls.c
    passing = (url.outcome == Outcome.FAILED.value) | (url.status >= 500) | url.status.in_((408, 429))
    query = select(url.url, url.depth).filter_by(run_id=baseline.id, page=True, want=Want.BODY)
    query = query.where((url.status == 200) | passing)
    return ((row.url, row.depth) for row in baseline.database.stream(query))


def top_pages(database: Database, project: str, owner: str) -> list[str]:
    """By PageRank, in the project's latest crawl."""
    query = select(runs.c.id, runs.c.options, runs.c.summary).filter_by(project=project, owner=owner, state="finished")
    crawls = database.stream(query.order_by(runs.c.id.desc()))
    latest = next((row.id for row in crawls if row.options["mode"] != "validate" and not row.summary["outage"]), 0)
    best = select(urls.c.url).filter_by(run_id=latest, status=200).where(urls.c.page, urls.c.indexable)
    return [row.url for row in database.read(best.order_by(urls.c.pagerank.desc(), urls.c.hash).limit(KEY_PAGES))]


def stored_facts(database: Database, run_id: int, hashes: list[int]) -> dict[str, bytes]:
    """The packed facts of those URLs that answered 200 with nothing amiss."""
    query = select(urls.c.url, facts.c.page).join_from(urls, facts, same_run(facts, urls.c.id, "url_id"))
    query = query.where(urls.c.run_id == run_id, urls.c.hash.in_(hashes), urls.c.status == 200, urls.c.reason.is_(None))
    return {row.url: row.page for row in database.read(query)}
