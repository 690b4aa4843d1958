"""Checks a crawl of a static site against a walk of its files that shares no code with seoaudit.

    python benchmarks/walk.py FOLDER

FOLDER is served on loopback and crawled from /index.html. Pages, depths and broken links have to be equal.
"""

import csv
import functools
import sys
import tempfile
import threading
from html.parser import HTMLParser
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from harness import crawl


class Anchors(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.hrefs = []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        if tag in ("a", "area") and (href := dict(attrs).get("href")) is not None:
            self.hrefs.append(href.strip())


def walk(folder, origin):
    depths, broken, queue = {f"{origin}/index.html": 0}, set(), [f"{origin}/index.html"]

    def file_of(url):
        file = folder / unquote(urlsplit(url).path).lstrip("/")
        return file / "index.html" if file.is_dir() else file

    for url in queue:
        if file_of(url).suffix == ".html" and file_of(url).exists():
            for href in Anchors(file_of(url).read_text()).hrefs:
                if (target := urldefrag(urljoin(url, href)).url).startswith(f"{origin}/"):
                    if not file_of(target).exists():
                        broken.add((url, target))
                    if target not in depths:
                        depths[target] = depths[url] + 1
                        queue.append(target)
    return depths, broken


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def rows(file):
    with file.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


folder = Path(sys.argv[1])
server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Quiet, directory=folder))
threading.Thread(target=server.serve_forever, daemon=True).start()
origin = f"http://127.0.0.1:{server.server_port}"
with tempfile.TemporaryDirectory() as out:
    crawl(f"{origin}/index.html", out=out, concurrency=4)
    depths = {row["url"]: row["depth"] and int(row["depth"]) for row in rows(Path(out, "pages.csv"))}
    broken = {(row["url"], row["target"]) for row in rows(Path(out, "issues.csv")) if row["rule"] == "link-to-broken"}
walked_depths, walked_broken = walk(folder, origin)
differences = (depths.items() ^ walked_depths.items()) | (broken ^ walked_broken)
print(f"{len(depths)} pages and {len(broken)} broken links; {len(differences)} differences from the walk")
sys.exit("\n".join(map(str, differences)) or None)
