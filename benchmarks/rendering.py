"""Times a rendered audit beside stock scrapy-playwright, with four tabs each, and compares the DOMs that they capture.

python benchmarks/rendering.py DOCSITE [PAGES]
"""

import json
import random
import sys
import tempfile
from pathlib import Path

from harness import BIN, crawl, measure, serving

from seoaudit.browser.find import find_browser
from seoaudit.extract.rendered import PARITY
from seoaudit.store.database import Database
from seoaudit.store.reader import stored_pages
from seoaudit.store.runs import Run
from seoaudit.testing import make_page

docsite, count = sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 120
STOCK = [BIN / "scrapy", "runspider", Path(__file__).resolve().with_name("stock_playwright.py")]


def pages_of(folder, run):
    return {page.url: page for _, page in stored_pages(Run(Database(f"sqlite:///{folder}/audits/seoaudit.db"), run))}


def facts(document):
    return [read(document) for name, read in PARITY.items() if name != "bytes"]


for site in ("postgres", "python"):
    with serving(docsite, site) as origin, tempfile.TemporaryDirectory() as folder:
        crawl(f"{origin}/index.html", folder, audit="off", export="none")
        found = pages_of(folder, 1)
        in_auto = sum(page.rendering is not None for page in found.values())
        chosen = random.Random(1).sample(sorted(url for url, page in found.items() if page.observed), count)
        Path(folder, "urls.txt").write_text("\n".join(chosen))
        ours = crawl("", folder, urls="urls.txt", render="rendered")
        stock = measure([*STOCK, "-aurls=urls.txt", "-oitems.jsonl"], folder, SEOAUDIT_BROWSER_PATH=find_browser(None))
        rendered = pages_of(folder, 2)
        items = map(json.loads, Path(folder, "items.jsonl").read_text().splitlines())
        pairs = [(make_page(x["html"], url=x["url"]).doc, rendered[x["url"]].rendered) for x in items]
    same = sum(facts(theirs) == facts(mine) for theirs, mine in pairs)
    early = sum(PARITY["elements"](theirs) < PARITY["elements"](mine) for theirs, mine in pairs)
    print(
        f"{site}: seoaudit {count / ours.seconds:.1f} pages/s, stock {count / stock.seconds:.1f}: "
        f"{stock.seconds / ours.seconds:.2f} times its speed; {same} of {count} DOMs equal, "
        f"and stock has fewer elements in {early}; {in_auto} rendered in auto"
    )
