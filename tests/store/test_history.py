import json
import threading

import pytest

from seoaudit.api import StoredRun
from seoaudit.store.database import Database
from seoaudit.store.history import holding
from seoaudit.store.runs import Run
from seoaudit.store.schema import RUN_TABLES
from tests.support.server import html, wait_for

SITE = {"/": html("/a", "/gone", title="Home 100%"), "/a": html("/", title="=A")}


def address(work):
    return work.env.get("SEOAUDIT_DATABASE_URL", f"sqlite:///{work.folder}/audits/seoaudit.db")


def test_a_deleted_run_leaves_no_row_and_harms_no_other(either, serve):
    release = threading.Event()
    site = serve(SITE | {"/wait": lambda _: release.wait(60) and html()})
    either.crawl(site)
    before = list(StoredRun(1, address(either)).findings())
    running = either.begin(start=f"{site.origin}/wait")
    wait_for(lambda: "/wait" in site.paths())
    refused = either.seoaudit("delete", 2)
    release.set()
    either.wait(running)

    assert (refused.code, refused.stderr) == (2, "error: run 2 is running: stop it first\n")
    assert either.seoaudit("delete", 2).code == 0
    database = Database(address(either))
    assert [table.name for table in RUN_TABLES if database.read(table.select().filter_by(run_id=2))] == []
    assert list(StoredRun(1, address(either)).findings()) == before != []
    assert "there is no run 2" in either.seoaudit("show", 2).stderr


def test_sql_reads_the_views_and_changes_nothing(either, serve):
    site = serve(SITE)
    either.crawl(site)
    query = "SELECT title, inlinks FROM audit_pages WHERE run = 1 AND title LIKE '%' ORDER BY depth;"
    changes = ["DELETE FROM urls", "SELECT 1; DELETE FROM urls", "WITH x AS (SELECT 1) DELETE FROM urls"]

    for change in [*changes, "SELECT 1 INTO OUTFILE 'x'", "SELECT * FROM nothing"]:
        refused = either.seoaudit("sql", change)
        assert refused.code == 2 and refused.stderr.startswith("error: "), change
    assert either.seoaudit("sql", query, "--format", "csv").stdout == "title,inlinks\nHome 100%,1\n'=A,1\n"
    assert json.loads(either.seoaudit("sql", query, "--format", "json").stdout)[1] == {"title": "=A", "inlinks": 1}
    assert either.seoaudit("sql", "SELECT state, pages FROM audit_runs").stdout.split()[2:] == ["finished", "3"]


def test_python_iterates_what_the_files_hold(either, serve):
    outcome = either.crawl(serve(SITE), export="all")
    run = StoredRun(1, address(either))

    assert run.summary == outcome.summary
    assert [(page["status"], page["indexable"]) for page in run.pages()] == [(200, True), (200, True), (404, False)]
    for rows, name in ((run.pages(), "pages"), (run.links(), "links"), (run.findings(), "issues")):
        assert [list(row) for row in rows] == [list(row) for row in outcome.table(name)]


@pytest.mark.parametrize("command", [["runs"], ["show", 1], ["sql", "SELECT 1"]])
def test_looking_creates_no_database(work, command):
    assert "there is no database" in work.seoaudit(*command).stderr
    assert not (work.folder / "audits").exists()


def test_a_held_run_is_neither_deleted_nor_resumed(either, serve):
    either.crawl(serve(SITE), max_pages=1)
    with holding(Run(Database(address(either)), 1)):
        for refused in (either.seoaudit("delete", 1), either.seoaudit("resume", 1, "--max-pages", 0)):
            assert (refused.code, "is running" in refused.stderr) == (2, True)
    assert either.seoaudit("delete", 1).code == 0
