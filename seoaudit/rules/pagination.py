"""Lists that run over several pages.

Manuals and blogs also chain their pages with rel=next, so it takes page numbers in the URLs to make a list.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from sqlalchemy import select

from seoaudit.limits import Limits
from seoaudit.model import Hit, Kind, Page, Severity
from seoaudit.rules.links.anchors import anchors
from seoaudit.rules.memo import per_page
from seoaudit.rules.registry import page_rule, site_rule
from seoaudit.rules.series import place_of
from seoaudit.rules.tables import RunTables, failing, unless
from seoaudit.store import schema
from seoaudit.store.schema import AnyRow, Query
from seoaudit.store.views import same_run

_RELATIONS = {Kind.NEXT: "next", Kind.PREV: "prev"}
_AMBIGUOUS = re.compile(r"[?&](?:p|start)=", re.I)  # also a product, a date or a second of a video


def _in_one_list(one: str, other: str) -> bool:
    first, second = place_of(one), place_of(other)
    return first.series == second.series and max(first.number, second.number) > 1


@per_page
def _neighbours(page: Page) -> list[tuple[str, str]]:
    links = (x for x in page.doc.links if x.kind in _RELATIONS)
    return sorted({(_RELATIONS[x.kind], x.url) for x in links if x.url})


def _references(run: RunTables, kinds: Iterable[Kind], *evidence: Any) -> Query:
    """Each `link` of these kinds, from the page `source` to the internal `target`."""
    link, source, target = run.link.c, run.source.c, run.target.c
    ends = run.link.join(run.source, same_run(run.source, link.source_id))
    return (
        select(source.id.label("url_id"), source.url, link.target_id, target.url.label("target"), *evidence)
        .select_from(ends.join(run.target, same_run(run.target, link.target_id)))
        .where(link.run_id == run.id, link.kind.in_([int(kind) for kind in kinds]), target.internal)
        .where(source.status == 200, source.redirect_id.is_(None))
    )


def _steps(run: RunTables, references: Query) -> Iterator[AnyRow]:
    return (row for row in run.rows(references) if _in_one_list(row.url, row.target))


def _goes_back(step: AnyRow) -> bool:
    return place_of(step.target).number <= place_of(step.url).number


@page_rule("pagination-canonical-to-first", Severity.WARNING, replaces=("canonicalised", "canonical-target-dissimilar"))
def pagination_canonical_to_first(page: Page, limits: Limits) -> Iterator[Hit]:
    """Later page of a list names the first as canonical.

    Why: it is no copy of the first, and the items that only it links to may go unfound.
    Fix: have each page of the list name itself.
    """
    if (canonical := page.canonical) and canonical != page.url:
        own, named = place_of(page.url), place_of(canonical)
        sure = not _AMBIGUOUS.search(page.url) or _neighbours(page)
        if own.series == named.series and named.number <= 1 < own.number and sure:
            yield Hit(canonical)


@page_rule("pagination-not-anchored", Severity.WARNING)
def pagination_not_anchored(page: Page, limits: Limits) -> Iterator[Hit]:
    """Next or previous page of a list has no link.

    Why: Google does not use rel=next and rel=prev, and goes through a list by its anchors.
    Fix: add a plain link to that page, also where a script loads more items.
    """
    for relation, url in _neighbours(page):
        if url == page.url or url in (targets := anchors(page).targets) or not _in_one_list(page.url, url):
            continue
        if place_of(url) not in map(place_of, filter(None, targets)):
            yield Hit(url, rel=relation)


@page_rule("pagination-multiple", Severity.NOTICE)
def pagination_multiple(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page names several next or previous pages.

    Why: the order of the series is unclear.
    Fix: keep one of each; a theme and a plugin often each add their own.
    """
    for relation, pairs in groupby(_neighbours(page), lambda pair: pair[0]):
        if len(named := [url for _, url in pairs]) > 1:
            yield Hit(relation, urls=named)


@site_rule("pagination-target-not-200", Severity.WARNING)
def pagination_target_not_200(run: RunTables) -> Iterator[Hit]:
    """Next or previous page redirects or fails.

    Why: the series is broken off, or takes a detour.
    Fix: name the URL that answers 200, and no next page on the last one.
    """
    target = run.target.c
    query = _references(run, _RELATIONS, target.status, target.reason, target.chain)
    for row in _steps(run, query.where(failing(run.target) | target.redirect_id.is_not(None))):
        yield Hit(row.target, url_id=row.url_id, status=row.status, reason=row.reason, chain=row.chain)


@site_rule("pagination-unlinked", Severity.WARNING, complete=True)
def pagination_unlinked(run: RunTables) -> Iterator[Hit]:
    """No page links to this page of a list.

    Why: only rel=next or rel=prev leads here, which visitors and Google do not follow.
    Fix: link to it from its neighbours.
    """
    target = run.target
    # One that is in a sitemap or list is reported as an orphan.
    query = _references(run, _RELATIONS).where(target.c.indexable, run.is_unlinked(target), ~run.is_submitted(target))
    for _, steps in groupby(_steps(run, query.order_by(run.target.c.id + 0)), lambda step: step.target_id):
        if place_of((step := min(steps, key=lambda step: step.url)).target).number > 1:
            yield Hit(url_id=step.target_id, named_by=step.url)


@site_rule("pagination-non-indexable", Severity.NOTICE)
def pagination_non_indexable(run: RunTables) -> Iterator[Hit]:
    """Page of a list is noindex or barred by robots.txt.

    Why: search engines may stop following the list to its older items.
    Fix: let the list be indexed, or make sure that its items have other links.
    """
    barred = run.target.c.indexability.in_(("noindex", "disallowed"))
    # A list that is hidden from its first page on, such as search results, is meant to be.
    query = _references(run, _RELATIONS, run.target.c.indexability).where(barred, run.source.c.indexable)
    for _, steps in groupby(_steps(run, query.order_by(run.target.c.id + 0)), lambda step: step.target_id):
        step = min(steps, key=lambda step: step.url)
        yield Hit(url_id=step.target_id, cause=step.indexability, named_by=step.url)


@site_rule("pagination-loop", Severity.NOTICE)
def pagination_loop(run: RunTables) -> Iterator[Hit]:
    """Next page of a list is this one or an earlier one.

    Why: the list seems to have no end.
    Fix: name the following page, or none on the last.
    """
    query = _references(run, [Kind.NEXT])
    following = {step.url_id: step.target_id for step in _steps(run, query.order_by(run.link.c.number))}
    looping = set()
    while following:
        member, after = following.popitem()
        trail = [member, after]
        while trail[-1] in following:
            trail.append(following.pop(trail[-1]))
        looping.update(trail[trail.index(trail[-1]) : -1])
    for step in _steps(run, query) if looping else ():
        if step.url_id in looping and step.target_id in looping and _goes_back(step):
            yield Hit(step.target, url_id=step.url_id, rel="next")


@site_rule("pagination-not-reciprocal", Severity.NOTICE)
def pagination_not_reciprocal(run: RunTables) -> Iterator[Hit]:
    """Next page of a list does not name this one as previous.

    Why: the two pages disagree about the order of the list.
    Fix: have rel=prev on the next page name this one.
    """
    link, back, previous = run.link.c, schema.links.alias(), schema.urls.alias()
    query = (
        _references(run, [Kind.NEXT], previous.c.url.label("previous"))
        .join(run.page, same_run(run.page, link.target_id, "url_id"))
        .outerjoin(back, same_run(back, link.target_id, "source_id") & (back.c.kind == int(Kind.PREV)))
        .outerjoin(previous, same_run(previous, back.c.target_id))
        .where(run.page.c.observed, unless(run.source.c.indexability == "canonicalised"))
        .order_by(link.source_id)
    )
    for _, group in groupby(_steps(run, query), lambda step: step.url_id):
        step, *_ = steps = list(group)
        named = sorted({step.previous for step in steps if step.previous})
        single = len({step.target for step in steps}) == 1
        if single and not _goes_back(step) and place_of(step.url) not in map(place_of, named):
            yield Hit(step.target, url_id=step.url_id, its_prev=named or "none")
