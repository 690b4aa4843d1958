import json
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from seoaudit.crawl.opening import new_options
from seoaudit.jobs.scheduler import STARTING, tick
from seoaudit.store import schema
from tests.jobs.conftest import DAY, FIRST, START
from tests.support.server import Reply, html, text, wait_for

JOB = f"schedule-1-{FIRST:.0f}"
STATUS = f"/status.json?project=audits&job={JOB}"


def answer(status="ok", **fields):
    return text(json.dumps({"node_name": "node", "status": status, **fields}), "application/json")


def test_run_once_crawls_a_saved_list_whose_file_is_gone(desk, serve, work):
    site = serve({"*": html("/unlisted")})
    file = work.write("list.txt", f"{site.url}a\n{site.url}b")
    desk.command("add", "--every=weekly", "--urls", file, "--webhook", desk.hook.url, "--export=none")
    file.unlink()
    assert "Started schedule-1-" in work.seoaudit("schedule", "run", "--once", "--database", desk.address).output
    summary = json.loads(wait_for(lambda: desk.hook.seen and getattr(desk.hook.seen[0], "body", None)))
    assert (summary["state"], summary["pages"]) == ("finished", 2)
    assert summary["job_id"] == desk.rows(schema.schedules)[0].job_id
    assert set(site.paths()) == {"/robots.txt", "/a", "/b"}

    def validated():
        options, _ = new_options({"saved": summary["project"], "mode": "validate"}, {}, lambda: desk.database, "admin")
        return options.listed

    assert sorted(validated()) == [f"{site.url}a", f"{site.url}b"]
    desk.command("edit", 1, "--key-urls", work.write("keys.txt", f"{site.url}key"))
    assert validated() == [f"{site.url}key"]


def test_a_scheduled_validation_takes_the_key_urls_and_the_saved_config(desk):
    Path("keys.txt").write_text(f"{START}key")
    Path("audit.toml").write_text("[thresholds]\nmax_click_depth = 2\n")
    desk.add("--mode=validate", "--key-urls=keys.txt", "--config=audit.toml", "--timeout=3", "--scope=subdomains")
    Path("audit.toml").unlink()
    options, config = new_options({"saved": "shop", "mode": "validate"}, {}, lambda: desk.database, "admin")
    assert (options.start, options.listed, options.scope, options.timeout) == (None, [f"{START}key"], "page", 3)
    assert config.thresholds.max_click_depth == 2


@pytest.fixture
def scrapyd(desk, serve, monkeypatch):
    server = serve({"/schedule.json": answer(jobid=JOB)})
    monkeypatch.setenv("SCRAPYD", server.url.replace("://", "://me:pw@"))
    desk.add("--scrapyd=env:SCRAPYD", "--scrapyd-project=audits", "--mode=delta")
    return server


def test_a_job_goes_to_scrapyd_and_holds_the_next_back_while_it_is_there(desk, scrapyd):
    tick(desk.database, FIRST)
    form = {"project": "audits", "spider": "site", "jobid": JOB, "saved": "shop", "owner": "admin", "mode": "delta"}
    assert dict(parse_qsl(scrapyd.seen[0].body.decode())) == form
    assert scrapyd.seen[0].headers["Authorization"] == "Basic bWU6cHc="
    for state in ("pending", "running"):
        scrapyd.routes[STATUS] = answer(currstate=state)
        tick(desk.database, FIRST + DAY)
    assert (scrapyd.paths(), desk.told) == (["/schedule.json", STATUS, STATUS], [])


@pytest.mark.parametrize("reply", [answer(currstate="finished"), answer(currstate=None), Reply(status=502)])
def test_a_job_that_scrapyd_lost_has_failed(desk, scrapyd, reply):
    scrapyd.routes[STATUS] = reply
    for seconds in (0, STARTING, STARTING + 1):
        tick(desk.database, FIRST + seconds)
    [(events, reason)] = desk.told
    assert (events, f"job {JOB} never began" in reason) == (["failed"], True)


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (answer("error", message="no such project"), "refused: no such project"),
        (Reply(status=401), "401"),
        ("7", "failed"),
    ],
)
def test_a_launch_that_scrapyd_refuses_has_failed(desk, scrapyd, reply, said):
    scrapyd.routes["/schedule.json"] = reply
    for seconds in (0, STARTING):
        tick(desk.database, FIRST + seconds)
    [(events, reason)] = desk.told
    assert (events, said in reason, "pw" in reason) == (["failed"], True, False)
