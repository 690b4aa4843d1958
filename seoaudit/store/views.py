"""The tables that users see. Exports, the Python API and the SQL views all read these columns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sqlalchemy import (
    Boolean,
    ColumnElement,
    Connection,
    FromClause,
    Integer,
    and_,
    case,
    cast,
    func,
    select,
    type_coerce,
)

from seoaudit.model import Kind, Mark, Position, Role
from seoaudit.store.blobs import MainText
from seoaudit.store.schema import BY_TARGET, Query, facts, fields, findings, images, links, mappings, pages, runs, urls

_LOAD_OUTCOMES = {"loaded": "fetched", "failed": "failed", "blocked": "blocked", "disallowed": "blocked"}
RESOURCE_KINDS = [int(kind) for kind in Kind if kind.is_resource]
_source = urls.alias("source")
_target = urls.alias("target")


@dataclass(frozen=True)
class View:
    """`query` has every run's rows. `subject` is the URL that a row belongs to, and `order` sorts that URL's rows."""

    name: str
    query: Query
    subject: FromClause
    order: tuple[ColumnElement[Any], ...] = ()

    @property
    def columns(self) -> list[str]:
        return list(self.query.selected_columns.keys())


def same_run(table: FromClause, column: ColumnElement[Any], key: str = "id") -> ColumnElement[bool]:
    """Joins `table` by its key to an id column of another table."""
    return and_(table.c.run_id == column.table.c.run_id, table.c[key] == column)


def _named(numbers: type[Kind] | type[Position], column: ColumnElement[Any]) -> ColumnElement[str]:
    return case({int(member): member.name.lower() for member in numbers}, value=column)


def _answer(url: FromClause, final: FromClause) -> dict[str, ColumnElement[Any]]:
    """A chain that loops has no end."""
    redirects = url.c.redirect_id.is_not(None)
    return {
        "status": func.coalesce(url.c.bounce_status, url.c.status),
        "final_url": case((redirects, final.c.url), (url.c.status.is_not(None), url.c.url)),
        "final_status": case((redirects, final.c.status), else_=url.c.status),
    }


def _select(**columns: ColumnElement[Any]) -> Query:
    return select(*(column.label(name) for name, column in columns.items()))


def _pages() -> View:
    canonical, final, parent = urls.alias("canonical"), urls.alias("final"), urls.alias("parent")
    url, answer = _source.c, _answer(_source, final)
    query = (
        _select(
            url=url.url,
            outcome=url.outcome,
            reason=url.reason,
            status=answer["status"],
            content_type=url.content_type,
            depth=url.depth,
            indexable=url.indexable,
            indexability_reason=url.indexability,
            **{name: pages.c[name] for name in ("title", "description", "keywords", "h1", "h2")},
            canonical=canonical.c.url,
            meta_robots=pages.c.meta_robots,
            x_robots_tag=url.x_robots_tag,
            word_count=pages.c.main_word_count,
            bytes=url.size,
            response_ms=url.response_ms,
            inlinks=url.inlinks,
            outlinks=url.outlinks,
            redirect_to=case(
                (url.bounce_status.is_not(None), func.coalesce(_target.c.url, url.url)), else_=_target.c.url
            ),
            final_url=answer["final_url"],
            final_status=answer["final_status"],
            rendered=pages.c.rendered,
            redirect_chain=url.chain,
            reason_detail=url.note,
            reached_from=parent.c.url,
            pagerank=url.pagerank,
            **{name: pages.c[name] for name in ("render_reason", "render_ms", "render_error")},
        )
        .select_from(_source)
        .outerjoin(pages, same_run(pages, url.id, "url_id"))
        .outerjoin(canonical, same_run(canonical, url.canonical_id))
        .outerjoin(_target, same_run(_target, url.redirect_id))
        .outerjoin(final, same_run(final, url.final_id))
        .outerjoin(parent, same_run(parent, url.parent_id))
        .where(url.page)
    )
    return View("pages", query, _source)


def _issues() -> View:
    finding = findings.c
    query = _select(
        rule=finding.rule,
        severity=finding.severity,
        category=finding.category,
        url=_source.c.url,
        target=finding.target,
        detail=finding.detail,
    ).join_from(_source, findings, same_run(findings, _source.c.id, "url_id"))
    return View("issues", query, _source, (finding.rule, finding.target_hash))


def _links() -> View:
    final = urls.alias("final")
    link, answer = links.c, _answer(_target, final)
    query = (
        _select(
            source=_source.c.url,
            target=func.coalesce(_target.c.url, link.href),
            anchor=link.text,
            rel=link.rel,
            internal=type_coerce(func.coalesce(_target.c.internal, False), Boolean),
            in_content=link.marks.bitwise_and(Mark.IN_CONTENT) != 0,
            position=_named(Position, link.position),
            status=answer["status"],
            redirect_chain=_target.c.chain,
            final_url=answer["final_url"],
            final_status=answer["final_status"],
            href=link.href,
            outcome=_target.c.outcome,
            reason=_target.c.reason,
        )
        .join_from(_source, links, same_run(links, _source.c.id, "source_id") & (link.kind == int(Kind.ANCHOR)))
        .outerjoin(_target, same_run(_target, link.target_id))
        .outerjoin(final, same_run(final, _target.c.final_id))
    )
    return View("links", query, _source, (link.number,))


def _file(final: FromClause) -> dict[str, ColumnElement[Any]]:
    """A resource's own status, and the size of the file that it leads to. An error page's size is not the file's."""
    return {"status": _target.c.status, "bytes": case((final.c.status == 200, final.c.size))}


def _end_of_target(final: FromClause) -> ColumnElement[bool]:
    return and_(final.c.run_id == _target.c.run_id, final.c.id == func.coalesce(_target.c.final_id, _target.c.id))


def _resources() -> View:
    final, link = urls.alias("final"), links.c
    # The link row has the state and status that the browser saw, which stand in where the crawl made no request.
    by_browser = (_target.c.outcome == "skipped") & link.rel.in_(_LOAD_OUTCOMES)
    loaded = link.kind.in_(RESOURCE_KINDS)
    query = (
        _select(
            source=_source.c.url,
            url=_target.c.url,
            kind=_named(Kind, link.kind),
            outcome=case((by_browser, case(_LOAD_OUTCOMES, value=link.rel)), else_=_target.c.outcome),
            status=case((by_browser, cast(func.nullif(link.text, ""), Integer)), else_=_target.c.status),
            bytes=_file(final)["bytes"],
            reason=case((~by_browser, _target.c.reason)),
            browser=func.nullif(link.rel, ""),
        )
        .join_from(_source, links, same_run(links, _source.c.id, "source_id") & loaded)
        .join(_target, same_run(_target, link.target_id))
        .outerjoin(final, _end_of_target(final))
    )
    return View("resources", query, _source, (link.number,))


def file_view() -> View:
    """One row for each resource, with one of the pages that use it."""
    final, user, link = urls.alias("final"), urls.alias("user"), links.c
    uses = select(link.kind).where(same_run(links, _target.c.id, "target_id"), link.kind.in_(RESOURCE_KINDS))
    uses = uses.with_hint(links, BY_TARGET).order_by(link.kind, link.source_id).limit(1)
    first = uses.with_only_columns(user.c.url).join_from(links, user, same_run(user, link.source_id))
    query = _select(
        url=_target.c.url,
        kind=uses.with_only_columns(_named(Kind, link.kind)).scalar_subquery(),
        **_file(final),
        **{name: _target.c[name] for name in ("content_type", "outcome", "reason")},
        used_on=first.scalar_subquery(),
    )
    return View("files", query.select_from(_target).outerjoin(final, _end_of_target(final)), _target)


def _images() -> View:
    final, image = urls.alias("final"), images.c
    query = (
        _select(
            source=_source.c.url,
            url=_target.c.url,
            **{name: image[name] for name in ("alt", "alt_state", "width", "height")},
            **_file(final),
            lazy=image.lazy,
            **{name: image[name] for name in ("candidates", "current_src", "natural_width", "natural_height")},
            **{name: image[name] for name in ("drawn_width", "drawn_height")},
        )
        .join_from(_source, images, same_run(images, _source.c.id, "source_id"))
        .outerjoin(_target, same_run(_target, image.target_id))
        .outerjoin(final, _end_of_target(final))
    )
    return View("images", query, _source, (image.number,))


def _redirects() -> View:
    final, url = urls.alias("final"), _source.c
    query = (
        _select(
            url=url.url,
            **_answer(_source, final),
            how=url.redirect_how,
            hops=url.chain_hops,
            loops=url.chain_loops,
            chain=url.chain,
            internal=url.internal,
        )
        .select_from(_source)
        .outerjoin(final, same_run(final, url.final_id))
        .where(url.role == int(Role.URL), url.redirect_id.is_not(None))
    )
    return View("redirects", query, _source)


def redirect_map() -> Query:
    """In the order of the user's file, and so no view by URL."""
    final, row = urls.alias("final"), mappings.c
    answer = _answer(_source, final)
    query = _select(
        url=_source.c.url, expected=row.expected, verdict=row.verdict, hops=row.hops, **answer, chain=_source.c.chain
    )
    query = query.join_from(mappings, _source, same_run(_source, row.url_id))
    return query.outerjoin(final, same_run(final, _source.c.final_id)).order_by(row.number)


def _content() -> View:
    query = (
        _select(
            url=_source.c.url,
            detected=pages.c.detected,
            selector=pages.c.content_selector,
            word_count=pages.c.main_word_count,
            text=type_coerce(facts.c.page, MainText()),
            method=pages.c.content_method,
            selector_missed=pages.c.selector_missed,
        )
        .join_from(_source, pages, same_run(pages, _source.c.id, "url_id"))
        .join(facts, same_run(facts, _source.c.id, "url_id"))
    )
    return View("content", query, _source)


_BUILDERS: tuple[Callable[[], View], ...] = (_pages, _issues, _links, _resources, _images, _redirects, _content)
VIEWS = {view.name: view for view in (build() for build in _BUILDERS)}


RESERVED_FIELDS = {*VIEWS["pages"].columns, "findings"}  # names that a custom field cannot have


def _is_plain(column: ColumnElement[Any]) -> bool:
    """SQL cannot unpack a blob."""
    return not isinstance(column.type, MainText)


def create_views(connection: Connection) -> None:
    queries = {
        name: view.query.with_only_columns(
            view.subject.c.run_id.label("run"), *filter(_is_plain, view.query.selected_columns)
        )
        for name, view in VIEWS.items()
    }
    queries["runs"] = select(runs.c.id.label("run"), *runs.c["project", "state", "job_id", "created", "ended", "pages"])
    queries["fields"] = select(fields.c.run_id.label("run"), urls.c.url, fields.c.name, fields.c.value).join_from(
        fields, urls, same_run(urls, fields.c.url_id)
    )
    for name, query in queries.items():
        # A dialect of its own leaves the order of the joins to the planner, which sees the user's conditions.
        sql = query.compile(dialect=type(connection.dialect)(), compile_kwargs={"literal_binds": True})
        connection.exec_driver_sql(f"DROP VIEW IF EXISTS audit_{name}")
        connection.exec_driver_sql(f"CREATE VIEW audit_{name} AS {sql}")
