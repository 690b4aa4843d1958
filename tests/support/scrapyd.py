"""A real Scrapyd with the egg deployed, in an environment that has the libraries but not seoaudit."""

import base64
import json
import subprocess
import sys
from contextlib import contextmanager
from urllib.error import URLError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

from tests.support.command import BIN
from tests.support.project import bare_environment, copy_project
from tests.support.server import free_port, wait_for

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

    def pids(self):
        return [job["pid"] for job in json.loads(self.get("/listjobs.json?project=seoaudit"))["running"]]

    def log_when_ended(self, job):
        wait_for(lambda: job in [x["id"] for x in json.loads(self.get("/listjobs.json?project=seoaudit"))["finished"]])
        return self.get(f"/logs/seoaudit/site/{job}.log")


@contextmanager
def running_scrapyd(work):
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
