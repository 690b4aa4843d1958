"""A query that scans a run for each row of another table is quick in a test, and takes days on a large site."""

import re
import sqlite3

from sqlalchemy import event

from seoaudit.analysis.finish import finish_steps
from seoaudit.analysis.summary import summarise
from seoaudit.rules.registry import load_rules
from seoaudit.rules.runner import Runner
from seoaudit.store import reader
from seoaudit.store.database import Database
from seoaudit.store.runs import Run
from seoaudit.store.views import VIEWS
from tests.support.server import html, redirect, urlset

WHOLE_RUN = re.compile(r"SEARCH .*\(run_id=\?(?: AND kind=\?)?\)|SCAN (?!CONSTANT|\(?subquery|anon)")
ALTERNATES = '<link rel=alternate hreflang=en href="ORIGIN/"><link rel=alternate hreflang=de href="ORIGIN/a">'


def repeated_scans(plan):
    """The steps that read a whole run, and are run again for each row of an outer loop."""
    details, begun = {step: detail for step, _, _, detail in plan}, set()
    for _, parent, _, detail in plan:
        if detail.startswith(("SEARCH", "SCAN")):
            if WHOLE_RUN.match(detail) and (parent in begun or details.get(parent, "").startswith("CORRELATED")):
                yield detail
            begun.add(parent)


def test_no_query_of_the_finish_or_an_export_scans_a_run_in_a_loop(work, serve):
    page = html("/", "/a#x", "/r", "/gone", head=ALTERNATES + "<link rel=next href=/a>", body="<img src=/i.png>")
    work.crawl(serve({"/": page, "/a": page, "/r": redirect("/a"), "/sitemap.xml": urlset("/", "/r")}))
    run = Run(Database(f"sqlite:///{work.folder}/audits/seoaudit.db"), 1)
    runner, queries = Runner(load_rules(), run.config), {}
    event.listen(run.database.engine, "before_cursor_execute", lambda *call: queries.update({call[2]: call[3]}))
    for _, step in finish_steps(run, runner):
        step()
    summarise(run, runner, "finished")
    for view in VIEWS.values():
        list(reader.rows(run, view))

    connection = sqlite3.connect(run.database.name)
    selects = [query for query in queries if query.startswith("SELECT")]
    plans = {query: connection.execute(f"EXPLAIN QUERY PLAN {query}", queries[query]).fetchall() for query in selects}
    assert len(plans) > 100
    assert {query: scans for query, plan in plans.items() if (scans := list(repeated_scans(plan)))} == {}
