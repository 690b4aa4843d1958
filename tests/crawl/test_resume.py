"""However a crawl is stopped, going on with it gives the files of an unbroken one."""

import os
import resource
import shlex
import signal
import threading

import pytest

from tests.support.command import Workspace
from tests.support.server import Server, html, redirect, urlset, wait_for

SIZE = 3000
JOB = {"JOBDIR": "job"}
COMPARED = "pages,issues,links"
STALLING_RULE = """
import os, pathlib, time
from sqlalchemy import Engine, event

@event.listens_for(Engine, "before_cursor_execute")
def stall(connection, cursor, statement, *_):
    if statement.startswith("DELETE FROM findings") and "origin" in statement and os.path.exists("stall"):
        os.rename("stall", "stalled")
        time.sleep(60)
"""


def numbered(size):
    """A tree with cross links, redirects, broken links, repeated titles and pages that only the sitemap knows."""
    routes = {"/": html("/p/0"), "/sitemap.xml": urlset(*(f"/alone/{n}" for n in range(100)))}
    routes |= {f"/alone/{n}": html("/", title=f"Alone {n}") for n in range(100)}
    for n in range(size):
        links = [f"/p/{m}" for m in (3 * n + 1, 3 * n + 2, 3 * n + 3, n * 7 % size) if m < size]
        if n % 100 == 0:
            links += [f"/gone/{n}", f"/old/{n}"]
            routes[f"/old/{n}"] = redirect(f"/p/{size - 1 - n}")
        routes[f"/p/{n}"] = html(*links, title=f"Page {n % (size - 10)}" if n % 50 else "", body=f"<h1>{n}</h1>")
    return routes


def chain(length):
    return {"/": html("/1")} | {f"/{n}": html("/", f"/{n + 1}") for n in range(1, length)} | {f"/{length}": html("/")}


def files(outcome):
    timeless = {url: row | {"response_ms": ""} for url, row in outcome.pages.items()}
    figures = {key: outcome.summary[key] for key in ("state", "complete", "pages", "findings", "outcomes")}
    return list(timeless.items()), outcome.issues, outcome.table("links"), figures


@pytest.fixture(scope="module")
def big(tmp_path_factory):
    with Server(numbered(SIZE)) as site:
        unbroken = Workspace(tmp_path_factory.mktemp("unbroken")).crawl(site, export=COMPARED)
        assert unbroken.summary["pages"] == SIZE + 161
        yield site, files(unbroken)


def begin(work, site, requests, **options):
    """A crawl that has made so many requests."""
    goal = len(site.seen) + requests
    process = work.begin(settings=JOB, start=site.url, out="out", export=COMPARED, **options)
    wait_for(lambda: len(site.seen) >= goal or process.poll() is not None)
    return process


def go_on(work, site):
    return work.crawl(site, settings=JOB, out="out", export=COMPARED)


def test_five_kills_and_one_during_the_finish_lose_nothing(work, big):
    site, unbroken = big
    for requests in (2, 300, 500, 700, 600):
        process = begin(work, site, requests)
        process.kill()
        assert work.wait(process).code == -signal.SIGKILL
    assert "interrupted" in work.seoaudit("runs").stdout

    work.write("stalling.py", STALLING_RULE)
    work.write("stall", "")
    work.env["SEOAUDIT_RULE_MODULES"] = "stalling"
    process = begin(work, site, 1)
    wait_for((work.folder / "stalled").exists)
    process.kill()
    work.wait(process)
    before = len(site.seen)
    assert files(go_on(work, site)) == unbroken
    assert len(site.seen) == before


def test_one_and_two_interrupts_lose_nothing(work, big):
    site, unbroken = big
    site.seen.clear()
    process = begin(work, site, 800)
    os.killpg(process.pid, signal.SIGINT)
    paused = work.wait(process)
    assert (paused.code, paused.summary["state"], paused.summary["complete"]) == (0, "paused", False)
    assert "To go on: seoaudit resume 1" in paused.stdout
    assert not (paused.out / "pages.csv").exists()

    # An answer that is held back keeps the first interrupt waiting.
    asked, release, page = threading.Event(), threading.Event(), site.routes["/p/2000"]
    site.routes["/p/2000"] = lambda _: (asked.set(), release.wait(60), page)[-1]
    process = begin(work, site, 1)
    assert asked.wait(60)
    os.killpg(process.pid, signal.SIGINT)
    assert any("Send again" in line for line in process.stderr)
    os.killpg(process.pid, signal.SIGINT)
    forced = work.wait(process, seconds=15)
    release.set()
    assert (forced.code, forced.summary["state"]) == (0, "paused")
    assert "Traceback" not in forced.output

    assert files(work.seoaudit("resume", 1, origin=site.origin)) == unbroken
    assert site.paths().count("/") == 1


def test_a_full_disk_stops_the_run_and_it_resumes(work, big):
    site, unbroken = big
    limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (3_000_000, 3_000_000))}
    full = work.crawl(site, settings=JOB, out="out", export=COMPARED, popen=limit, code=1)
    assert "is the disk full?" in full.stdout
    assert "Traceback" not in full.output
    assert full.summary["state"] == "failed"
    assert 0 < full.summary["pages"] < SIZE
    assert files(go_on(work, site)) == unbroken


def test_a_jobdir_carries_the_run_through_pauses(work, serve):
    site = serve(chain(30))
    options = {"out": "out", "max_pages": 20}
    paused = work.crawl(site, "-ofeed.jsonl", settings=JOB | {"CLOSESPIDER_ITEMCOUNT": 10}, **options)
    assert paused.summary["state"] == "paused"
    assert "closespider_itemcount" in paused.summary["reason"]

    changed = work.crawl(site, settings=JOB, scope="folder", code=2, **options)
    assert "scope=host" in changed.stderr

    work.write("job/requests.queue/active.json", "[0")
    done = work.crawl(site, "-ofeed.jsonl", settings=JOB, out="out")
    assert (done.summary["run"], done.summary["pages"], done.pages["/19"]["depth"]) == (1, 20, "19")
    assert done.pages["/"]["inlinks"] == "19"
    assert len((work.folder / "feed.jsonl").read_text().splitlines()) == 20

    before = len(site.seen)
    assert "already finished" in work.crawl(site, settings=JOB, **options).stdout
    assert len(site.seen) == before


def test_a_run_in_progress_is_not_taken_over(work, serve):
    release = threading.Event()
    site = serve({"/": html("/slow"), "/slow": lambda _: (release.wait(60), html())[-1]})
    process = work.begin(settings=JOB, start=site.url, out="out", timeout=60)
    wait_for(lambda: "/slow" in site.paths())
    try:
        assert "in use" in work.crawl(site, settings=JOB, code=2).stderr
        second = work.seoaudit("resume", 1)
        assert (second.code, "running in another process" in second.stderr) == (2, True)
    finally:
        release.set()
    assert work.wait(process).summary["pages"] == 2


@pytest.mark.parametrize("limit", [{"max_pages": 4}, {"max_depth": 3}])
def test_the_printed_command_continues_a_run_that_was_cut_short(work, serve, limit):
    site = serve(chain(9))
    cut = work.crawl(site, settings={"SEOAUDIT_DATABASE_URL": "sqlite:///my audits.db"}, out="out", **limit)
    assert (cut.summary["pages"], cut.summary["complete"]) == (4, False)
    _, *arguments = shlex.split(cut.stdout.partition("To go on: ")[2].splitlines()[0])
    whole = work.seoaudit(*arguments, origin=site.origin)
    assert (whole.summary["pages"], whole.summary["complete"]) == (10, True)
    assert {row["outcome"] for row in whole.pages.values()} == {"fetched"}
    assert site.paths().count("/3") == 1


def test_kills_and_an_interrupt_lose_nothing_on_mysql(tmp_path, mariadb, serve):
    site = serve(numbered(300))
    unbroken = files(Workspace(tmp_path / "unbroken").crawl(site, export=COMPARED))
    work = Workspace(tmp_path / "broken", mariadb.new_database())
    for stop in (signal.SIGKILL, signal.SIGINT, signal.SIGKILL):
        process = begin(work, site, 80)
        os.killpg(process.pid, stop)
        work.wait(process)
    assert files(go_on(work, site)) == unbroken
