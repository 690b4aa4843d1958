"""Scrapyd's JSON API: https://scrapyd.readthedocs.io/en/latest/api.html"""

import json
import os
from base64 import b64encode
from http.client import HTTPException
from typing import Any, NamedTuple
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from seoaudit import urls
from seoaudit.errors import AuditError


class Node(NamedTuple):
    address: str  # or env:NAME
    project: str

    def schedule(self, job_id: str, spider: str = "site", **arguments: str) -> None:
        self._call("schedule.json", post=True, spider=spider, jobid=job_id, **arguments)

    def has(self, job_id: str) -> bool:
        """Whether the job is in the queue, or has a process."""
        return self._call("status.json", job=job_id).get("currstate") in ("pending", "running")

    def _call(self, name: str, *, post: bool = False, **fields: str) -> dict[str, Any]:
        address = os.environ.get(self.address[4:], "") if self.address.startswith("env:") else self.address
        if not (url := urls.web_url(address)):
            raise AuditError(f"{self.address} holds no address of a Scrapyd")
        target, form = f"{url.removesuffix('/')}/{name}", urlencode({"project": self.project} | fields)
        request = Request(target, form.encode()) if post else Request(f"{target}?{form}")
        if login := urls.login_in(address):
            request.add_unredirected_header("Authorization", f"Basic {b64encode(login.encode()).decode()}")
        try:
            with urlopen(request, timeout=60) as response:
                answer = dict(json.load(response))
        except (OSError, HTTPException, ValueError, TypeError) as error:
            raise AuditError(f"Scrapyd at {urls.origin(url)} failed: {error}") from None
        if answer.get("status") != "ok":
            raise AuditError(f"Scrapyd at {urls.origin(url)} refused: {answer.get('message')}")
        return answer
