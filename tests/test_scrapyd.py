"""Jobs on real Scrapyd nodes."""

import json
from urllib.error import HTTPError

import pytest

from tests.support.command import Outcome, Workspace
from tests.support.scrapyd import LOGIN, running_scrapyd
from tests.support.server import Reply, free_port, html, wait_for
from tests.support.sharing import Gauge, results, shop


@pytest.fixture
def scrapyd(work):
    with running_scrapyd(work) as node:
        yield node


def test_a_job_is_scheduled_cancelled_and_resumed(scrapyd, work, serve):
    pages = {f"/{n}": Reply(html("/", title=f"Page {n}"), delay=0.05) for n in range(60)}
    site, hook = serve({"/": html(*pages, "/gone"), **pages}), serve({"/hook": "thanks"})
    job = {"spider": "site", "start": site.url, "concurrency": 1, "auth": "env:SITE_LOGIN"}
    job |= {"setting": f"JOBDIR={work.folder}/job", "webhook": f"{hook.origin}/hook"}
    with pytest.raises(HTTPError, match="401"):
        scrapyd.get("/schedule.json", "deploy:wrong", project="seoaudit", **job)

    first = scrapyd.call("schedule", **job)["jobid"]
    wait_for(lambda: len(site.seen) > 12)
    scrapyd.call("cancel", job=first)
    assert "Run 1 paused" in scrapyd.log_when_ended(first)
    second = scrapyd.call("schedule", **job)["jobid"]
    log = scrapyd.log_when_ended(second)

    summary = json.loads(log.partition("Summary: ")[2].splitlines()[0])
    assert (summary["run"], summary["state"], summary["pages"], summary["job_id"]) == (1, "finished", 62, second)
    assert [json.loads(seen.body)["state"] for seen in hook.seen] == ["paused", "finished"]
    assert json.loads(hook.seen[1].body) == summary
    assert [json.loads(work.seoaudit("show", job_id).stdout) for job_id in (first, second)] == [summary, summary]
    assert Outcome(0, "", "", work.folder / summary["out"], site.origin).found("link-to-broken") == {"/"}
    assert sorted(path for path in site.paths() if path in pages) == sorted(pages)
    assert "hush-hush" not in log


def test_three_workers_on_two_nodes_lose_one_and_find_what_a_single_process_does(tmp_path, mariadb, serve):
    database = mariadb.new_database()
    work, site = Workspace(tmp_path / "here", database), serve(shop(120))
    single = work.crawl(site, baseline="none")
    gauge = Gauge(site, delay=0.05, held="/7")
    with (
        running_scrapyd(Workspace(tmp_path / "one", database)) as one,
        running_scrapyd(Workspace(tmp_path / "two", database)) as two,
    ):
        work.env |= {name: node.url.replace("://", f"://{LOGIN}@") for name, node in (("ONE", one), ("TWO", two))}
        nodes = "--scrapyd", "env:ONE", "--scrapyd", "env:TWO"
        process = work.spawn("seoaudit", "crawl", site.url, *nodes, "--workers=3", "--baseline=none", "--out=out")
        wait_for(lambda: len(one.pids()) == 2 and len(two.pids()) == 1 and gauge.holder)
        wait_for(lambda: len(mariadb.execute(f"SELECT id FROM {database.rpartition('/')[2]}.workers")) == 4)
        gauge.kill_holder(one.pids() + two.pids())
        shared = work.wait(process, "out", site.origin)
        assert shared.code == 0, shared.output
        wait_for(lambda: not one.pids() + two.pids())

        lost = work.seoaudit("crawl", site.url, "--scrapyd=env:ONE", "--database=sqlite:///another.db")
        assert (lost.code, "No worker is left on Scrapyd" in lost.stdout) == (1, True)
    assert results(shared) == results(single)
    assert gauge.most <= 5


def test_a_node_that_is_down_fails_the_run(work, serve):
    down = work.crawl(serve({"/": html()}), scrapyd=f"http://127.0.0.1:{free_port()}", code=1)
    assert (down.summary["state"], down.summary["reason"][:10]) == ("failed", "Scrapyd at")
