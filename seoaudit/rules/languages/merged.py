"""The annotations of tags, headers and sitemaps as one table."""

from typing import Any

from sqlalchemy import FromClause, func, select

from seoaudit.model import Kind
from seoaudit.rules.languages.codes import DEFAULT, hreflang_fault
from seoaudit.rules.tables import Condition, RunTables
from seoaudit.store.schema import Query

KINDS = (Kind.HREFLANG, Kind.SITEMAP_HREFLANG)


def is_annotation(run: RunTables) -> tuple[Condition, ...]:
    return run.link.c.run_id == run.id, run.link.c.kind.in_([int(kind) for kind in KINDS])


def annotations(run: RunTables, *evidence: Any) -> Query:
    """Each annotation as `link`, with the page that it is about as `source` and the URL that it names as `target`."""
    link, source, target = run.link.c, run.source.c, run.target.c
    return (
        select(source.id.label("url_id"), *evidence)
        .select_from(run.link)
        .join(run.source, (source.run_id == run.id) & (source.id == func.coalesce(link.owner_id, link.source_id)))
        .join(run.target, (target.run_id == run.id) & (target.id == link.target_id))
        .where(*is_annotation(run), source.status == 200, source.redirect_id.is_(None))
    )


def in_force(run: RunTables, *evidence: Any) -> Query:
    """The annotations of indexable pages. Search engines read no others."""
    return annotations(run, *evidence).where(run.source.c.indexable)


def distinct(run: RunTables, column: str) -> list[str]:
    return [row[0] for row in run.rows(select(run.link.c[column]).where(*is_annotation(run)).distinct())]


def names_language(run: RunTables) -> Condition:
    """The code is valid, and is not the fallback."""
    return run.link.c.text.in_([x for x in distinct(run, "text") if x != DEFAULT and not hreflang_fault(x)])


def meant(url: FromClause) -> Any:
    """The id of the page that a URL stands for, by its redirect or its canonical."""
    return func.coalesce(url.c.final_id, url.c.canonical_id, url.c.id)
