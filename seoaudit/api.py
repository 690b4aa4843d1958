"""All that a team's pipelines, rules and scripts need. Other modules may change without notice."""

from collections.abc import Iterator
from typing import Any

from seoaudit.item import PageItem
from seoaudit.limits import Limits
from seoaudit.model import Hit, Kind, Page, Severity
from seoaudit.rules.registry import ANSWERED, HTML, INDEXABLE_HTML, OK, REQUESTED, page_rule, site_rule
from seoaudit.rules.tables import RunTables
from seoaudit.store import reader
from seoaudit.store.database import Database
from seoaudit.store.runs import Run
from seoaudit.store.schema import Query
from seoaudit.store.views import VIEWS

__all__ = [
    "ANSWERED",
    "HTML",
    "INDEXABLE_HTML",
    "OK",
    "REQUESTED",
    "Hit",
    "Kind",
    "Limits",
    "Page",
    "PageItem",
    "Query",
    "RunTables",
    "Severity",
    "StoredRun",
    "page_rule",
    "site_rule",
]


class StoredRun:
    """A run, by its number or by the id of a Scrapyd job. Rows are dicts with the CSV files' columns, and stream."""

    def __init__(self, run: int | str, database: str | None = None) -> None:
        self._run = Run.find(Database(database, create=False), run)
        self.id = self._run.id

    @property
    def summary(self) -> dict[str, Any]:
        self._run.refresh()
        return self._run.summary

    def table(self, name: str) -> Iterator[dict[str, Any]]:
        columns = reader.columns(self._run, VIEWS[name])
        return (dict(zip(columns, row, strict=True)) for row in reader.rows(self._run, VIEWS[name]))

    def pages(self) -> Iterator[dict[str, Any]]:
        return self.table("pages")

    def links(self) -> Iterator[dict[str, Any]]:
        return self.table("links")

    def findings(self) -> Iterator[dict[str, Any]]:
        return self.table("issues")
