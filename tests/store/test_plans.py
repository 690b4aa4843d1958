"""A query that scans a run for each row of another table is quick in a test, and takes days on a large site."""

import re
import sqlite3
from contextlib import contextmanager

from sqlalchemy import event

from seoaudit.analysis.compare import Comparison
from seoaudit.analysis.finish import finish_steps
from seoaudit.analysis.summary import summarise
from seoaudit.analysis.verify import checking
from seoaudit.rules.registry import load_rules
from seoaudit.rules.runner import Runner
from seoaudit.store import reader
from seoaudit.store.baseline import known_pages, top_pages
from seoaudit.store.database import Database
from seoaudit.store.runs import Run
from seoaudit.store.schema import mappings
from seoaudit.store.views import VIEWS, redirect_map
from seoaudit.web.paging import Search
from seoaudit.web.tables import LISTINGS
from tests.rules import test_changes, test_migration
from tests.support.server import html, redirect, urlset

WHOLE_RUN = re.compile(r"SEARCH .*\(run_id=\?(?: AND kind=\?)?\)|SCAN (?!CONSTANT|\(?subquery|anon)")
AT_RANDOM = re.compile(r"USING INDEX (?:urls_by_hash|pages_by_text) \(run_id=\?\)")
TO_THE_END = re.compile(r"kind=\? AND source_id[<>]\?\)")
ALTERNATES = '<link rel=alternate hreflang=en href="ORIGIN/"><link rel=alternate hreflang=de href="ORIGIN/a">'


def repeated_scans(plan):
    """The steps that read a whole run: in a hash's order, for one page's links, or for each row of an outer loop."""
    yield from (detail for *_, detail in plan if AT_RANDOM.search(detail) or TO_THE_END.search(detail))
    details, begun = {step: detail for step, _, _, detail in plan}, set()
    for _, parent, _, detail in plan:
        if detail.startswith(("SEARCH", "SCAN")):
            if WHOLE_RUN.match(detail) and (parent in begun or details.get(parent, "").startswith("CORRELATED")):
                yield detail
            begun.add(parent)


@contextmanager
def no_repeated_scans(database, *, at_least):
    queries = {}
    event.listen(database.engine, "before_cursor_execute", lambda *call: queries.update({call[2]: call[3]}))
    yield
    connection = sqlite3.connect(database.name)
    selects = [query for query in queries if query.startswith("SELECT")]
    plans = {query: connection.execute(f"EXPLAIN QUERY PLAN {query}", queries[query]).fetchall() for query in selects}
    assert len(plans) >= at_least
    assert {query: scans for query, plan in plans.items() if (scans := list(repeated_scans(plan)))} == {}


def finish(run):
    runner = Runner(load_rules(), run.config)
    for _, step in finish_steps(run, runner):
        step()
    summarise(run, runner, "finished")
    return runner


def test_no_query_of_the_finish_an_export_or_a_table_scans_a_run_in_a_loop(work, serve):
    page = html("/", "/a#x", "/r", "/gone", head=ALTERNATES + "<link rel=next href=/a>", body="<img src=/i.png>")
    work.crawl(serve({"/": page, "/a": page, "/r": redirect("/a"), "/sitemap.xml": urlset("/", "/r")}))
    run = Run(Database(f"sqlite:///{work.folder}/audits/seoaudit.db"), 1)
    with no_repeated_scans(run.database, at_least=101):
        finish(run)
        for view in VIEWS.values():
            list(reader.rows(run, view))
        for cursors in (((1, 1, 1), None), (None, (1, 1, 1))):
            Search(run, LISTINGS["links"], {}).page(*cursors)


def test_nor_does_a_query_of_the_baseline(request):
    old, new = test_changes.SITE.runs(request)
    with no_repeated_scans(new.database, at_least=120):
        rules = finish(new).rules
        list(known_pages(old))
        top_pages(new.database, new.row.project, new.row.owner)
        for name in ("inlinks-single", "link-to-broken"):
            with checking(old, name, rules[name], None):
                pass


def test_nor_does_a_query_of_a_redirect_map(request):
    old, new = test_migration.SITE.runs(request)
    with no_repeated_scans(new.database, at_least=101):
        list(Comparison(old, new, finish(new), new.summary).changes())
        new.database.read(redirect_map().where(mappings.c.run_id == new.id))
