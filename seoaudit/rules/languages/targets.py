"""The pages that hreflang annotations name, and whether they answer in kind."""

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from typing import Any

from sqlalchemy import case, func, select

from seoaudit.model import Hit, Role, Severity, Want
from seoaudit.rules.languages.codes import DEFAULT
from seoaudit.rules.languages.merged import annotations, in_force, meant, names_language
from seoaudit.rules.registry import site_rule
from seoaudit.rules.tables import Condition, RunTables, erring, gone, unless, verified
from seoaudit.store.schema import BY_TARGET, Query
from seoaudit.store.views import same_run


def _others(run: RunTables, *evidence: Any) -> Query:
    """Annotations that name another URL, which robots.txt does not bar."""
    target = run.target.c
    query = in_force(run, target.url.label("target"), *evidence)
    return query.where(target.id != run.source.c.id, target.disallowed.is_(None))


def _served(run: RunTables) -> Condition:
    return (run.target.c.status == 200) & verified(run.target) & run.target.c.redirect_id.is_(None)


def _unread_sitemaps(run: RunTables) -> bool:
    source = run.source.c
    read = (source.status.between(200, 399) & source.reason.is_(None)) | gone(run.source)
    return bool(list(run.rows(run.urls().where(source.role == int(Role.SITEMAP), unless(read)).limit(1))))


@site_rule("hreflang-no-return", Severity.ERROR)
def hreflang_no_return(run: RunTables) -> Query:
    """Hreflang target does not name this page in return.

    Why: search engines ignore a pair that points only one way.
    Fix: list the same set on both pages.
    """
    target = run.target.c
    seen = (target.got == int(Want.BODY)) & target.reason.is_(None) & func.coalesce(run.page.c.observed, True)
    suspect = target.indexable & _served(run) & seen
    if _unread_sitemaps(run):  # the return may be in one of them
        suspect &= run.link.c.owner_id.is_(None)
    own, other = run.source.c.id, meant(run.target)
    named = annotations(
        run,
        case((own < other, own), else_=other).label("low"),
        case((own < other, other), else_=own).label("high"),
        case((suspect & run.source.c.indexable, target.url)).label("target"),
        run.link.c.text,
    ).outerjoin(run.page, same_run(run.page, target.id, "url_id"))
    row = named.where(own != other).subquery().c
    first, url = func.min(row.url_id), func.min(row.target)
    # Grouping by the pair takes the place of a look-up, for which annotations in sitemaps have no index.
    pairs = select(first.label("url_id"), url.label("target"), func.min(row.text).label("code"))
    return pairs.group_by(row.low, row.high).having(first == func.max(row.url_id), func.count(row.target) > 0)


def _to_copies(run: RunTables, *, returning: bool) -> Query:
    """Annotations that name a canonicalised URL, by whether its canonical names the annotated page."""
    target, link = run.target.c, run.link.c
    copy = _served(run) & ~target.noindex & (target.canonical_id != target.id)
    back = run.link.alias("back")
    returned = (
        select(back.c.number)
        .where(same_run(back, run.source.c.id, "target_id"), back.c.kind == link.kind)
        .where(func.coalesce(back.c.owner_id, back.c.source_id) == target.canonical_id)
        .with_hint(back, BY_TARGET)
        .exists()
    ) & (target.canonical_id != run.source.c.id)
    query = _others(run, run.final.c.url.label("canonical")).join(run.final, same_run(run.final, target.canonical_id))
    return query.where(copy, returned if returning else ~returned)


@site_rule("hreflang-return-non-canonical", Severity.WARNING)
def hreflang_return_non_canonical(run: RunTables) -> Query:
    """Return link names a copy of the page that it answers.

    Why: the canonical page names this one and is not named back, so the pair may be ignored.
    Fix: name the canonical URL.
    """
    return _to_copies(run, returning=True)


@site_rule("hreflang-to-canonicalised", Severity.ERROR)
def hreflang_to_canonicalised(run: RunTables) -> Query:
    """Hreflang names a page whose canonical is another.

    Why: only canonical pages are shown, so that language version is lost.
    Fix: name the canonical URL, or make the version its own canonical.
    """
    return _to_copies(run, returning=False)


@site_rule("hreflang-return-code-differs", Severity.ERROR)
def hreflang_return_code_differs(run: RunTables) -> Iterator[Hit]:
    """Hreflang gives a page another code than it gives itself.

    Why: search engines cannot tell which audience that page is for.
    Fix: use the same code for a URL on every version.
    """
    source, target = run.source.c, run.target.c
    query = in_force(run, target.id, target.url, run.link.c.text).where(names_language(run), target.indexable)
    # A target's word on itself comes first.
    ordered = query.order_by(target.id, case((source.id == target.id, 0), else_=source.id))
    own_id, own = 0, set[str]()
    for (url_id, target_id, url), rows in groupby(run.rows(ordered), attrgetter("url_id", "id", "url")):
        codes = {row.text for row in rows}
        if url_id == target_id:
            own_id, own = target_id, codes
        elif target_id == own_id and not codes & own:
            yield Hit(url, url_id=url_id, called=sorted(codes), calls_itself=sorted(own))


@site_rule("hreflang-to-broken", Severity.ERROR)
def hreflang_to_broken(run: RunTables) -> Query:
    """Hreflang names a page that is missing or fails.

    Why: that language version cannot be shown.
    Fix: name a page that works, or remove the entry.
    """
    return _others(run, run.target.c.status).where(gone(run.target) | erring(run.target))


@site_rule("hreflang-to-redirect", Severity.WARNING)
def hreflang_to_redirect(run: RunTables) -> Iterator[Hit]:
    """Hreflang names a redirect.

    Why: the pair is confirmed only between final URLs. An x-default may redirect by language on purpose.
    Fix: name the URL where the redirect ends.
    """
    target = run.target.c
    query = _others(run, target.status, run.final.c.url, func.min(run.link.c.text).label("code"))
    query = query.outerjoin(run.final, same_run(run.final, target.final_id)).where(target.redirect_id.is_not(None))
    for row in run.rows(query.group_by(run.source.c.id, target.id, target.url, target.status, run.final.c.url)):
        severity = Severity.NOTICE if row.code == DEFAULT else None
        yield Hit(row.target, url_id=row.url_id, severity=severity, code=row.code, status=row.status, ends_at=row.url)


@site_rule("hreflang-to-noindex", Severity.ERROR)
def hreflang_to_noindex(run: RunTables) -> Query:
    """Hreflang names a noindex page.

    Why: that language version is kept out of the results.
    Fix: take the noindex off, or remove the entry.
    """
    query = _others(run, run.link.c.text.label("code")).where(_served(run), run.target.c.noindex)
    return query.order_by(run.link.c.text)


@site_rule("hreflang-to-disallowed", Severity.ERROR)
def hreflang_to_disallowed(run: RunTables) -> Query:
    """Hreflang names a URL that robots.txt bars.

    Why: search engines cannot read its return link.
    Fix: allow that URL, or remove the entry.
    """
    target = run.target.c
    return in_force(run, target.url.label("target"), target.disallowed.label("rule")).where(
        target.disallowed.is_not(None)
    )


@site_rule("hreflang-target-unlinked", Severity.NOTICE, complete=True)
def hreflang_target_unlinked(run: RunTables) -> Query:
    """Language version has no links to it.

    Why: visitors cannot switch to it, and it gains nothing from the site's links.
    Fix: link to it, for example from a language menu.
    """
    target = run.target
    query = _others(run).with_only_columns(target.c.id.label("url_id"), func.min(run.source.c.url).label("named_by"))
    # One that is in a sitemap or list is reported as an orphan.
    return query.where(target.c.indexable, run.is_unlinked(target), ~run.is_submitted(target)).group_by(target.c.id)
