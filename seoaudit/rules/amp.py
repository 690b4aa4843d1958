"""AMP: pages and the AMP versions that they are paired with."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import FromClause, func, select

from seoaudit.limits import Limits
from seoaudit.model import Hit, Kind, Page, Severity
from seoaudit.rules.registry import page_rule, site_rule
from seoaudit.rules.tables import Condition, RunTables, erring, gone, unless
from seoaudit.store import schema
from seoaudit.store.schema import Query
from seoaudit.store.views import same_run

_CANONICAL_FAULTS = ("to-4xx", "to-5xx", "to-redirect", "to-noindex", "to-disallowed", "chain")


def _not_200(url: FromClause) -> Condition:
    return gone(url) | erring(url) | url.c.redirect_id.is_not(None)


def _unfit(url: FromClause) -> Condition:
    """It cannot serve as a canonical."""
    return _not_200(url) | url.c.noindex | url.c.disallowed.is_not(None) | (url.c.canonical_id != url.c.id)


def _versions(run: RunTables, *evidence: Any) -> Query:
    """Indexable pages as `source`, with the URL that their amphtml link names as `target`."""
    link = run.link.c
    return (
        select(link.source_id.label("url_id"), run.target.c.url.label("target"), *evidence)
        .select_from(run.link)
        .join(run.source, same_run(run.source, link.source_id))
        .join(run.target, same_run(run.target, link.target_id))
        .where(link.run_id == run.id, link.kind == int(Kind.AMP), run.source.c.indexable)
    )


def _seen_versions(run: RunTables, *evidence: Any) -> Query:
    """Those whose target was seen whole, with its row as `page`."""
    query = _versions(run, *evidence).join(run.page, same_run(run.page, run.target.c.id, "url_id"))
    return query.where(run.page.c.observed)


def _canonicals(run: RunTables, *evidence: Any) -> Query:
    """AMP pages as `source`, with the other page that is their canonical as `target`."""
    query = run.canonical_targets(*evidence).join(run.page, same_run(run.page, run.source.c.id, "url_id"))
    return query.where(run.page.c.amp, run.source.c.redirect_id.is_(None))


@site_rule("amp-not-200", Severity.ERROR)
def amp_not_200(run: RunTables) -> Query:
    """AMP link names a URL that redirects or fails.

    Why: the AMP version cannot be used.
    Fix: name the working AMP URL, or remove the link if AMP is retired.
    """
    return _versions(run, run.target.c.status).where(_not_200(run.target))


@site_rule("amp-not-indexable", Severity.WARNING)
def amp_not_indexable(run: RunTables) -> Query:
    """AMP version is noindex or barred by robots.txt.

    Why: search engines will not serve it.
    Fix: lift the restriction, or remove the amphtml link.
    """
    target = run.target.c
    barred = target.noindex | target.disallowed.is_not(None)
    return _versions(run, target.indexability.label("reason")).where(barred, unless(_not_200(run.target)))


@page_rule("amp-canonical-missing", Severity.ERROR)
def amp_canonical_missing(page: Page, limits: Limits) -> Iterator[Hit]:
    """AMP page has no canonical.

    Why: without one it is not valid AMP.
    Fix: name the ordinary page, or the AMP page itself if there is no other.
    """
    if page.doc.amp and not page.canonicals:
        yield Hit()


@site_rule("amp-canonical-bad", Severity.ERROR, replaces=tuple(f"canonical-{fault}" for fault in _CANONICAL_FAULTS))
def amp_canonical_bad(run: RunTables) -> Query:
    """AMP page's canonical cannot be indexed.

    Why: an AMP page is shown only on behalf of its canonical.
    Fix: name the working, indexable page that it is a version of.
    """
    target = run.target.c
    return _canonicals(run, target.status, target.indexability.label("reason")).where(_unfit(run.target))


@site_rule("amp-pair-broken", Severity.WARNING)
def amp_pair_broken(run: RunTables) -> Iterator[Hit]:
    """Page and its AMP version do not name each other.

    Why: search engines pair them only if the amphtml link and the canonical agree.
    Fix: point amphtml at the AMP page, and the AMP page's canonical back.
    """
    target, other = run.target.c, schema.pages.alias("other")
    for row in run.rows(_seen_versions(run).where(~run.page.c.amp)):
        yield Hit(row.target, url_id=row.url_id, fault="amphtml names a page that is not AMP")
    astray = _seen_versions(run, run.final.c.url).join(run.final, same_run(run.final, target.canonical_id))
    elsewhere = run.final.c.id != run.source.c.id, run.final.c.id != target.id, unless(_unfit(run.final))
    for row in run.rows(astray.where(run.page.c.amp, *elsewhere)):
        yield Hit(row.target, url_id=row.url_id, fault=f"the AMP page's canonical is {row.url}")
    links = select(func.count()).where(same_run(run.link, target.id, "source_id"), run.link.c.kind == int(Kind.AMP))
    unpaired = _canonicals(run).join(other, same_run(other, target.id, "url_id"))
    silent = other.c.observed, ~other.c.amp, unless(_unfit(run.target)), links.scalar_subquery() == 0
    # One that some other page claims is reported there.
    for row in run.rows(unpaired.where(*silent, ~run.is_linked(run.source, Kind.AMP))):
        yield Hit(row.target, url_id=row.url_id, fault="the canonical page has no amphtml link")


@site_rule("amp-self-indexable", Severity.WARNING)
def amp_self_indexable(run: RunTables) -> Query:
    """Paired AMP page is its own canonical.

    Why: it competes with the page that it is a version of.
    Fix: name that page as the canonical.
    """
    target = run.target.c
    query = _seen_versions(run).where(run.page.c.amp, target.canonical_id == target.id, target.id != run.source.c.id)
    columns = target.id.label("url_id"), func.min(run.source.c.url).label("version_of")
    return query.with_only_columns(*columns).where(target.indexable).group_by(target.id)
