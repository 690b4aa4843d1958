"""Rules on the files. Each finding is on the file's own URL."""

import time
from collections.abc import Iterator

from sqlalchemy import select

from seoaudit import urls
from seoaudit.model import Hit, Kind, Reason, Role, Severity
from seoaudit.rules.registry import site_rule
from seoaudit.rules.robots.hosts import singled_out
from seoaudit.rules.sitemaps import judge
from seoaudit.rules.sitemaps.stored import FEEDS, ROLES, judged, sitemaps
from seoaudit.rules.tables import RunTables, failing, gone, unless
from seoaudit.scope import Scope
from seoaudit.store.schema import Query, runs


@site_rule("sitemap-missing", Severity.NOTICE, sitewide=True)
def sitemap_missing(run: RunTables) -> Iterator[Hit]:
    """No sitemap was found.

    Why: search engines find new and deep pages later without one.
    Fix: publish a sitemap and name it in robots.txt.
    """
    source = run.source.c
    answered = gone(run.source) | (source.status.between(200, 399) & source.reason.is_(None))
    query = run.urls(source.url, ((source.role == int(Role.SITEMAP)) | unless(answered)).label("maybe"))
    tried = list(run.rows(query.where(source.role.in_(ROLES))))
    if tried and not run.options.staging_for and not any(row.maybe for row in tried) and not any(sitemaps(run)):
        yield Hit(tried=sorted({urls.path(row.url) for row in tried}))


@site_rule("sitemap-unreachable", Severity.ERROR)
def sitemap_unreachable(run: RunTables) -> Query:
    """Declared sitemap cannot be fetched.

    Why: search engines learn nothing from it.
    Fix: restore the file, or stop naming it.
    """
    source = run.source.c
    leads_nowhere = source.chain_loops | (source.status.between(300, 399) & source.redirect_id.is_(None))
    return run.urls(source.status, source.note, source.disallowed, source.chain).where(
        source.role == int(Role.SITEMAP),
        failing(run.source) | leads_nowhere | (source.status == 204) | singled_out(run, run.source),
    )


@site_rule("sitemap-syntax", Severity.ERROR)
def sitemap_syntax(run: RunTables) -> Iterator[Hit]:
    """Sitemap is not well-formed.

    Why: search engines may drop the whole file, or all that follows the fault.
    Fix: write it in UTF-8 with an XML library, and print nothing before it.
    """
    return judged(run, judge.syntax)


@site_rule("sitemap-wrong-format", Severity.ERROR)
def sitemap_wrong_format(run: RunTables) -> Iterator[Hit]:
    """File is not in a sitemap format.

    Why: search engines reject it.
    Fix: serve a urlset or sitemapindex in the sitemaps.org namespace, a feed, or a plain list of URLs.
    """
    return judged(run, judge.wrong_format)


@site_rule("sitemap-empty", Severity.WARNING)
def sitemap_empty(run: RunTables) -> Iterator[Hit]:
    """Sitemap lists nothing.

    Why: whatever writes it may have failed.
    Fix: fill it, or stop naming it.
    """
    return judged(run, judge.empty)


@site_rule("sitemap-too-many-urls", Severity.ERROR)
def sitemap_too_many_urls(run: RunTables) -> Iterator[Hit]:
    """Sitemap has too many entries.

    Why: search engines reject a file that is over the limit.
    Fix: split it, and list the parts in an index.
    """
    return judged(run, lambda sitemap: judge.too_many(sitemap, run.limits))


@site_rule("sitemap-too-large", Severity.ERROR)
def sitemap_too_large(run: RunTables) -> Iterator[Hit]:
    """Sitemap is too large.

    Why: search engines reject a file that is over the limit once decompressed.
    Fix: split it, and list the parts in an index.
    """
    source, limit = run.source.c, run.limits.sitemap_max_bytes
    yield from judged(run, lambda x: [Hit(bytes=x.size, limit=limit)] if x.size > limit and not x.too_large else [])
    for row in run.rows(run.urls(source.note).where(source.role.in_(ROLES), source.reason == Reason.TOO_LARGE.value)):
        yield Hit(url_id=row.url_id, size=row.note, limit=limit)


@site_rule("sitemap-index-nested", Severity.WARNING)
def sitemap_index_nested(run: RunTables) -> Iterator[Hit]:
    """Sitemap index lists an index.

    Why: Google does not follow an index into another.
    Fix: list the sitemaps themselves, or name each index in robots.txt.
    """
    indexes = [row.url_id for row, sitemap in sitemaps(run) if sitemap.format == "sitemapindex"]
    query = run.links_to(Kind.SITEMAP_CHILD, run.final.c.id.in_(indexes)).where(run.link.c.source_id.in_(indexes))
    for row in run.rows(query.where(run.target.c.role == int(Role.SITEMAP))):
        yield Hit(row.target, url_id=row.url_id, found="an index")


@site_rule("sitemap-loc-invalid", Severity.ERROR)
def sitemap_loc_invalid(run: RunTables) -> Iterator[Hit]:
    """Sitemap has entries that are no full URLs.

    Why: search engines skip them.
    Fix: write each with scheme and host.
    """
    return judged(run, judge.invalid_locs)


@site_rule("sitemap-url-out-of-scope", Severity.WARNING)
def sitemap_url_out_of_scope(run: RunTables) -> Iterator[Hit]:
    """Sitemap lists URLs that it cannot speak for.

    Why: entries on another site or above the file's folder count only if the file was submitted for them.
    Fix: list each URL in a sitemap of its own site, and name that in robots.txt.
    """
    scope = Scope(run.options, run.site)
    for row, sitemap in sitemaps(run):
        if sitemap.format in ("sitemapindex", *FEEDS):
            continue
        # A file that robots.txt names speaks for the whole host.
        folder = urls.path(row.url).rpartition("/")[0] + "/" if row.role == Role.GUESSED_SITEMAP else "/"
        listed = (scope.staged(url) for entry in sitemap.entries if (url := urls.web_url(entry.loc)))
        outside = [url for url in listed if not (scope.internal(url) and urls.path(url).startswith(folder))]
        for hit in judge.report(outside):
            hit.url_id = row.url_id
            yield hit


@site_rule("sitemap-lastmod-invalid", Severity.WARNING)
def sitemap_lastmod_invalid(run: RunTables) -> Iterator[Hit]:
    """Sitemap has unusable lastmod dates.

    Why: search engines ignore dates that they cannot read or believe.
    Fix: give the last real change as 2024-05-17, or with a time and zone as 2024-05-17T09:30:00Z.
    """
    return judged(run, lambda sitemap: judge.invalid_lastmods(sitemap, time.time()))


@site_rule("sitemap-lastmod-uniform", Severity.NOTICE)
def sitemap_lastmod_uniform(run: RunTables) -> Iterator[Hit]:
    """Nearly all entries have one lastmod.

    Why: it is probably when the file was written, which teaches search engines to ignore it.
    Fix: give each page's last real change, or leave lastmod out.
    """
    return judged(run, lambda sitemap: judge.uniform_lastmod(sitemap, run.limits))


@site_rule("sitemap-extension-limit", Severity.WARNING)
def sitemap_extension_limit(run: RunTables) -> Iterator[Hit]:
    """News or image entries are past Google's limits.

    Why: Google takes 1,000 news entries from the last two days, and 1,000 images for a page.
    Fix: drop the news markup from older articles, and split what is too long.
    """
    began = run.stored.database.scalar(select(runs.c.created).filter_by(id=run.id))
    return judged(run, lambda sitemap: judge.extension_limits(sitemap, began))
