"""A new run, with the URLs that it begins from."""

import re
from collections.abc import Iterator
from itertools import starmap
from pathlib import Path

from sqlalchemy import Connection, update

from seoaudit import urls
from seoaudit.build import file_for, root_of
from seoaudit.config import Config
from seoaudit.crawl.opening import given_urls, starts_private
from seoaudit.credentials import storable
from seoaudit.errors import UsageError
from seoaudit.model import Role, Site, Visit, Want
from seoaudit.options import CREDENTIALS, Options
from seoaudit.redirect_map import read_map
from seoaudit.scope import Scope
from seoaudit.store import schema
from seoaudit.store.baseline import choose_baseline, known_pages
from seoaudit.store.bulk import chunks, insert
from seoaudit.store.database import Database
from seoaudit.store.runs import Run
from seoaudit.store.worker import Worker


def create_run(database: Database, options: Options, config: Config, owner: str, *, public_only: bool = False) -> Run:
    site = Site(private=not public_only and starts_private(options))
    scope = Scope(options, site)
    origins: dict[str, None] = {}
    for url in given_urls(options):  # a bad list is refused before anything is stored
        if not options.start or url == options.start:
            origins[urls.origin(url)] = None
            scope.adopt(url)
    if any(getattr(options, name) for name in CREDENTIALS) and len(origins) > 1:
        raise UsageError("credentials go to one origin only, and the list has several: name that one with start")
    site.credential_origin = first = next(iter(origins))
    project = options.project_name or urls.authority(f"{first}/")[:190]
    baseline = choose_baseline(database, project, owner, options)
    site.known_only = bool(baseline) and options.discovery == "known"

    def create(connection: Connection) -> int:
        run_id = Run.create(connection, project, {}, config, site, owner)
        folder = re.sub(r"[^\w.-]+", "_", project).strip(".") or "site"
        if database.is_sqlite and folder.lower().startswith(Path(database.name).name.lower()):
            folder = f"_{folder}"  # or SQLite might take it for its journal
        out = options.out or str(Path("audits", folder, str(run_id)).absolute())
        values = {"options": storable(options) | {"out": out}, "baseline_id": baseline and baseline.id}
        connection.execute(update(schema.runs).filter_by(id=run_id).values(values))
        worker = Worker(database, run_id, scope)
        worker.seed(connection, _seeds(options, scope))
        if baseline and options.discovery != "fresh":
            _seed_known(connection, worker, baseline)
        for rows in chunks(enumerate(read_map(options.redirect_map, options.start) if options.redirect_map else ())):
            known = worker.frontier.add(connection, (scope.seed(old) for _, (old, _) in rows))
            mapped = [(run_id, number, known[old].id, expected) for number, (old, expected) in rows]
            insert(connection, schema.mappings, "run_id number url_id expected", mapped)
        return run_id

    return Run(database, database.write(create))


def _seeds(options: Options, scope: Scope) -> Iterator[Visit]:
    if options.start:
        yield Visit(options.start, Want.BODY, True, True, 0, listed=True, spared=True, first=True)
    if scope.site.known_only:
        return
    yield from map(scope.seed, given_urls(options, lists_only=True))
    yield from (scope.sitemap(url, given=True) for url in options.sitemap)
    if options.build and options.site_url and not options.sitemap and urls.path(options.site_url) != "/":
        # The usual places are at the top of the host, which this build is not.
        sitemap = f"{root_of(options.site_url)}sitemap.xml"
        if file_for(Path(options.build), options.site_url, sitemap):
            yield scope.sitemap(sitemap, role=Role.GUESSED_SITEMAP)


def _seed_known(connection: Connection, worker: Worker, baseline: Run) -> None:
    scope = worker.frontier.scope
    for host in baseline.site.hosts if not scope.options.start else ():
        scope.adopt(f"https://{host}/")
    connection.execute(update(schema.runs).filter_by(id=worker.run_id).values(site=scope.site))
    for visits in chunks(filter(None, starmap(scope.known, known_pages(baseline)))):
        depths = {visit.url: visit.depth for visit in visits}  # before the frontier merges other sightings in
        added = worker.frontier.add(connection, visits)
        rows = [(worker.run_id, added[url].id, depth) for url, depth in depths.items()]
        insert(connection, schema.urls, "run_id id known_depth", rows, "update")
