"""The tables of a run: what each shows, and how it is searched, filtered and sorted.

Each row hangs off a URL, its `source`, and a link also off its `target`. URLs are what gets sorted.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import ColumnElement, Table, case, func, select

from seoaudit.model import Kind, Mark
from seoaudit.store.runs import Run
from seoaudit.store.schema import BY_TARGET, Query, findings, images, links, pages, urls
from seoaudit.store.views import RESOURCE_KINDS, VIEWS, View, file_view, same_run

Side = str  # source, target or row
Column = ColumnElement[Any]
Test = tuple[Side, ColumnElement[bool]]  # on `urls` and `pages`, or for a row on the table's `rows`
Filter = Mapping[str, Test] | Callable[[Run, str], list[Test]]
FEW = 2000  # URLs, up to which it is quicker to list those that pass a test than to try each in turn
_URL = urls.c
_NO_HTML_PAGE = ~_URL.page | _URL.content_type.is_distinct_from("text/html")  # spares nearly all URLs a dearer test


@dataclass(frozen=True)
class Listing:
    title: str
    view: View
    columns: tuple[str, ...]
    searches: Mapping[str, tuple[Side, tuple[Column, ...]]]
    sorts: Mapping[str, tuple[Side, Column]]
    filters: Mapping[str, Filter] = field(default_factory=dict)
    always: tuple[Test, ...] = ()
    rows: Table | None = None  # unless each URL is one row
    key: tuple[Column, ...] = ()  # of `rows`, ending in a row's source and its number there


def _statuses(side: Side) -> dict[str, Test]:
    classes = {f"{n}xx": (side, _URL.status.between(100 * n, 100 * n + 99)) for n in (2, 3, 4, 5)}
    return classes | {outcome: (side, _URL.outcome == outcome) for outcome in ("failed", "blocked", "skipped")}


def _has_issue(run: Run, rule: str) -> list[Test]:
    having = select(findings.c.url_id).filter_by(run_id=run.id, rule=rule).with_hint(findings, "findings_by_rule")
    if len(few := run.database.read(having.limit(FEW + 1))) <= FEW:
        return [("source", _URL.id.in_({row.url_id for row in few}))]
    return [
        ("source", any_row(select(findings.c.rule).where(same_run(findings, _URL.id, "url_id")).filter_by(rule=rule)))
    ]


def _of_rule(run: Run, rule: str) -> list[Test]:
    return [*_has_issue(run, rule), ("row", findings.c.rule == rule)]


def _is_url(side: Side) -> Filter:
    return lambda run, number: [(side, _URL.id == (int(number) if re.fullmatch("[0-9]{1,9}", number) else 0))]


def any_row(query: Query) -> ColumnElement[bool]:
    """Unlike EXISTS, MySQL cannot turn this into a join that reads the whole table."""
    return query.limit(1).scalar_subquery().is_not(None)


def _used_as(*kinds: int) -> Test:
    uses = select(links.c.number).where(same_run(links, _URL.id, "target_id"), links.c.kind.in_(kinds))
    return "source", any_row(uses.with_hint(links, BY_TARGET))


def _pages(title: str, *columns: str, text: str | None = None) -> Listing:
    named: dict[str, Column] = {"bytes": _URL.size, "word_count": pages.c.main_word_count}
    # Sorting by what only HTML has would drop the other URLs.
    sortable = (dict(pages.c.items()) if text else {}) | dict(_URL.items()) | named
    return Listing(
        title,
        VIEWS["content" if "text" in columns else "pages"],
        ("url", *columns),
        {"url": ("source", (_URL.url, pages.c[text or "title"]))},
        {name: ("source", column) for name, column in sortable.items() if name in ("url", *columns)},
        {
            "status": _statuses("source"),
            "indexable": {"yes": ("source", _URL.indexable.is_(True)), "no": ("source", _URL.indexable.is_(False))},
            "issue": _has_issue,
        },
        (("source", pages.c.url_id.is_not(None) if text else _URL.page),),
    )


_SIZE = case((_URL.status == 200, _URL.size))
_IN_CONTENT = links.c.marks.bitwise_and(Mark.IN_CONTENT)
_BY_URL: dict[str, tuple[Side, Column]] = {"source": ("source", _URL.url)}


def _image_fault(run: Run, fault: str) -> list[Test]:
    """A file's size is that of where its redirects end."""
    final = urls.alias()
    size = select(final.c.size).where(
        final.c.run_id == run.id, final.c.id == func.coalesce(_URL.final_id, _URL.id), final.c.status == 200
    )
    tests = {
        "heavy": size.scalar_subquery() > run.config.thresholds.image_max_bytes,
        "unknown size": size.scalar_subquery().is_(None),
        "error": (_URL.status >= 400) | (_URL.outcome == "failed"),
    }
    return [("target", _NO_HTML_PAGE & tests[fault] if fault == "heavy" else tests[fault])]


CHOICES = {"file": ("heavy", "unknown size", "error")}  # of the filters that are functions
LISTINGS = {
    "pages": _pages("All", "status", "indexable", "title", "depth", "inlinks", "bytes", "response_ms"),
    "titles": _pages("Title", "title", "indexable", text="title"),
    "descriptions": _pages("Description", "description", "indexable", text="description"),
    "keywords": _pages("Keywords", "keywords", "indexable", text="keywords"),
    "h1": _pages("H1", "h1", "indexable", text="h1"),
    "h2": _pages("H2", "h2", "indexable", text="h2"),
    "content": _pages("Content", "detected", "selector", "word_count", "text", text="h1"),
    "links": Listing(
        "Links",
        VIEWS["links"],
        ("source", "target", "anchor", "internal", "in_content", "status", "redirect_chain"),
        {"target": ("target", (_URL.url,)), "source": ("source", (_URL.url,)), "anchor": ("row", (links.c.text,))},
        _BY_URL | {"target": ("target", _URL.url), "status": ("target", _URL.status)},
        {
            "site": {"internal": ("target", _URL.internal), "external": ("target", ~_URL.internal)},
            "place": {"in content": ("row", _IN_CONTENT != 0), "elsewhere": ("row", _IN_CONTENT == 0)},
            "status": _statuses("target"),
            "from": _is_url("source"),
            "to": _is_url("target"),
        },
        (("row", links.c.kind == int(Kind.ANCHOR)),),
        links,
        (links.c.source_id, links.c.number),
    ),
    "resources": Listing(
        "Resources",
        file_view(),
        ("url", "kind", "status", "bytes", "content_type", "used_on"),
        {"url": ("source", (_URL.url,))},
        {"url": ("source", _URL.url), "status": ("source", _URL.status), "bytes": ("source", _SIZE)},
        {
            "kind": {Kind(kind).name.lower().replace("_", " "): _used_as(kind) for kind in RESOURCE_KINDS},
            "status": _statuses("source"),
        },
        (("source", _NO_HTML_PAGE), _used_as(*RESOURCE_KINDS)),
    ),
    "uses": Listing(
        "Where resources are used",
        VIEWS["resources"],
        ("source", "url", "kind", "status"),
        {"source": ("source", (_URL.url,))},
        {},
        {"to": _is_url("target")},
        (("row", links.c.kind.in_(RESOURCE_KINDS)), ("row", links.c.target_id.is_not(None))),
        links,
        (links.c.kind, links.c.source_id, links.c.number),
    ),
    "images": Listing(
        "Images",
        VIEWS["images"],
        ("source", "url", "alt", "alt_state", "width", "height", "status", "bytes"),
        {"url": ("target", (_URL.url,)), "source": ("source", (_URL.url,)), "alt": ("row", (images.c.alt,))},
        _BY_URL,
        {
            "alt": {
                name: ("row", images.c.alt_state == name) for name in ("missing", "empty", "whitespace", "present")
            },
            "dimensions": {"missing": ("row", ~images.c.sized), "declared": ("row", images.c.sized)},
            "file": _image_fault,
            "from": _is_url("source"),
        },
        (),
        images,
        (images.c.source_id, images.c.number),
    ),
    "findings": Listing(
        "Findings",
        VIEWS["issues"],
        ("url", "target", "detail"),
        {"url": ("source", (_URL.url,)), "evidence": ("row", (findings.c.target, findings.c.detail))},
        {"url": ("source", _URL.url)},
        {"issue": _of_rule},
        (),
        findings,
        (findings.c.url_id, findings.c.target_hash),
    ),
}
