"""A real `seoaudit serve`, and clients of its API."""

import json
import re
import subprocess
import time
from contextlib import contextmanager

import httpx

from tests.support.command import BIN
from tests.support.server import wait_for

PASSWORD = "a long enough password"


class Client(httpx.Client):
    def call(self, method, path, status=None, **body):
        """Calls the API, and expects success or that status."""
        sent = {} if method == "GET" else {"content": json.dumps(body), "headers": {"Content-Type": "application/json"}}
        response = self.request(method, f"/api{path}", **sent)
        assert response.status_code == status if status else response.is_success, response.text
        return response.json() if response.content else None

    def sign_in(self, name, password=PASSWORD):
        self.call("POST", "/sign-in", name=name, password=password)
        self.headers["X-CSRF-Token"] = re.search(r'data-csrf="(\w+)"', self.get("/settings").text)[1]
        return self

    def until(self, run, *states):
        def look():
            time.sleep(0.1)
            return (found := self.call("GET", f"/runs/{run}"))["state"] in states and found

        return wait_for(look)

    def crawl(self, site, **options):
        run = self.call("POST", "/runs", options={"start": site.url} | options)["id"]
        ended = self.until(run, "finished", "failed")
        assert ended["state"] == "finished", ended
        return run


class Dashboard:
    def __init__(self, process):
        self.process = process
        self.url = re.search(r"at (\S+)/ ", process.stdout.readline())[1]

    def client(self, **how):
        return Client(**{"base_url": self.url, "trust_env": False, "timeout": 60} | how)

    def auditor(self, name):
        self.client().sign_in("admin").call("POST", "/admin/users", name=name, password=PASSWORD)
        return self.client().sign_in(name)


@contextmanager
def serving(work, *flags, password=PASSWORD, program=BIN / "seoaudit"):
    """Anything that the server logs fails the test."""
    with (work.folder / "server.log").open("w+") as log:
        process = subprocess.Popen(
            [program, "serve", "--port=0", *flags],
            cwd=work.folder,
            env=work.env | {"SEOAUDIT_ADMIN_PASSWORD": password},
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
        )
        try:
            yield Dashboard(process)
        finally:
            process.terminate()
            process.wait(30)
        assert (work.folder / "server.log").read_text() == ""
