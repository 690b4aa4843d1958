"""Rules on what is listed. Each finding is on the listed URL, with a sitemap as its target."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import func, select

from seoaudit.model import Hit, Kind, Role, Severity
from seoaudit.rules.registry import site_rule
from seoaudit.rules.robots.hosts import singled_out
from seoaudit.rules.series import place_of
from seoaudit.rules.sitemaps.stored import FEEDS, sitemaps
from seoaudit.rules.tables import Condition, RunTables, erring, gone, silent, unless
from seoaudit.store.schema import Query
from seoaudit.store.views import same_run


def _listed(run: RunTables, condition: Condition, *evidence: Any) -> Query:
    """Each internal entry as `target`, once, with the sitemaps that list it as `source`."""
    link, target = run.link.c, run.target.c
    shown = (func.min(column).label(column.name) for column in evidence)
    return (
        select(target.id.label("url_id"), func.min(run.source.c.url).label("target"), *shown)
        .select_from(run.link)
        .join(run.target, same_run(run.target, link.target_id))
        .join(run.source, same_run(run.source, link.source_id))
        .where(link.run_id == run.id, link.kind == int(Kind.SITEMAP_ENTRY), target.internal, condition)
        .group_by(target.id)
    )


@site_rule("sitemap-url-4xx", Severity.ERROR)
def sitemap_url_4xx(run: RunTables) -> Query:
    """Sitemap lists a URL that does not exist.

    Why: search engines waste visits on it and trust the sitemap less.
    Fix: remove the entry, or restore the page.
    """
    return _listed(run, gone(run.target), run.target.c.status)


@site_rule("sitemap-url-5xx", Severity.ERROR)
def sitemap_url_5xx(run: RunTables) -> Query:
    """Sitemap lists a URL that fails.

    Why: a page that is offered for indexing cannot be fetched.
    Fix: repair the page, or remove the entry.
    """
    return _listed(run, erring(run.target) | silent(run.target), run.target.c.status, run.target.c.note)


@site_rule("sitemap-url-redirect", Severity.WARNING)
def sitemap_url_redirect(run: RunTables) -> Query:
    """Sitemap lists a URL that redirects.

    Why: the sitemap and the redirect disagree on which URL should be indexed.
    Fix: list the URL that it ends on.
    """
    return _listed(run, run.target.c.indexability == "redirect", run.target.c.status, run.target.c.chain)


@site_rule("sitemap-url-noindex", Severity.ERROR, replaces=("noindex",))
def sitemap_url_noindex(run: RunTables) -> Query:
    """Sitemap lists a noindex page.

    Why: the sitemap asks for what the page forbids, so one of them is wrong.
    Fix: remove the entry or the noindex.
    """
    return _listed(run, run.target.c.indexability == "noindex", run.target.c.indexability)


@site_rule("sitemap-url-disallowed", Severity.ERROR)
def sitemap_url_disallowed(run: RunTables) -> Query:
    """Sitemap lists a URL that robots.txt bars.

    Why: Google is asked to index a page that it may not read.
    Fix: remove the entry or the rule.
    """
    return _listed(run, singled_out(run, run.target), run.target.c.disallowed)


@site_rule("sitemap-url-canonicalised", Severity.WARNING)
def sitemap_url_canonicalised(run: RunTables) -> Query:
    """Sitemap lists a page that names another canonical.

    Why: the sitemap and the page disagree on which URL should be indexed.
    Fix: list the canonical instead.
    """
    query = _listed(run, run.target.c.indexability == "canonicalised", run.final.c.url.label("canonical"))
    return query.join(run.final, same_run(run.final, run.target.c.canonical_id))


@site_rule("sitemap-url-repeated", Severity.NOTICE)
def sitemap_url_repeated(run: RunTables) -> Query:
    """URL is listed more than once.

    Why: repeats blur the counts for each sitemap, and their dates may disagree.
    Fix: list each URL in one sitemap, once.
    """
    # Feeds, news and image sitemaps repeat pages by design, and one file is often served at several usual paths.
    files: dict[int, int] = {}
    for row, sitemap in sitemaps(run):
        if sitemap.format not in FEEDS and not all(x.news_date is not None or x.images for x in sitemap.entries):
            content = tuple(entry.loc for entry in sitemap.entries)
            files.setdefault(hash(content), row.url_id)
    query = _listed(run, run.link.c.source_id.in_(files.values()))
    return query.add_columns(func.count().label("times")).having(func.count() > 1)


@site_rule("sitemap-omits-page", Severity.NOTICE, complete=True)
def sitemap_omits_page(run: RunTables) -> Iterator[Hit]:
    """Indexable page is in no sitemap.

    Why: search engines learn of it and its changes later.
    Fix: list it, or make it noindex if it is not meant for search.
    """
    source = run.source.c
    read = source.status.between(200, 399) & source.reason.is_(None)
    if list(run.rows(run.urls().where(source.role == int(Role.SITEMAP), unless(read)).limit(1))):
        return  # the page may be in the file that is missing
    files = [(x.format, bool(x.entries), bool(x.syntax_error)) for _, x in sitemaps(run)]
    if any(broken or form in ("html", "unknown") for form, _, broken in files):
        return
    if count := sum(form in ("urlset", "text") and filled for form, filled, _ in files):
        # Only on hosts that the sitemaps cover.
        covered = _listed(run, run.target.c.page).with_only_columns(run.target.c.host_id).group_by(None).distinct()
        on_host = source.host_id.in_([row.host_id for row in run.rows(covered)])
        query = run.indexable_html(source.url).where(on_host, ~run.is_linked(run.source, Kind.SITEMAP_ENTRY))
        for row in run.rows(query):
            if place_of(row.url, trust_p=False).number <= 1:  # the later pages of a list are left out on purpose
                yield Hit(url_id=row.url_id, sitemaps_read=count)
