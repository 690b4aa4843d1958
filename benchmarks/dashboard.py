"""Times the dashboard's table pages and searches on a stored run of the generated site, while another crawl runs.

    python benchmarks/dashboard.py RUN

Run it where `seoaudit runs` lists that run. It sets the administrator's password, so use a database of its own.
"""

import os
import re
import secrets
import statistics
import sys
import time
from html import unescape
from pathlib import Path

import httpx
from harness import BIN, serving

from seoaudit.web.tables import LISTINGS

sorts = [f"{name}?sort=-{sort}" for name in ("pages", "links", "resources", "images") for sort in LISTINGS[name].sorts]
KINDS = {
    "as crawled": [
        *(f"{name}?" for name in LISTINGS if name not in ("findings", "uses")),
        "findings?issue=not-compressed",
    ],
    "sorted": [*sorts, "titles?sort=title", "descriptions?sort=description", "content?sort=-word_count"],
    "filtered": [
        *(
            "pages?status=4xx",
            "pages?issue=title-missing",
            "pages?issue=not-compressed",
            "findings?issue=link-to-broken",
        ),
        *("links?status=4xx", "links?site=internal", "links?place=in+content", "resources?kind=script"),
        *("images?alt=missing", "images?file=heavy"),
    ],
    "searched": [
        *(f"{name}?q=4321" for name in ("pages", "descriptions", "links", "resources", "images")),
        *("pages?q=nowhere", "links?q=offer&in=anchor", "links?q=nowhere&in=anchor"),
    ],
}

os.environ["SEOAUDIT_ADMIN_PASSWORD"] = password = secrets.token_urlsafe()
generator = sys.executable, Path(__file__).with_name("generated.py"), "50000"
with serving(*generator) as site, serving(BIN / "seoaudit", "serve", "--allow-private") as origin:
    client = httpx.Client(base_url=origin, timeout=60, trust_env=False)
    client.post("/api/sign-in", json={"name": "admin", "password": password}).raise_for_status()
    client.headers["X-CSRF-Token"] = re.search(r'data-csrf="(\w+)"', client.get("/").text)[1]
    crawl = client.post("/api/runs", json={"options": {"start": site}}).raise_for_status().json()["id"]
    while client.get(f"/api/runs/{crawl}").json()["pages"] < 200:
        time.sleep(0.5)
    for kind, addresses in KINDS.items():
        times = {}
        for address in addresses:
            table, _, query = address.partition("?")
            taken = []
            for _ in range(3):  # the first pages, or the first one again
                response = client.get(f"/runs/{sys.argv[1]}/{table}?{query}").raise_for_status()
                taken.append(1000 * response.elapsed.total_seconds())
                query = (
                    unescape(more[1]) if (more := re.search(r'href="\?([^"]*)" rel="next"', response.text)) else query
                )
            times[address + " (partial)" * ("Only part of" in response.text)] = statistics.median(taken)
        slowest = ", ".join(f"{name} {times[name]:.0f}" for name in sorted(times, key=times.get, reverse=True)[:5])
        print(f"{kind}: median {statistics.median(times.values()):.0f} ms; slowest: {slowest}", flush=True)
    print("The other crawl is", client.post(f"/api/runs/{crawl}/abort").json()["state"])
    time.sleep(2)
