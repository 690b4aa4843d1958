"""What a site rule queries.

A rule returns a `Select` with the column `url_id`, which says whose finding it is, perhaps `target`, and any others as
evidence. Or it yields `Hit`s that carry a `url_id`.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from sqlalchemy import ColumnElement, Executable, FromClause, case, func, select

from seoaudit import urls
from seoaudit.model import REFUSALS, Kind, Page, Reason
from seoaudit.store import schema
from seoaudit.store.coverage import Coverage
from seoaudit.store.reader import stored_pages
from seoaudit.store.runs import Run
from seoaudit.store.schema import AnyRow, Query
from seoaudit.store.views import same_run
from seoaudit.text import digest

Condition = ColumnElement[bool]
_FRONT = re.compile(r"/(?:(?:index|default)\.\w+)?", re.I)


class RunTables:
    """`source`, `target` and `final` are rows of `urls`; `page` is the source's row of `pages`."""

    source = schema.urls.alias("source")
    target = schema.urls.alias("target")
    final = schema.urls.alias("final")
    link = schema.links
    page = schema.pages

    def __init__(self, run: Run, coverage: Coverage) -> None:
        self.id = run.id
        self.stored = run
        self.options = run.options
        self.site = run.site
        self.limits = run.config.thresholds
        self.coverage = coverage
        self.baseline = run.baseline()

    def rows(self, query: Executable) -> Iterator[AnyRow]:
        return self.stored.database.stream(query)

    def facts(self, *conditions: Condition) -> Iterator[tuple[int, Page]]:
        """The full facts of the URLs that meet conditions on `schema.urls`. Slower than columns."""
        return stored_pages(self.stored, *conditions)

    def addresses(self, ids: Iterable[int]) -> dict[int, str]:
        query = (
            select(self.source.c.id, self.source.c.url).filter_by(run_id=self.id).where(self.source.c.id.in_(set(ids)))
        )
        return {row.id: row.url for row in self.stored.database.read(query)}

    def id_of(self, url: str) -> int | None:
        query = select(self.source.c.id).filter_by(run_id=self.id, hash=digest(url))
        return self.stored.database.scalar(query)  # type: ignore[no-any-return]

    @cached_property
    def home_id(self) -> int:
        """Where findings about the whole site go: the page that the start led to, else the first URL given."""
        return (self.site.home and self.id_of(self.site.home)) or 1

    @cached_property
    def front_ids(self) -> list[int]:
        """The home page, which need not be the start: the root, its index file, and where the root leads."""
        if not self.site.home:
            return []
        root, source = urls.origin(self.site.home), self.source.c
        hashes = [digest(root + path) for path in ("/", "/index.html", "/index.php")]
        return [
            row.end for row in self.rows(self.urls(end_of(self.source).label("end")).where(source.hash.in_(hashes)))
        ]

    def urls(self, *evidence: Any) -> Query:
        """Every URL that was met, as `source`."""
        source = self.source.c
        return select(source.id.label("url_id"), *evidence).select_from(self.source).where(source.run_id == self.id)

    def pages(self, *evidence: Any) -> Query:
        """Internal page URLs, as `source`."""
        return self.urls(*evidence).where(self.source.c.page)

    def html(self, *evidence: Any) -> Query:
        """200 HTML pages that were seen whole, as `source` and `page`."""
        return (
            self.urls(*evidence)
            .join(self.page, same_run(self.page, self.source.c.id, "url_id"))
            .where(self.page.c.observed)
        )

    def indexable_html(self, *evidence: Any) -> Query:
        return self.html(*evidence).where(self.source.c.indexable)

    def redirects(self, *evidence: Any) -> Query:
        """Redirecting page URLs as `source`, with the next hop as `target` and the chain's end, if any, as `final`."""
        return (
            self.pages(*evidence)
            .join(self.target, same_run(self.target, self.source.c.redirect_id))
            .outerjoin(self.final, same_run(self.final, self.source.c.final_id))
        )

    def canonical_targets(self, *evidence: Any) -> Query:
        """Pages as `source`, with the other URL that their canonical names as `target`."""
        return (
            self.pages(self.target.c.url.label("target"), *evidence)
            .join(self.target, same_run(self.target, self.source.c.canonical_id))
            .where(self.target.c.id != self.source.c.id)
        )

    def links_to(self, kinds: Kind | Iterable[Kind], condition: Condition, *evidence: Any) -> Query:
        """Each `link` of these kinds whose `target`, or the `final` URL that it leads to, meets the condition.

        The targets are found first, so the cost follows the findings rather than the links. Only a link's first
        occurrence on a page gives a finding, since the others have the same identity.
        """
        target, link = self.target.c, self.link.c
        ends = self.target.outerjoin(
            self.final, (self.final.c.run_id == self.id) & (self.final.c.id == end_of(self.target))
        )
        return (
            select(link.source_id.label("url_id"), target.url.label("target"), *evidence)
            .select_from(ends.join(self.link, same_run(self.link, target.id, "target_id")))
            .where(target.run_id == self.id, condition, link.kind.in_(_numbers(kinds)))
            .with_hint(self.link, schema.BY_TARGET)
            .order_by(link.target_id, link.source_id, link.kind, link.number)
        )

    def is_linked(self, url: FromClause, kinds: Kind | Iterable[Kind]) -> Condition:
        """Whether any reference of these kinds names the URL."""
        link = schema.links.alias()
        return (
            select(link.c.number)
            .where(same_run(link, url.c.id, "target_id"), link.c.kind.in_(_numbers(kinds)))
            .with_hint(link, schema.BY_TARGET)
            .exists()
        )

    def is_redirected_to(self, url: FromClause) -> Condition:
        other = schema.urls.alias()
        return url.c.id.in_(
            select(other.c.redirect_id).where(other.c.run_id == self.id, other.c.redirect_id.is_not(None))
        )

    def is_unlinked(self, url: FromClause) -> Condition:
        """No other page links to it, even through a redirect, and it is no way into the site."""
        other = schema.urls.alias()
        led_to = select(other.c.final_id).where(
            other.c.run_id == self.id, other.c.final_id.is_not(None), other.c.inlinks > 0
        )
        return (url.c.inlinks == 0) & url.c.id.not_in([self.home_id, *self.front_ids]) & url.c.id.not_in(led_to)

    def is_submitted(self, url: FromClause) -> Condition:
        """A sitemap or the user's list names it."""
        return url.c.listed | self.is_linked(url, Kind.SITEMAP_ENTRY)


def is_front(url: str) -> bool:
    """Whether the path is a spelling of the root."""
    return bool(_FRONT.fullmatch(urls.path(url)))


def end_of(url: FromClause) -> ColumnElement[int]:
    """The id of the URL that a visitor ends on: its own, unless it redirects. A loop ends where it began."""
    return func.coalesce(url.c.final_id, url.c.id)


def verified(url: FromClause) -> Condition:
    """The status is the site's own word on the URL, and no refusal."""
    return url.c.status.not_in(REFUSALS) & url.c.reason.is_distinct_from(Reason.CHALLENGE.value)


def gone(url: FromClause) -> Condition:
    return url.c.status.between(400, 499) & verified(url)


def erring(url: FromClause) -> Condition:
    return url.c.status.between(500, 599) & verified(url)


def silent(url: FromClause) -> Condition:
    """It was requested and gave no answer, for a reason that is the server's."""
    reasons = (Reason.TIMEOUT, Reason.UNKNOWN_HOST, Reason.CONNECTION)
    return url.c.reason.in_([reason.value for reason in reasons]) & url.c.status.is_(None)


def failing(url: FromClause) -> Condition:
    return gone(url) | erring(url) | silent(url)


def unless(condition: Condition) -> Condition:
    """The opposite, which unlike SQL's NOT also holds where the condition is unknown."""
    return case((condition, 1), else_=0) == 0


def _numbers(kinds: Kind | Iterable[Kind]) -> list[int]:
    return [int(kinds)] if isinstance(kinds, Kind) else [int(kind) for kind in kinds]
