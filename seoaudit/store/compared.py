"""A run's rows as a comparison reads them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from sqlalchemy import ColumnElement, FromClause, select

from seoaudit.model import REFUSALS, Kind, Outcome, Reason, Visit
from seoaudit.store.bulk import chunks
from seoaudit.store.runs import Run
from seoaudit.store.schema import BY_TARGET, AnyRow, Query, findings, hosts, links, mappings, pages, urls
from seoaudit.store.views import same_run
from seoaudit.text import digest

Place = tuple[str, int]  # a URL and its role, since a sitemap may also be linked to as a page
_OWN = "id url role page listed outcome reason status redirect_id disallowed x_robots_tag outlinks"
_PAGE = "observed rendered title description meta_robots h1 main_word_count text_hash content_hash"


def requested(row: AnyRow) -> bool:
    return row.outcome in (Outcome.FETCHED, Outcome.FAILED)


def _settled(url: FromClause) -> ColumnElement[bool]:
    """It gave the site's own answer, and one that is unlikely to pass."""
    whole = url.c.reason.is_(None) | (url.c.reason == Reason.STATUS_ONLY.value)
    return url.c.status.is_not(None) & whole & (url.c.status < 500) & url.c.status.not_in((*REFUSALS, 408))


def _rows(run: Run) -> Query:
    """`settled` is of the URL itself, and `followed` of the end of its redirects too."""
    canonical, final = urls.alias(), urls.alias()
    followed = _settled(urls) & (urls.c.final_id.is_(None) | _settled(final))
    return (
        select(*urls.c[*_OWN.split()], *pages.c[*_PAGE.split()], canonical.c.url.label("canonical"))
        .add_columns(_settled(urls).label("settled"), followed.label("followed"))
        .select_from(urls)
        .outerjoin(pages, same_run(pages, urls.c.id, "url_id"))
        .outerjoin(canonical, same_run(canonical, urls.c.canonical_id))
        .outerjoin(final, same_run(final, urls.c.final_id))
        .where(urls.c.run_id == run.id)
    )


def all_rows(run: Run) -> Iterator[AnyRow]:
    return run.database.stream(_rows(run).order_by(urls.c.url, urls.c.hash))


def unsettled_rows(run: Run) -> Iterator[AnyRow]:
    query = select(urls.c.url, urls.c.role, urls.c.page).filter_by(run_id=run.id)
    return run.database.stream(query.where(~_settled(urls)))


def robots_unread(run: Run) -> bool:
    query = select(hosts.c.id).filter_by(run_id=run.id).where(hosts.c.robots_problem != "redirects")
    return bool(run.database.read(query.limit(1)))


def rows_at(run: Run, places: Iterable[Place]) -> dict[Place, AnyRow]:
    parts = chunks({digest(Visit(url, role=role).key) for url, role in places})
    found = (row for part in parts for row in run.database.read(_rows(run).where(urls.c.hash.in_(part))))
    return {(row.url, row.role): row for row in found}


def findings_on(run: Run, rows: Iterable[AnyRow]) -> dict[int, list[AnyRow]]:
    """What a run said of its own baseline is no state of the site, so it is left out."""
    query = select(findings).filter_by(run_id=run.id).where(findings.c.url_id.in_({row.id for row in rows}))
    found = defaultdict(list)
    for one in run.database.read(query.where(findings.c.origin != "baseline").order_by(*findings.primary_key)):
        found[one.url_id].append(one)
    return found


def expected_urls(run: Run, addresses: Iterable[str]) -> dict[str, str]:
    """By the old URL, what the run's redirect map expects."""
    query = select(urls.c.url, mappings.c.expected).join_from(urls, mappings, same_run(mappings, urls.c.id, "url_id"))
    query = query.where(urls.c.run_id == run.id).with_hint(mappings, "mappings_by_url")
    parts = chunks(map(digest, addresses))
    return {row.url: row.expected for part in parts for row in run.database.read(query.where(urls.c.hash.in_(part)))}


def refers(run: Run, source: AnyRow, target: AnyRow) -> bool:
    """By a link of any kind."""
    query = select(links.c.number).filter_by(run_id=run.id, target_id=target.id, source_id=source.id)
    query = query.where(links.c.kind.in_(map(int, Kind)))
    return bool(run.database.read(query.with_hint(links, BY_TARGET).limit(1)))
