"""What differs from the baseline. Only what both runs observed is compared."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, case, func, literal, select

from seoaudit.extract.fingerprint import shingles, similarity
from seoaudit.extract.robots import Robots
from seoaudit.model import Hit, Kind, Role, Severity
from seoaudit.rules.registry import site_rule
from seoaudit.rules.tables import RunTables, erring, gone
from seoaudit.store import schema
from seoaudit.store.bulk import chunks
from seoaudit.store.coverage import measure
from seoaudit.store.reader import main_texts
from seoaudit.store.runs import Run
from seoaudit.store.schema import Query
from seoaudit.store.views import same_run
from seoaudit.text import fold

_THEN = schema.urls.alias("then_url")
_THEN_PAGE = schema.pages.alias("then_page")
_THEN_OTHER = schema.urls.alias("then_other")
_FEW_LINKS = 5  # a change of fewer is no news, whatever share it is


def _baseline(run: RunTables) -> Run:
    assert run.baseline is not None
    return run.baseline


def _pairs(run: RunTables, query: Query) -> Query:
    # With coalesce, this run is not read through its own index of hashes, which would be at random.
    same = (_THEN.c.run_id == _baseline(run).id) & (_THEN.c.hash == func.coalesce(run.source.c.hash, 0))
    return query.join(_THEN, same).with_hint(_THEN, "urls_by_hash").where(_THEN.c.page)


def _html_pairs(run: RunTables, *evidence: Any) -> Query:
    """A page that was rendered in only one of the runs differs for that reason alone."""
    query = _pairs(run, run.html(*evidence)).join(_THEN_PAGE, same_run(_THEN_PAGE, _THEN.c.id, "url_id"))
    return query.where(_THEN_PAGE.c.observed, _THEN_PAGE.c.rendered == run.page.c.rendered)


def _sides(before: ColumnElement[Any], after: ColumnElement[Any]) -> tuple[ColumnElement[Any], ...]:
    return func.coalesce(before, "none").label("before"), func.coalesce(after, "none").label("after")


def _text(run: RunTables, column: str) -> Query:
    before, after = _THEN_PAGE.c[column], run.page.c[column]
    return _html_pairs(run, *_sides(before, after)).where(before.is_distinct_from(after))


def _named(run: RunTables, query: Query, column: str) -> Query:
    """Those whose column names another URL than it did."""
    query = query.outerjoin(run.target, same_run(run.target, run.source.c[column]))
    query = query.outerjoin(_THEN_OTHER, same_run(_THEN_OTHER, _THEN.c[column]))
    return query.add_columns(*_sides(_THEN_OTHER.c.url, run.target.c.url))


def _both_whole(run: RunTables) -> bool:
    return not run.coverage.gap and not measure(_baseline(run)).gap


@site_rule("became-non-indexable", Severity.ERROR, baseline=True, replaces=("canonical-changed",))
def became_non_indexable(run: RunTables) -> Query:
    """Page was indexable, and no longer is.

    Why: it will drop out of search results.
    Fix: unless this is meant, undo the change that the evidence names.
    """
    source = run.source.c
    # A move is the right way to retire a URL, and an error is became-broken.
    barred = source.indexability.in_(("noindex", "canonicalised", "disallowed"))
    return _pairs(run, run.pages(source.indexability.label("now"))).where(_THEN.c.indexable, barred)


@site_rule("became-indexable", Severity.NOTICE, baseline=True)
def became_indexable(run: RunTables) -> Query:
    """Page was not indexable, and now is.

    Why: it may appear in search results.
    Fix: nothing, if this is meant.
    """
    return _pairs(run, run.pages(_THEN.c.indexability.label("before"))).where(
        run.source.c.indexable, ~_THEN.c.indexable
    )


@site_rule("became-broken", Severity.ERROR, baseline=True)
def became_broken(run: RunTables) -> Query:
    """Page worked, and now answers with an error.

    Why: visitors meet the error, and the page will drop out of search results.
    Fix: restore it, or redirect it to its successor.
    """
    return _pairs(run, run.pages(run.source.c.status)).where(
        _THEN.c.status == 200, gone(run.source) | erring(run.source)
    )


@site_rule("canonical-changed", Severity.WARNING, baseline=True)
def canonical_changed(run: RunTables) -> Query:
    """Canonical names another URL than it did.

    Why: another page may be shown in search results from now on.
    Fix: nothing, if this is meant.
    """
    # Declaring none means much the same as naming itself.
    before, after = func.coalesce(_THEN_OTHER.c.hash, _THEN.c.hash), func.coalesce(run.target.c.hash, _THEN.c.hash)
    return _named(run, _html_pairs(run), "canonical_id").where(before != after)


@site_rule("redirect-target-changed", Severity.NOTICE, baseline=True)
def redirect_target_changed(run: RunTables) -> Query:
    """Redirect ends elsewhere than it did.

    Why: its visitors and its ranking now go to another page.
    Fix: nothing, if this is meant.
    """
    ended = run.target.c.status.is_not(None), _THEN_OTHER.c.status.is_not(None)
    return _named(run, _pairs(run, run.pages()), "final_id").where(*ended, run.target.c.hash != _THEN_OTHER.c.hash)


@site_rule("title-changed", Severity.NOTICE, baseline=True)
def title_changed(run: RunTables) -> Query:
    """Title has changed.

    Why: it is the headline of the search result.
    Fix: nothing, if this is meant.
    """
    return _text(run, "title")


@site_rule("description-changed", Severity.NOTICE, baseline=True)
def description_changed(run: RunTables) -> Query:
    """Meta description has changed.

    Why: it is often the snippet of the search result.
    Fix: nothing, if this is meant.
    """
    return _text(run, "description")


@site_rule("h1-changed", Severity.NOTICE, baseline=True)
def h1_changed(run: RunTables) -> Query:
    """Main heading has changed.

    Why: it tells readers and search engines the subject.
    Fix: nothing, if this is meant.
    """
    return _text(run, "h1")


@site_rule("content-changed", Severity.NOTICE, baseline=True)
def content_changed(run: RunTables) -> Iterator[Hit]:
    """Main text has changed much.

    Why: the page may now match other searches, or have lost a part by mistake.
    Fix: nothing, if this is meant.
    """
    now, then, limits = run.page.c, _THEN_PAGE.c, run.limits
    if run.options.content_selector != _baseline(run).options.content_selector:
        return
    query = _html_pairs(
        run, then.url_id.label("then_id"), then.main_word_count.label("before"), now.main_word_count.label("after")
    )
    differing = func.coalesce(now.content_hash, now.text_hash) != func.coalesce(then.content_hash, then.text_hash)
    for rows in chunks(run.rows(query.where(differing)), 50):
        after = main_texts(run.stored, (row.url_id for row in rows))
        before = main_texts(_baseline(run), (row.then_id for row in rows))
        for row in rows:
            sides = (np.unique(shingles(fold(text))) for text in (after[row.url_id], before[row.then_id]))
            alike, moved = 100 * similarity(*sides), 100 * abs(row.after - row.before)
            if moved > limits.words_changed_percent * row.before or alike < limits.content_kept_percent:
                yield Hit(url_id=row.url_id, words_before=row.before, words_after=row.after, alike=f"{alike:.0f}%")


@site_rule("depth-changed", Severity.NOTICE, baseline=True, complete=True)
def depth_changed(run: RunTables) -> Query:
    """Page is much nearer to the start, or further from it.

    Why: deep pages are crawled less often, and rank lower.
    Fix: if it has sunk and matters, link to it from higher up.
    """
    before, after = _THEN.c.clicks, run.source.c.clicks
    query = _pairs(run, run.indexable_html(before.label("before"), after.label("after")))
    return query.where(func.abs(after - before) >= run.limits.depth_changed_clicks, literal(_both_whole(run)))


@site_rule("link-counts-changed", Severity.NOTICE, baseline=True)
def link_counts_changed(run: RunTables) -> Query:
    """Page has gained or lost many internal links.

    Why: a menu or a template may have changed by mistake.
    Fix: nothing, if this is meant.
    """

    def moved(column: str) -> ColumnElement[bool]:
        change = func.abs(run.source.c[column] - _THEN.c[column])
        return (100 * change > run.limits.links_changed_percent * _THEN.c[column]) & (change >= _FEW_LINKS)

    changed = {"outlinks": moved("outlinks")} | ({"inlinks": moved("inlinks")} if _both_whole(run) else {})
    sides = (("before", _THEN), ("after", run.source))
    evidence = [case((changed[name], url.c[name])).label(f"{name}_{side}") for name in changed for side, url in sides]
    return _html_pairs(run, *evidence).where(changed["outlinks"] | changed.get("inlinks", False))


@site_rule("schema-types-changed", Severity.WARNING, baseline=True)
def schema_types_changed(run: RunTables) -> Iterator[Hit]:
    """Page has lost a type of structured data.

    Why: the rich result that came from it will go.
    Fix: restore the markup, unless it no longer applies.
    """
    before, after = _THEN_PAGE.c.schema_types, run.page.c.schema_types
    for row in run.rows(
        _html_pairs(run, *_sides(before, after)).where(before.is_not(None), before.is_distinct_from(after))
    ):
        yield from (Hit(lost, url_id=row.url_id) for lost in set(row.before.split()) - set(row.after.split()))


@site_rule("robots-txt-changed", Severity.WARNING, baseline=True, sitewide=True)
def robots_txt_changed(run: RunTables) -> Iterator[Hit]:
    """The rules of robots.txt have changed.

    Why: one line can close a whole section to search engines.
    Fix: check that the lines in the evidence are meant.
    """
    now, then = schema.hosts, schema.hosts.alias()
    query = select(now.c.origin, now.c.robots, then.c.robots.label("before"))
    query = query.join_from(now, then, (then.c.run_id == _baseline(run).id) & (then.c.id == now.c.id))
    read = [
        condition for host in (now, then) for condition in (host.c.robots.is_not(None), host.c.robots_problem.is_(None))
    ]
    for row in run.rows(query.where(now.c.run_id == run.id, *read)):
        before, after = map(_robots_rules, (row.before, row.robots))
        if before != after:
            yield Hit(
                f"{row.origin}/robots.txt",
                added=sorted(after - before)[:10] or None,
                removed=sorted(before - after)[:10] or None,
            )


def _robots_rules(body: bytes) -> set[str]:
    groups = Robots(body).groups.values()
    return {f"{rule.field.capitalize()}: {rule.value} ({group.agent})" for group in groups for rule in group.rules}


@site_rule("sitemap-membership-changed", Severity.NOTICE, baseline=True, sitewide=True)
def sitemap_membership_changed(run: RunTables) -> Iterator[Hit]:
    """The sitemaps list other URLs than they did.

    Why: a sitemap that shrinks much is often a generator that failed.
    Fix: check that the dropped URLs are meant to go.
    """
    sides = _baseline(run), run.stored
    if any(_unread_sitemaps(side) or side.options.mode == "validate" or side.site.known_only for side in sides):
        return
    before, after = (np.sort(np.fromiter((row.hash for row in run.rows(_entries(side))), np.int64)) for side in sides)
    dropped, added = np.setdiff1d(before, after, True), np.setdiff1d(after, before, True)
    if len(dropped) or len(added):
        shrank = 100 * (len(before) - len(after)) > run.limits.sitemap_shrink_percent * len(before)
        example = (
            select(schema.urls.c.url).filter_by(run_id=sides[0].id).where(schema.urls.c.hash.in_(dropped[:3].tolist()))
        )
        examples = sorted(row.url for row in run.rows(example)) or None
        yield Hit(
            severity=Severity.WARNING if shrank else None, added=len(added), dropped=len(dropped), such_as=examples
        )


def _entries(run: Run) -> Query:
    link, url = schema.links.c, schema.urls.c
    query = select(url.hash).distinct().join_from(schema.links, schema.urls, same_run(schema.urls, link.target_id))
    return query.where(link.run_id == run.id, link.kind == int(Kind.SITEMAP_ENTRY))


def _unread_sitemaps(run: Run) -> bool:
    url = schema.urls.c
    unread = url.status.is_(None) | url.reason.is_not(None) | (url.status >= 500) | url.status.in_((401, 403, 429))
    query = (
        select(url.id)
        .filter_by(run_id=run.id)
        .where(url.role.in_((int(Role.SITEMAP), int(Role.GUESSED_SITEMAP))), unread)
    )
    return run.options.scope == "page" or bool(run.database.read(query.limit(1)))
