"""Crawls a site in full, changes 1% of its pages, and crawls it as a delta.

    python benchmarks/delta.py DOCSITE [SITE]

DOCSITE serves its own copy of the site from docsite-PORT/root in the temporary folder, and that copy is changed.
"""

import sys
import tempfile
from pathlib import Path
from random import Random

from harness import crawl, serving


def timed(origin, folder, mode):
    """Seconds, and bytes received with their headers."""
    cost = crawl(f"{origin}/index.html", folder, mode=mode)
    received = cost.stat("downloader/response_bytes")
    print(f"{mode}: {cost.seconds:.1f} s, {received / 1e6:.1f} MB, {cost.stat('seoaudit/unchanged'):,.0f} unchanged")
    return cost.seconds, received


docsite, *site = sys.argv[1:]
with serving(docsite, *site or ["jdk"]) as origin, tempfile.TemporaryDirectory() as folder:
    full = timed(origin, folder, "full")
    pages = sorted(Path(tempfile.gettempdir(), f"docsite-{origin.rpartition(':')[2]}", "root").rglob("*.html"))
    for page in Random(0).sample(pages, round(len(pages) / 100)):
        page.write_bytes(page.read_bytes().replace(b"</title>", b", revised</title>", 1))
    delta = timed(origin, folder, "delta")
print(f"The delta took {delta[0] / full[0]:.0%} of the time and {delta[1] / full[1]:.1%} of the bytes")
