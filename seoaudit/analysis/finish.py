"""The finish: whole-site facts, then whole-site verdicts. Each step can be done again, so a killed one resumes."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from sqlalchemy import delete, select

from seoaudit.analysis.graph import store_graph
from seoaudit.analysis.migration import store_verdicts
from seoaudit.analysis.redirects import store_chains
from seoaudit.analysis.resolver import judge_unknown_hosts
from seoaudit.analysis.similarity import store_clusters
from seoaudit.model import Finding, Outcome, Reason
from seoaudit.rules.runner import Runner
from seoaudit.rules.tables import RunTables
from seoaudit.store.bulk import chunks
from seoaudit.store.coverage import measure
from seoaudit.store.reader import stored_pages
from seoaudit.store.runs import Run
from seoaudit.store.schema import State, errors, findings, urls
from seoaudit.store.writer import write_errors, write_findings

Step = tuple[str, Callable[[], object]]
_URLS_AT_ONCE = 5000


def finish_steps(run: Run, runner: Runner) -> Iterator[Step]:
    """The work in named steps, between which the caller may show progress or stop."""
    yield "unvisited URLs", partial(_close_frontier, run)
    yield "unvisited URLs", partial(judge_unknown_hosts, run)
    yield "redirect chains", partial(store_chains, run)
    yield "link graph", partial(store_graph, run)
    if run.options.redirect_map:
        yield "redirect map", partial(store_verdicts, run)
    if run.options.audit:
        yield from _site_steps(run, runner)


def analysis_steps(run: Run, runner: Runner) -> Iterator[Step]:
    """Apply every rule to a finished run again. What pipelines found stays."""
    yield "page rules", partial(_check_pages, run, runner)
    yield from _site_steps(run, runner)


def _close_frontier(run: Run) -> None:
    """What is still queued was kept out by the page limit. It stays queued, so that a higher limit can go on."""
    left = select(urls.c.id).filter_by(run_id=run.id, state=State.QUEUED, got=None)
    rows = ((run.id, url_id, Outcome.SKIPPED, Reason.MAX_PAGES) for (url_id,) in run.database.stream(left))
    run.database.put(urls, "run_id id outcome reason", rows)


def _check_pages(run: Run, runner: Runner) -> None:
    _erase(run, "page")
    run.database.execute(delete(errors).where(errors.c.run_id == run.id, errors.c.name.in_(runner.rules)))
    pages = stored_pages(run, urls.c.page)
    _store(run, runner, ((url_id, finding) for url_id, page in pages for finding in runner.check_page(page)))


def _site_steps(run: Run, runner: Runner) -> Iterator[Step]:
    yield "near duplicates", partial(store_clusters, run)
    yield "site rules", partial(_erase, run, "site")
    tables = RunTables(run, measure(run))
    if tables.baseline:  # otherwise what was found against one that has been deleted stays
        yield "site rules", partial(_erase, run, "baseline")
    for rule in runner.site_rules():
        if not (rule.complete and tables.coverage.gap) and (tables.baseline or not rule.baseline):
            yield "site rules", partial(_store, run, runner, runner.check_site(rule, tables))
    for rule in runner.rules.values():
        for general in rule.replaces:
            yield "site rules", partial(_replace, run, general, rule.id)


def _replace(run: Run, general: str, specific: str) -> None:
    found = run.database.stream(select(findings.c.url_id).filter_by(run_id=run.id, rule=specific))
    for ids in chunks(url_id for (url_id,) in found):
        run.database.execute(delete(findings).filter_by(run_id=run.id, rule=general).where(findings.c.url_id.in_(ids)))


def _store(run: Run, runner: Runner, found: Iterable[tuple[int, Finding]]) -> None:
    for chunk in chunks(found, _URLS_AT_ONCE):
        run.database.write(partial(write_findings, run_id=run.id, found=chunk))
    if raised := runner.take_errors():
        run.database.write(partial(write_errors, run_id=run.id, raised=raised))


def _erase(run: Run, origin: str) -> None:
    for start in range(0, run.row.urls + 1, _URLS_AT_ONCE):
        ids = findings.c.url_id.between(start, start + _URLS_AT_ONCE - 1)
        run.database.execute(delete(findings).filter_by(run_id=run.id, origin=origin).where(ids))
