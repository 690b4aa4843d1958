"""Deploys the egg to a real Scrapyd, in an environment that has the libraries but not seoaudit."""

import base64
import json
import subprocess
import sys
from urllib.error import HTTPError, URLError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from tests.support.command import BIN, Outcome
from tests.support.project import bare_environment, copy_project
from tests.support.server import Reply, free_port, html, wait_for

LOGIN = "deploy:a-long-password"


class Scrapyd:
    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}"

    def get(self, path, login=LOGIN, **form):
        headers = {"Authorization": "Basic " + base64.b64encode(login.encode()).decode()}
        request = Request(self.url + path, urlencode(form).encode() if form else None, headers)
        with build_opener(ProxyHandler({})).open(request, timeout=60) as response:
            return response.read().decode()

    def call(self, name, **form):
        answer = json.loads(self.get(f"/{name}.json", project="seoaudit", **form))
        assert answer["status"] == "ok", answer
        return answer

    def is_up(self):
        try:
            return self.get("/daemonstatus.json")
        except URLError:
            return False

    def log_when_ended(self, job):
        wait_for(lambda: job in [x["id"] for x in json.loads(self.get("/listjobs.json?project=seoaudit"))["finished"]])
        return self.get(f"/logs/seoaudit/site/{job}.log")


@pytest.fixture
def scrapyd(work):
    port, (user, password) = free_port(), LOGIN.split(":")
    work.write(
        "scrapyd.conf", f"[scrapyd]\nhttp_port={port}\npoll_interval=0.1\nusername={user}\npassword={password}\n"
    )
    python = bare_environment(work.folder / "env")
    assert subprocess.run([python, "-c", "import seoaudit"], cwd=work.folder, capture_output=True).returncode
    server = subprocess.Popen(
        [python, "-m", "scrapyd", "--pidfile="],
        cwd=work.folder,
        env=work.env | {"SITE_LOGIN": "reader:hush-hush"},
        stdout=subprocess.DEVNULL,
    )
    try:
        wait_for((client := Scrapyd(port)).is_up)
        source = copy_project(work.folder / "source")
        config = (source / "scrapy.cfg").read_text().replace("6800", str(port))
        (source / "scrapy.cfg").write_text(f"{config}username = {user}\npassword = {password}\n")
        deployed = subprocess.run(
            [sys.executable, BIN / "scrapyd-deploy"], cwd=source, env=work.env, capture_output=True
        )
        assert b'"spiders": 1' in deployed.stdout, deployed
        yield client
    finally:
        server.terminate()
        server.wait(30)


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
