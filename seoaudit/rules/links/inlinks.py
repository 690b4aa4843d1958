"""How well a page is linked to."""

from collections.abc import Iterator

from sqlalchemy import case, func, select

from seoaudit.model import Hit, Kind, Mark, Severity
from seoaudit.rules.registry import site_rule
from seoaudit.rules.tables import Condition, RunTables
from seoaudit.store import schema
from seoaudit.store.bulk import chunks
from seoaudit.store.schema import AnyRow, Query
from seoaudit.store.views import same_run

MAX_STEPS_SHOWN = 12
_INLINK, _LINKER = schema.links.alias("inlink"), schema.urls.alias("linker")
_MAY_BE_INDEXED = _LINKER.c.indexable.is_(None) | _LINKER.c.indexable


def _linkers(run: RunTables, *conditions: Condition) -> Query:
    """A subquery of the other pages that link to `source`."""
    own = run.source.c.id
    return (
        select(_LINKER.c.url)
        .select_from(_INLINK.join(_LINKER, same_run(_LINKER, _INLINK.c.source_id)))
        .where(same_run(_INLINK, own, "target_id"), _INLINK.c.kind == int(Kind.ANCHOR), _INLINK.c.source_id != own)
        .where(*conditions)
        .with_hint(_INLINK, schema.BY_TARGET)
    )


def _linked(run: RunTables, *conditions: Condition, by: Condition | None = None) -> Query:
    """Inner pages whose inlinks are all direct, so that the counts tell the whole story. One linker is named."""
    source, other = run.source.c, schema.urls.alias()
    led_to = select(other.c.final_id).where(
        other.c.run_id == run.id, other.c.final_id.is_not(None), other.c.inlinks > 0
    )
    linkers = _linkers(run) if by is None else _linkers(run, by)
    example = linkers.with_only_columns(func.min(_LINKER.c.url)).scalar_subquery().label("linked_from")
    inner = source.id.not_in([run.home_id, *run.front_ids])
    query = run.indexable_html(source.inlinks, example)
    return query.where(source.inlinks > 0, inner, source.id.not_in(led_to), *conditions, linkers.exists())


@site_rule("inlinks-nofollow-only", Severity.WARNING, complete=True)
def inlinks_nofollow_only(run: RunTables) -> Query:
    """Every link to this page is nofollow.

    Why: search engines may not find it, and give it no weight from the site.
    Fix: link to it plainly, or make it noindex if it is not meant to be found.
    """
    return _linked(run, run.source.c.followed_inlinks == 0)


@site_rule("inlinks-mixed-follow", Severity.NOTICE)
def inlinks_mixed_follow(run: RunTables) -> Query:
    """Some links to this page are nofollow and some are not.

    Why: the nofollow keeps no crawler away, and only withholds weight.
    Fix: treat all links to the page alike.
    """
    source = run.source.c
    # The marks are read by the whole key: asked for a column that the index lacks, SQLite would scan all anchors.
    same = (column == _INLINK.c[column.name] for column in run.link.primary_key)
    nofollow = select(run.link.c.number).where(*same, run.link.c.marks.bitwise_and(Mark.NOFOLLOW) != 0)
    marked = nofollow.exists()
    query = _linked(run, source.followed_inlinks > 0, source.followed_inlinks < source.inlinks, by=marked)
    return query.add_columns(source.followed_inlinks.label("followed"))


@site_rule("inlinks-from-non-indexable-only", Severity.WARNING, complete=True)
def inlinks_from_non_indexable_only(run: RunTables) -> Query:
    """Only pages that cannot be indexed link to this one.

    Why: search engines visit such pages less and less, and may stop counting their links.
    Fix: link to it from an indexable page.
    """
    return _linked(run, run.source.c.followed_inlinks > 0, ~_linkers(run, _MAY_BE_INDEXED).exists())


@site_rule("inlinks-single", Severity.NOTICE, complete=True)
def inlinks_single(run: RunTables) -> Query:
    """Only one page links to this one.

    Why: it gets little weight, and one edit would make it an orphan.
    Fix: link to it from related pages.
    """
    source = run.source.c
    alone = source.inlinks == 1, source.followed_inlinks == 1, source.clicks.is_not(None)
    return _linked(run, *alone, ~run.is_linked(run.source, Kind.NEXT), by=_MAY_BE_INDEXED)


@site_rule("orphan-page", Severity.WARNING, complete=True)
def orphan_page(run: RunTables) -> Query:
    """No page links to this one.

    Why: visitors cannot browse to it, and search engines give it little weight.
    Fix: link to it from a related page, or retire it.
    """
    source = run.source
    known_from = case((source.c.listed, "the given URLs"), else_="a sitemap").label("known_from")
    return run.indexable_html(known_from).where(run.is_unlinked(source), run.is_submitted(source))


@site_rule("isolated-page", Severity.WARNING, complete=True)
def isolated_page(run: RunTables) -> Query:
    """Page has links to it, but no path of clicks from the start.

    Why: the pages that link to it are themselves cut off from the site.
    Fix: link to it, or to the page that leads to it, from the main part of the site.
    """
    source = run.source.c
    return _linked(run, source.clicks.is_(None), source.followed_inlinks > 0, by=_MAY_BE_INDEXED)


@site_rule("page-too-deep", Severity.NOTICE)
def page_too_deep(run: RunTables) -> Iterator[Hit]:
    """Page is many clicks from the start.

    Why: deep pages are crawled less often, and few visitors get that far.
    Fix: link to it from a page nearer the top, such as a category or a hub.
    """
    source, limit = run.source.c, run.limits.max_click_depth
    steps = source.url, source.parent_id
    for rows in chunks(run.rows(run.indexable_html(source.clicks, *steps).where(source.clicks > limit))):
        known = {row.url_id: row for row in rows}
        for _ in range(MAX_STEPS_SHOWN):
            if parents := {row.parent_id for row in known.values()} - known.keys() - {None}:
                known |= {row.url_id: row for row in run.rows(run.urls(*steps).where(source.id.in_(parents)))}
        for row in rows:
            yield Hit(url_id=row.url_id, clicks=row.clicks, limit=limit, path=_path(row, known))


def _path(row: AnyRow, known: dict[int, AnyRow]) -> str:
    trail = [row.url]
    while row.parent_id and len(trail) < MAX_STEPS_SHOWN:
        row = known[row.parent_id]
        trail.append(row.url)
    return ("... -> " if row.parent_id else "") + " -> ".join(reversed(trail))
