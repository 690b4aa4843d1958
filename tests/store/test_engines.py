"""What has to hold on SQLite and on MySQL alike."""

import json
import sqlite3
import time

import pytest

from tests.support.command import Workspace
from tests.support.mariadb import PASSWORD, MariaDB
from tests.support.server import Reply, free_port, html, redirect, urlset, wait_for

LONG = "/" + "x" * 2000
TITLE = "🌱 " + "long " * 20_000 + "end"
AWKWARD = {
    "/": html(
        "/Doc", "/doc", LONG + "a", LONG + "b", "/r", "/gone", "/100%25?q='\\\"", "/pad", "mailto:a@b", title="Home"
    ),
    "/Doc": html("/", title="Same", body="<h1>Straße</h1>"),
    "/doc": html("/", title="same", body="<h1>Strase</h1>"),
    "/pad": html("/", title="'; DROP TABLE urls; -- %s \\ ?", head='<link rel=canonical href="/r">'),
    LONG + "a": html("/", title=TITLE),
    LONG + "b": html("/", title="🌱"),
    "/r": redirect("/doc", 302),
    "/sitemap.xml": urlset("/", "/alone"),
    "/alone": html(title="Alone"),
}


def files(outcome):
    tables = {file.stem: outcome.table(file.stem) for file in sorted(outcome.out.glob("*.csv"))}
    return {name: [row | {"response_ms": ""} for row in rows] for name, rows in tables.items()}


def many_pages(count, delay=0.0):
    def page(n):
        return Reply(
            html(*(f"/{(n * 3 + k) % count}" for k in (1, 2, 3)), "/gone", title=f"Page {n % 50}"), delay=delay
        )

    return {"/": html("/0"), **{f"/{n}": page(n) for n in range(count)}}


def test_both_engines_give_the_same_files(work, mariadb, serve):
    site = serve(AWKWARD)
    on_mysql = Workspace(work.folder / "mysql", mariadb.new_database()).crawl(site, export="all")
    on_sqlite = work.crawl(site, export="all")

    assert files(on_mysql) == files(on_sqlite)
    assert on_mysql.summary["errored"] == {} and on_mysql.summary["issues"] == on_sqlite.summary["issues"]
    pages = on_mysql.pages
    assert [pages[url]["title"] for url in ("/Doc", "/doc", LONG + "b")] == ["Same", "same", "🌱"]
    assert pages[LONG + "a"]["title"] == TITLE[:10_000]
    assert on_mysql.found("h1-duplicate") == set()


def test_three_crawls_share_a_new_database(either, serve):
    site = serve(many_pages(200))
    crawls = {f"out{n}": either.begin(start=site.url, out=f"out{n}") for n in range(3)}
    outcomes = [either.wait(process, out, site.origin) for out, process in crawls.items()]

    assert [outcome.code for outcome in outcomes] == [0, 0, 0], [outcome.output for outcome in outcomes]
    assert sorted(outcome.summary["run"] for outcome in outcomes) == [1, 2, 3]
    assert files(outcomes[0]) == files(outcomes[1]) == files(outcomes[2])
    assert len(outcomes[0].pages) == 202


def test_a_crawl_waits_for_another_writers_lock(work, serve):
    site = serve(many_pages(40, 0.02))
    (work.folder / "audits").mkdir()
    other = sqlite3.connect(work.folder / "audits/seoaudit.db", isolation_level=None, timeout=30)
    other.execute("BEGIN EXCLUSIVE")  # even before the file is in WAL mode
    crawl = work.begin(start=site.url, out="out", concurrency=1)
    time.sleep(3)
    other.execute("COMMIT")
    wait_for(lambda: len(site.seen) > 10)
    other.execute("BEGIN IMMEDIATE")
    time.sleep(2)
    other.close()

    outcome = work.wait(crawl, origin=site.origin)
    assert (outcome.code, len(outcome.pages)) == (0, 42), outcome.output


def test_wrong_credentials_fail_before_any_request_and_stay_secret(work, mariadb, serve):
    site = serve({"/": html()})
    addresses = {
        mariadb.new_database().replace(PASSWORD, "wrong-hush"): "Access denied",
        f"mysql://audit:wrong-hush@127.0.0.1:{free_port()}/audits": "Can't connect",
    }
    for address, cause in addresses.items():
        outcome = work.crawl(site, "-LDEBUG", settings={"SEOAUDIT_DATABASE_URL": address}, code=1)
        assert cause in outcome.stderr and "wrong-hush" not in outcome.output and "Traceback" not in outcome.output
    assert site.seen == []


class TestAServerOfItsOwn:
    @pytest.fixture(scope="class")
    @classmethod
    def server(cls, tmp_path_factory):
        server = MariaDB(tmp_path_factory.mktemp("own"))
        yield server
        server.stop()

    def test_idle_connections_may_be_dropped(self, server, tmp_path, serve):
        server.execute("SET GLOBAL wait_timeout = 1")
        site = serve({"/": html("/slow"), "/slow": Reply(html("/after"), delay=3), "/after": html()})
        assert Workspace(tmp_path, server.new_database()).crawl(site).summary["pages"] == 3

    def test_a_crash_and_restart_lose_nothing(self, server, tmp_path, serve):
        site, work = serve(many_pages(300, 0.02)), Workspace(tmp_path, server.new_database())
        crawl = work.begin(start=site.url, out="out", concurrency=3)
        for requests, end in ((60, server.stop), (180, lambda: server.process.kill() or server.process.wait())):
            wait_for(lambda requests=requests: len(site.seen) > requests)
            end()
            server.start()
        outcome = work.wait(crawl, origin=site.origin)

        assert outcome.code == 0, outcome.output
        assert files(outcome) == files(work.crawl(site, concurrency=16))

    def test_a_server_that_stays_down_stops_the_run_resumably(self, server, tmp_path, serve):
        site, work = serve(many_pages(200, 0.02)), Workspace(tmp_path, server.new_database())
        crawl = work.begin(start=site.url, out="out", concurrency=2, settings={"SEOAUDIT_DATABASE_PATIENCE": 1})
        wait_for(lambda: len(site.seen) > 40)
        server.stop()
        stopped = work.wait(crawl)
        server.start()

        assert (stopped.code, stopped.summary["state"]) == (1, "failed"), stopped.output
        assert "seoaudit resume 1" in stopped.stdout and PASSWORD not in stopped.output + json.dumps(stopped.summary)
        resumed = work.seoaudit("resume", 1, origin=site.origin)
        assert (resumed.code, resumed.summary["pages"]) == (0, 202), resumed.output
