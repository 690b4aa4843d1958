"""Groups the pages that share a value, leaving out those that are meant to."""

from array import array
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from sqlalchemy import ColumnElement, FromClause, func, select

from seoaudit.model import Hit, Kind
from seoaudit.rules.series import series_of
from seoaudit.rules.tables import RunTables
from seoaudit.store import schema
from seoaudit.store.views import same_run
from seoaudit.text import digest

_TIES = [int(kind) for kind in (Kind.HREFLANG, Kind.SITEMAP_HREFLANG, Kind.NEXT, Kind.PREV)]


class _Families:
    """Disjoint sets of URL ids."""

    def __init__(self, size: int) -> None:
        self._parent = array("i", range(size + 1))

    def of(self, member: int) -> int:
        parent = self._parent
        while parent[member] != member:
            parent[member] = parent[parent[member]]
            member = parent[member]
        return member

    def join(self, one: int, other: int) -> None:
        self._parent[self.of(one)] = self.of(other)


def duplicates(run: RunTables, key: ColumnElement[Any], shown: ColumnElement[Any]) -> Iterator[Hit]:
    """A hit for each indexable page that shares `key`, a column of `run.page`, with a page that it is not tied to.

    Translations, the pages of a series and the spellings of a URL, which have a rule of their own, are tied.
    A page that names another as canonical is not indexable.
    """
    source = run.source.c
    shared = run.indexable_html().with_only_columns(key).group_by(key).having(func.count() > 1).correlate(None)
    query = run.indexable_html(source.url, key.label("shared"), func.substr(shown, 1, 200).label("shown"))
    families = None
    for _, rows in groupby(run.rows(query.where(key.in_(shared)).order_by(key, source.hash)), lambda row: row.shared):
        families = families or _tied(run, key.name)
        members, series, text = array("i"), dict[int, int](), None
        for row in rows:
            members.append(row.url_id)
            families.join(row.url_id, series.setdefault(digest(series_of(row.url)), row.url_id))
            text = text or row.shown
        yield from _hits(run, members, families, text)


def _hits(run: RunTables, members: "array[int]", families: _Families, text: str | None) -> Iterator[Hit]:
    sizes = Counter(map(families.of, members))
    if len(sizes) > 1:
        first = members[0]
        second = next(member for member in members if families.of(member) != families.of(first))
        names = run.addresses((first, second))
        for member in members:
            family = families.of(member)
            example = names[second if family == families.of(first) else first]
            yield Hit(url_id=member, text=text, other_pages=len(members) - sizes[family], such_as=example)


def names_as_kin(one: FromClause, other: FromClause) -> ColumnElement[bool]:
    """Whether a row of `urls` names another as its translation, or as its neighbour in a series."""
    link = schema.links.alias()
    owner = func.coalesce(link.c.owner_id, link.c.source_id)
    query = select(link.c.number).where(
        same_run(link, other.c.id, "target_id"), link.c.kind.in_(_TIES), owner == one.c.id
    )
    return query.with_hint(link, schema.BY_TARGET).exists()


def _tied(run: RunTables, column: str) -> _Families:
    """Only ties between pages with one value count: in a manual, rel=next runs through every page."""
    link, one, other = run.link, schema.pages.alias(), schema.pages.alias()
    owner = func.coalesce(link.c.owner_id, link.c.source_id)
    query = (
        select(one.c.url_id, other.c.url_id)
        .select_from(link)
        .join(one, (one.c.run_id == run.id) & (one.c.url_id == owner))
        .join(other, same_run(other, link.c.target_id, "url_id"))
        .where(link.c.run_id == run.id, link.c.kind.in_(_TIES), one.c[column] == other.c[column])
    )
    families = _Families(run.stored.database.scalar(select(func.max(schema.urls.c.id)).filter_by(run_id=run.id)))
    for source_id, target_id in run.rows(query):
        families.join(source_id, target_id)
    return families
