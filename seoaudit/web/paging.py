"""One page of a table, found by key, in a time that does not depend on how far into the table it is."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar
from urllib.parse import quote

from sqlalchemy import ColumnElement, Integer, String, and_, bindparam, func, or_, select, type_coerce

from seoaudit.errors import UsageError
from seoaudit.store.bulk import chunks
from seoaudit.store.runs import Run
from seoaudit.store.schema import BY_TARGET, Query, findings, images, links, pages, urls
from seoaudit.store.views import same_run
from seoaudit.web.tables import CHOICES, FEW, Column, Listing, Test, any_row

T = TypeVar("T")
ROWS = 50
PATIENCE = 0.7  # seconds, after which a search answers with what it has, and with where to go on
Key = tuple[int, ...]  # a URL's id, then the row's own key if it has one
_PAGES = pages.outerjoin(urls, same_run(urls, pages.c.url_id))
_URLS = urls.outerjoin(pages, same_run(pages, urls.c.id, "url_id"))


class Search:
    """`asked` has `q` and where it is searched `in`, `sort` (with a minus for descending), and the filters."""

    def __init__(self, run: Run, listing: Listing, asked: Mapping[str, str]) -> None:
        self.run, self.listing, self.read = run, listing, run.database.read
        tests = [*listing.always, *self._tests(asked)]
        sort = asked.get("sort", "")
        by_target = listing.rows is links and "from" not in asked and any(side == "target" for side, _ in tests)
        unsorted: tuple[str, Column] = "target" if by_target else "source", urls.c.id
        self.side, column = _chosen(listing.sorts, sort.lstrip("-"), "sort") if sort else unsorted
        self.descending = sort.startswith("-")
        # Both engines drop an outer join that nothing uses, so the table that is sorted by comes first.
        tables, self.id = (_PAGES, pages.c.url_id) if pages.c.contains_column(column) else (_URLS, urls.c.id)
        self.order = [_comparable(column), self.id] if sort else [self.id]
        own_tests = [test for side, test in tests if side == self.side]
        self.urls = select(self.id).select_from(tables).where(self.id.table.c.run_id == run.id, *own_tests)
        self.place = select(*self.order).select_from(tables).where(self.id.table.c.run_id == run.id)
        self.by_ranges = self.side == "source" and not sort and not own_tests
        self.strays = self.side == "target" and not own_tests  # links to no URL, such as mailto:, come first under id 0
        self.row_tests = [test for side, test in tests if side == "row"]
        self.passing: list[int] = []  # how many URLs pass each test of a row's other end, where they are few
        self.other_tests = [self._through(side, test) for side, test in tests if side not in ("row", self.side)]
        if sort and (self.passing or listing.rows is images):  # so the rows can be found without reading every link
            self._narrow()

    def _tests(self, asked: Mapping[str, str]) -> Iterator[Test]:
        if self.listing.rows is findings and "issue" not in asked:
            raise UsageError("findings are listed for one rule, which issue=ID names")
        for name, value in asked.items():
            if name not in ("q", "in", "sort"):
                options = _chosen(self.listing.filters, name, "filter")
                if name in CHOICES:
                    _chosen(dict.fromkeys(CHOICES[name]), value, name)
                yield from options(self.run, value) if callable(options) else [_chosen(options, value, name)]
        if words := asked.get("q"):
            side, columns = _chosen(self.listing.searches, asked.get("in") or next(iter(self.listing.searches)), "in")
            yield side, or_(*(test for column in columns for test in self._holding(column, words)))

    def _holding(self, column: Column, words: str) -> Iterator[ColumnElement[bool]]:
        """In any letter case. SQLite knows that only of ASCII, so it is given the usual spellings."""
        sqlite = self.run.database.is_sqlite
        cases = (
            () if words.isascii() or not sqlite else (words.lower(), words.upper(), words.capitalize(), words.title())
        )
        escaped = [quote(words, safe=bytes(range(33, 127)))] if column is urls.c.url else []
        for spelling in dict.fromkeys([words, *cases, *escaped]):
            yield (column if sqlite else column.collate("utf8mb4_general_ci")).contains(spelling, autoescape=True)

    def _end(self, side: str) -> Column:
        assert self.listing.rows is not None
        return self.listing.key[-2] if side == "source" else self.listing.rows.c.target_id

    def _through(self, side: str, test: ColumnElement[bool]) -> ColumnElement[bool]:
        if len(few := self.read(select(urls.c.id).where(urls.c.run_id == self.run.id, test).limit(FEW + 1))) <= FEW:
            self.passing.append(len(few))
            return self._end(side).in_([row.id for row in few])
        return any_row(select(urls.c.id).where(same_run(urls, self._end(side)), test).correlate_except(urls))

    def _narrow(self) -> None:
        """Sort only the URLs that have rows, if those are few."""
        end = self._end(self.side)
        having = self._matching(end + 0).distinct()  # "+ 0" keeps SQLite from reading all of an index for its order
        having = having.with_hint(links, BY_TARGET) if end is links.c.source_id else having
        if len(few := self.read(having.limit(FEW + 1))) <= FEW:
            self.urls = self.urls.where(self.id.in_([url_id for (url_id,) in few]))

    def count(self) -> int | None:
        """Unless it would take a look at every link."""
        if self.listing.rows is not None:
            return None
        return int(self.run.database.scalar(self.urls.with_only_columns(func.count())))

    def page(self, after: Key | None, before: Key | None) -> dict[str, Any]:
        """`partial` says that time ran out, so that the next page may hold more although this one is not full."""
        keys: list[Key] = []
        onward, deadline = None, time.monotonic() + PATIENCE
        for key, is_row in self._walk(before or after, backwards=self.descending != bool(before)):
            if (len(keys) == ROWS) if is_row else (time.monotonic() > deadline):
                onward = keys[-1] if is_row else key
                break
            keys += [key] if is_row else []
        back = keys[0] if keys and (after or before) else None
        previous, following = (onward, back) if before else (back, onward)
        return {
            "rows": self._rows(keys[::-1] if before else keys),
            "previous": previous and ".".join(map(str, previous)),
            "next": following and ".".join(map(str, following)),
            "partial": onward is not None and len(keys) < ROWS,
        }

    def _walk(self, start: Key | None, *, backwards: bool) -> Iterator[tuple[Key, bool]]:
        """The keys of rows, and now and then that of the URL which the search has reached."""
        last = start[0] if start else None
        if self.listing.rows is None:
            yield from (((url_id,), True) for url_id in self._urls(last, backwards, ROWS + 1))
            return
        key = self.listing.key
        own = self._own(bindparam("url")).with_only_columns(*key).limit(ROWS + 1)
        # Given a range as well for the column that is fixed, SQLite would read on to the table's end.
        free = [column for column in key if column is not self._end(self.side)]
        own = own.order_by(*(column.desc() if backwards else column for column in free))
        if start and (values := [x for column, x in zip(key, start[1:], strict=False) if column in set(free)]):
            yield from self._rows_of(own.where(_beyond(free, values, backwards)), start[0])
        if self.strays and not (backwards or start):
            yield from self._rows_of(own, 0)
        if backwards and last == 0:
            return
        stretches = self._ranges if self.by_ranges else self._parts
        for ids, reached in stretches(last, backwards) if all(self.passing) else ():
            for url_id in ids:
                yield from self._rows_of(own, url_id)
            yield from [((reached,), False)] if reached else []
        if self.strays and backwards:
            yield from self._rows_of(own, 0)

    def _parts(self, last: int | None, backwards: bool) -> Iterator[tuple[Iterable[int], int | None]]:
        """The URLs that have rows, some at a time, with the last that was looked at unless it is the end."""
        size, outer = 200, urls.alias()
        filled = select(outer.c.id).where(outer.c.run_id == self.run.id, any_row(self._own(outer.c.id)))
        filled = filled.where(outer.c.id.in_(bindparam("ids", expanding=True)))
        while ids := self._urls(last, backwards, size):
            for part in chunks(ids, 1000):
                having = {row.id for row in self.read(filled, ids=part)}
                yield filter(having.__contains__, part), part[-1] if len(ids) == size or part[-1] != ids[-1] else None
            if len(ids) < size:
                return
            last, size = ids[-1], 20_000

    def _ranges(self, last: int | None, backwards: bool) -> Iterator[tuple[Iterable[int], int | None]]:
        """The same in the order of the crawl, where reading the rows straight through is many times as quick."""
        source, total = self._end("source"), self.run.row.urls
        filled = self._matching(source).distinct().where(source.between(bindparam("low"), bindparam("high")))
        left = range((last or total + 1) - 1, 0, -1) if backwards else range((last or 0) + 1, total + 1)
        size = 50
        while part := left[:size]:
            left, size = left[size:], min(4 * size, 3000)
            found = self.read(filled, low=min(part[0], part[-1]), high=max(part[0], part[-1]))
            yield sorted((url_id for (url_id,) in found), reverse=backwards), part[-1] if left else None

    def _urls(self, after: int | None, backwards: bool, count: int) -> list[int]:
        query = self.urls.order_by(*(column.desc() if backwards else column for column in self.order)).limit(count)
        if after:
            place = self.read(self.place.where(self.id == after))
            query = query.where(*(_beyond(self.order, row, backwards) for row in place))
        return [url_id for (url_id,) in self.read(query)]

    def _matching(self, column: Column) -> Query:
        """From the rows that pass the tests."""
        assert self.listing.rows is not None
        return select(column).where(self.listing.rows.c.run_id == self.run.id, *self.row_tests, *self.other_tests)

    def _own(self, url_id: Any) -> Query:
        """One URL's rows that pass the tests."""
        end = self._end(self.side)
        query = self._matching(self.listing.key[-1]).where(end.is_not_distinct_from(url_id))
        return query.with_hint(end.table, BY_TARGET) if self.side == "target" else query

    def _rows_of(self, query: Query, url_id: int) -> Iterator[tuple[Key, bool]]:
        return (((url_id, *row), True) for row in self.read(query, url=url_id or None))

    def _rows(self, keys: list[Key]) -> list[dict[str, Any]]:
        """With `id`, that of the row's URL, and for a link also `target_id`."""
        view, table = self.listing.view, self.listing.rows
        wanted = [key[-2:] for key in keys]
        query = view.query.add_columns(view.subject.c.id).where(view.subject.c.run_id == self.run.id)
        query = query.where(view.subject.c.id.in_({key[0] for key in wanted}))
        if table is not None:
            query = query.add_columns(self.listing.key[-1].label("number"), *[links.c.target_id] * (table is links))
            query = query.where(self.listing.key[-1].in_({key[1] for key in wanted}), *self.row_tests)
        rows = [row._asdict() for row in self.read(query)] if keys else []
        found = {(row["id"], *([row.pop("number")] if table is not None else [])): row for row in rows}
        return [found[key] for key in wanted if key in found]


def _chosen(options: Mapping[str, T], name: str, what: str) -> T:
    if name not in options:
        raise UsageError(f"{what} takes {', '.join(options) or 'nothing here'}, and not '{name}'")
    return options[name]


def _comparable(column: Column) -> Column:
    """Never null, since a key has to compare, and short enough to sort in memory."""
    if isinstance(column.type, String):
        return func.substr(func.coalesce(column, ""), 1, 200)
    return func.coalesce(type_coerce(column, Integer), -1)


def _beyond(columns: Sequence[Column], values: Sequence[Any], backwards: bool) -> ColumnElement[bool]:
    """Spelt out, since MariaDB uses no index to compare tuples."""
    column, value = columns[0], values[0]
    past: ColumnElement[bool] = column < value if backwards else column > value
    if not (columns[1:] and values[1:]):
        return past
    return and_(column <= value if backwards else column >= value, past | _beyond(columns[1:], values[1:], backwards))
