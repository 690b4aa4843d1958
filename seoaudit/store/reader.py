"""Reading a stored run, a little at a time."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, select, type_coerce

from seoaudit.model import Page
from seoaudit.store.blobs import MainText, unpack
from seoaudit.store.bulk import chunks
from seoaudit.store.runs import Run
from seoaudit.store.schema import AnyRow, facts, fields, urls
from seoaudit.store.views import View, same_run

_URLS_AT_ONCE = 100


def custom_names(run: Run) -> list[str]:
    stored = run.database.read(select(fields.c.name).distinct().filter_by(run_id=run.id))
    return sorted({*(name for (name,) in stored), *run.config.extract, *run.config.search})


def columns(run: Run, view: View) -> list[str]:
    return view.columns + (custom_names(run) if view.name == "pages" else [])


def rows(run: Run, view: View) -> Iterator[tuple[Any, ...]]:
    """A view's rows, sorted by URL, so that two crawls of one site give the same file."""
    subject = view.subject.c
    custom = columns(run, view)[len(view.columns) :]
    in_order = select(urls.c.id).filter_by(run_id=run.id).order_by(urls.c.url, urls.c.role, urls.c.hash)
    query = view.query.add_columns(subject.id).where(subject.run_id == run.id).order_by(subject.id, *view.order)
    for chunk in chunks((url_id for (url_id,) in run.database.stream(in_order)), _URLS_AT_ONCE):
        found = run.database.read(query.where(subject.id.in_(chunk)))
        by_url = {url_id: list(group) for url_id, group in groupby(found, lambda row: row[-1])}
        values = _custom_values(run, chunk) if custom else {}
        for url_id in chunk:
            extra = tuple(values.get((url_id, name)) for name in custom)
            for row in by_url.get(url_id, ()):
                yield (*row[:-1], *extra)


def _custom_values(run: Run, ids: list[int]) -> dict[tuple[int, str], Any]:
    found = run.database.read(select(fields).where(fields.c.run_id == run.id, fields.c.url_id.in_(ids)))
    return {(row.url_id, row.name): msgspec.json.decode(row.value) for row in found}


def stored_pages(run: Run, *conditions: ColumnElement[bool]) -> Iterator[tuple[int, Page]]:
    """The facts of the URLs that meet the conditions, which are on the `urls` table."""
    return ((row.id, unpack(row.page, Page)) for row in _facts(run, [facts.c.page], conditions))


def main_texts(run: Run, ids: Iterable[int]) -> dict[int, str]:
    query = select(facts.c.url_id, type_coerce(facts.c.page, MainText())).where(facts.c.run_id == run.id)
    return {row[0]: row[1] or "" for row in run.database.read(query.where(facts.c.url_id.in_(ids)))}


def kept_html(run: Run) -> Iterator[tuple[int, Page, bytes]]:
    found = _facts(run, [facts.c.page, facts.c.body], [urls.c.page, facts.c.body.is_not(None)])
    return ((row.id, unpack(row.page, Page), unpack(row.body, bytes)) for row in found)


def _facts(run: Run, blobs: list[ColumnElement[Any]], conditions: Iterable[ColumnElement[bool]]) -> Iterator[AnyRow]:
    query = select(urls.c.id, *blobs).join_from(urls, facts, same_run(facts, urls.c.id, "url_id"))
    query = query.where(urls.c.run_id == run.id, *conditions).order_by(urls.c.id).limit(_URLS_AT_ONCE)
    last = 0
    while found := run.database.read(query.where(urls.c.id > last)):
        yield from found
        last = found[-1].id
