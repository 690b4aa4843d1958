"""Plants near-copies among templated pages, crawls them, and counts what is found.

    python benchmarks/duplicates.py [PAGES ...]

Two thirds of each main text is its template's. One page in 50 is a copy with 1 to 2.5% of its words changed, and
one in 50 a decoy with 6 to 10% changed, which is under the threshold.
"""

import csv
import random
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from harness import crawl

from seoaudit.analysis.similarity import store_clusters
from seoaudit.store.database import Database
from seoaudit.store.runs import Run

WORDS = ["".join(random.Random(n).choices("abcdefghijklmnopqrstuvwxyz", k=3 + n % 7)) for n in range(20_000)]
TEMPLATES = [random.Random(f"template {n}").choices(WORDS, k=200) for n in range(5)]
CHANGED = {1: (0.01, 0.025), 2: (0.06, 0.10)}  # by a page's number modulo 50


def words(number):
    chance = random.Random(number)
    if number % 50 not in CHANGED:
        return TEMPLATES[number % 5] + chance.choices(WORDS, k=100)
    text = words(number - number % 50)
    for place in chance.sample(range(300), round(300 * chance.uniform(*CHANGED[number % 50]))):
        text[place] = chance.choice(WORDS)
    return text


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def do_GET(self):
        body = b""
        if found := self.path[1:].isdigit():
            number = int(self.path[1:])
            links = "".join(
                f'<a href="/{n}"></a>' for n in range(10 * number + 1, 10 * number + 11) if n < self.server.size
            )
            body = f"<title>{number}</title><nav>{links}</nav><main><p>{' '.join(words(number))}</main>".encode()
        self.send_response_only(200 if found else 404)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
for server.size in map(int, sys.argv[1:] or (5000, 50_000)):
    with tempfile.TemporaryDirectory() as folder:
        crawl(f"http://127.0.0.1:{server.server_port}/0", folder, out="out", export="issues", concurrency=4)
        with Path(folder, "out/issues.csv").open(encoding="utf-8-sig") as file:
            rows = [row for row in csv.DictReader(file) if row["rule"] == "content-near-duplicate"]
        run, began = Run(Database(f"sqlite:///{folder}/audits/seoaudit.db"), 1), time.perf_counter()
        store_clusters(run)
        seconds = time.perf_counter() - began
    reported = {frozenset(int(row[side].rpartition("/")[2]) for side in ("url", "target")) for row in rows}
    planted = {frozenset((n - 1, n)) for n in range(1, server.size, 50)}
    print(
        f"{server.size} pages: found {len(reported & planted)} of {len(planted)} planted, "
        f"{len(reported - planted)} false; clustering took {seconds:.2f} s"
    )
