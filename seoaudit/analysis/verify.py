"""Rechecking one rule's findings: a passing run that asks again for just what they depend on."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Connection, Table, func, literal, select, update

from seoaudit.analysis.compare import Change, Comparison
from seoaudit.analysis.recheck import inputs, named_urls
from seoaudit.errors import UsageError
from seoaudit.model import Kind, Role, Visit
from seoaudit.rules.registry import Rule
from seoaudit.rules.runner import Runner
from seoaudit.scope import MAX_HOPS
from seoaudit.store import schema
from seoaudit.store.bulk import chunks
from seoaudit.store.history import delete_run
from seoaudit.store.runs import Run
from seoaudit.store.schema import BY_TARGET, Query, State, findings, links, pages, urls
from seoaudit.text import digest

_AT_ONCE = 2000
_MAX_INLINKS = 20
_ANNOTATIONS = [kind for kind in Kind if Kind.CANONICAL <= kind <= Kind.MOBILE]
_ABOUT_ANNOTATIONS = ("canonicals", "languages", "pagination", "amp", "mobile")
_SHARED = {
    "title-duplicate": pages.c.title_hash,
    "description-duplicate": pages.c.description_hash,
    "h1-duplicate": pages.c.h1_hash,
    "content-exact-duplicate": pages.c.content_hash,
}
_COPIED = (urls.c.id, links.c.source_id, schema.images.c.source_id, pages.c.url_id, schema.facts.c.url_id)
_UNBOUNDED = {"max_pages": 0, "max_depth": None, "max_query_variants": 0}
_SILENT: dict[str, Any] = {"export": [], "webhook": None, "fail_on": None, "min_score": None}
_ALONE = {"workers": 1, "scrapyd": []}


@contextmanager
def checking(run: Run, name: str, rule: Rule | None, url: str | None) -> Iterator[Run]:
    """A run to be resumed, and deleted afterwards. For a site rule it begins as a copy of the stored one."""
    site_rule = rule if rule and not rule.applies else None
    ids = _depended_on(run, name, url, site_rule)
    with TemporaryDirectory() as out:
        options = {"mode": "validate", "out": out} | _UNBOUNDED | _SILENT | _ALONE
        options |= {} if site_rule else {"scope": "page"}
        check = _create(run, run.row.options | options)
        try:
            _fill(check, run, ids, whole=bool(site_rule))
            yield check
        finally:
            delete_run(check)


def _create(run: Run, options: dict[str, Any]) -> Run:
    def create(connection: Connection) -> int:
        site = msgspec.structs.replace(run.site, verifies=run.id)
        check = Run.create(connection, run.row.project, options, run.config, site, run.row.owner)
        kept = {"urls": run.row.urls, "pages": run.row.pages}
        connection.execute(update(schema.runs).filter_by(id=check).values(kept))
        return check

    return Run(run.database, run.database.write(create))


def _fill(check: Run, run: Run, ids: set[int], *, whole: bool) -> None:
    """The hosts are left out, so that each robots.txt is read afresh."""
    execute = run.database.execute

    def copy(table: Table, *conditions: ColumnElement[bool]) -> None:
        rest = [column for column in table.c if column.name != "run_id"]
        rows = select(literal(check.id), *rest).where(table.c.run_id == run.id, *conditions)
        execute(table.insert().from_select([table.c.run_id, *rest], rows))

    for part in chunks(range(1, run.row.urls + 1) if whole else ids, _AT_ONCE):
        for key in _COPIED if whole else [urls.c.id]:
            copy(key.table, key.in_(part), *([links.c.kind.in_(map(int, Kind))] if key.table is links else []))
    if whole:
        copy(schema.mappings)
    mine = update(urls).filter_by(run_id=check.id)
    execute(mine.where(urls.c.state != int(State.DONE)).values(state=int(State.DONE)))
    for part in chunks(ids):
        # Nothing of the stored answer may pass for a fresh one.
        asked = mine.where(urls.c.id.in_(part), urls.c.got.is_not(None))
        execute(asked.values(state=int(State.QUEUED), outcome=None, status=None, via=None, priority=0))


def _depended_on(run: Run, name: str, url: str | None, rule: Rule | None) -> set[int]:
    """The ids of the URLs to ask for again."""

    def column(query: Query, key: ColumnElement[Any], values: Iterable[int]) -> set[int]:
        return {row[0] for part in chunks(values) for row in run.database.read(query.where(key.in_(part))) if row[0]}

    def linked(kinds: Iterable[Kind], sources: set[int]) -> set[int]:
        query = select(links.c.target_id).filter_by(run_id=run.id).where(links.c.kind.in_(map(int, kinds)))
        return column(query, links.c.source_id, sources)

    mine = select(urls.c.id).filter_by(run_id=run.id)
    chosen = url and column(mine, urls.c.hash, (digest(Visit(url, role=role).key) for role in Role))
    found, named = set[int](), set[int]()
    for finding in run.database.stream(select(findings).filter_by(run_id=run.id, rule=name)):
        if not url or finding.url_id in (chosen or ()):
            found.add(finding.url_id)
            named.update(map(digest, named_urls(finding)))
    if not found:
        raise UsageError(f"run {run.id} has no finding of {name} on {url}")
    if rule is None:
        return found

    ids, needs = found | column(mine, urls.c.hash, named), inputs(rule)
    if rule.category in _ABOUT_ANNOTATIONS:
        ids |= linked(_ANNOTATIONS, found)
    if (shared := _SHARED.get(name)) is not None:
        values = column(select(shared).filter_by(run_id=run.id), pages.c.url_id, found)
        ids |= column(select(pages.c.url_id).filter_by(run_id=run.id), shared, values)
    if "resources" in needs:
        ids |= linked((kind for kind in Kind if kind.is_resource), found)
    if "pages" in needs:  # a link may have been added anywhere: these and the home page are the likeliest places
        inlinks = select(links.c.source_id).filter_by(run_id=run.id).with_hint(links, BY_TARGET).distinct()
        ids |= column(inlinks.limit(_MAX_INLINKS * len(found)), links.c.target_id, found)
    if "files" in needs:  # and a URL of each host, which brings its robots.txt and certificate
        ids |= {row.id for row in run.database.read(mine.where((urls.c.role != int(Role.URL)) | urls.c.first))}
        one_each = select(func.min(urls.c.id)).filter_by(run_id=run.id).where(urls.c.internal, urls.c.got.is_not(None))
        ids |= {row[0] for row in run.database.read(one_each.group_by(urls.c.host_id))}
    hops, onward = ids, select(urls.c.redirect_id).filter_by(run_id=run.id)
    for _ in range(MAX_HOPS):
        ids |= (hops := column(onward, urls.c.id, hops) - ids)
    return ids


def answers(run: Run, check: Run, runner: Runner, name: str, url: str | None) -> Iterator[tuple[str, Change]]:
    rule = runner.rules.get(name)
    # That a few pages do not link to a page says nothing of all the others.
    lasting = "could not check" if (rule and rule.complete) or check.state != "finished" else "still present"
    words = {"fixed": "fixed", "persisting": lasting, "not rechecked": "could not check"}
    for change in Comparison(run, check, runner, check.summary).changes():
        if change.name == name and url in (None, change.url) and change.change in words:
            yield words[change.change], change
