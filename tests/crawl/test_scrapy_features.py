"""What a team knows from Scrapy works in an audit, and costs it no page and no secret."""

import gzip
import json

from tests.support.server import Reply, html, in_turn, redirect, text

SPIDER = """
import os
from scrapy import Request
from scrapy.downloadermiddlewares.retry import get_retry_request
from seoaudit.spiders.site import SiteSpider

class Team(SiteSpider):
    name = "site"

    def parse(self, response):
        if os.path.exists("raise"):
            raise ValueError("a slip")
        if response.text == "not yet":
            yield get_retry_request(response.request, spider=self)
            return
        yield Request(response.url + "?price", self.price, meta=response.meta)
        yield from super().parse(response)

    def price(self, response):
        yield {"price": response.text}
"""
PIPELINE = """
import pathlib
from scrapy import Request, signals

class Asking:
    @classmethod
    def from_crawler(cls, crawler):
        self = cls()
        self.crawler = crawler
        crawler.signals.connect(self.closed, signals.spider_closed)
        return self

    async def process_item(self, item):
        item["stock"] = (await self.crawler.engine.download_async(Request(item["url"] + "?stock"))).text
        return item

    def close_spider(self):
        print("close_spider", pathlib.Path("out/issues.csv").exists())

    def closed(self):
        print("spider_closed", pathlib.Path("out/summary.json").exists())
"""


def team_project(work):
    work.write("team.py", SPIDER)
    work.write("team_settings.py", "from seoaudit.settings import *\nSPIDER_MODULES = ['team']\n")
    work.env["SCRAPY_SETTINGS_MODULE"] = "team_settings"


def test_a_callback_may_copy_meta_or_retry_and_its_slip_on_the_start_is_resumable(work, serve):
    team_project(work)
    pages = {f"/{n}": html() for n in range(8)}
    routes = {"/": html(*pages), **pages, "/0": in_turn("not yet", html(title="At last"))}
    site = serve(routes | {f"{path}?price": text("9") for path in routes})
    slip = work.write("raise", "")
    assert "could not be read" in work.crawl(site, out="out", code=1).summary["reason"]
    slip.unlink()

    crawl = work.wait(work.begin("-oitems.jsonl", run=1, concurrency=2), origin=site.origin, seconds=40)

    assert {url: row["status"] for url, row in crawl.pages.items()} == dict.fromkeys(routes, "200")
    assert crawl.pages["/0"]["title"] == "At last"
    items = map(json.loads, (work.folder / "items.jsonl").read_text().splitlines())
    assert [item["price"] for item in items if "price" in item] == ["9"] * 9


def test_a_teams_queued_request_and_the_cache_hold_no_credentials(work, serve):
    team_project(work)
    site = serve({"/": html(), "/?price": redirect("/moved"), "/moved": "9"})
    work.write(
        "queues.py",
        "from scrapy.squeues import PickleLifoDiskQueue\n"
        "class Noting(PickleLifoDiskQueue):\n"
        "    def push(self, request):\n"
        "        print('queued', request.url, dict(request.headers))\n"
        "        super().push(request)\n",
    )
    settings = {"JOBDIR": "job", "SCHEDULER_DISK_QUEUE": "queues.Noting", "HTTPCACHE_ENABLED": 1}
    crawl = work.crawl(site, headers="X-Key: hush-hush", settings=settings)

    assert f"queued {site.origin}/moved" in crawl.stdout
    assert {seen.headers["X-Key"] for seen in site.seen} == {"hush-hush"}
    assert "hush-hush" not in crawl.output
    assert not [file for file in work.folder.rglob("*") if file.is_file() and b"hush-hush" in file.read_bytes()]


def test_a_crawl_from_the_cache_finds_what_the_first_one_did(work, serve):
    routes = {
        "/": html("/packed", "/busy", "/big.pdf", "/short"),
        "/packed": Reply(gzip.compress(html(body="word " * 3000).encode()), headers={"Content-Encoding": "gzip"}),
        "/busy": in_turn(Reply(status=503), html()),
        "/big.pdf": text(b"x" * 2_000_000, "application/pdf"),
        "/short": Reply(raw=b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 999\r\n\r\n<title>A"),
    }
    site = serve(routes)
    first, second = (work.crawl(site, settings={"HTTPCACHE_ENABLED": 1, "RETRY_TIMES": 0}) for _ in range(2))

    assert site.paths().count("/packed") == 1
    assert (first.pages["/busy"]["status"], second.pages["/packed"]["response_ms"]) == ("200", "")
    for url in routes:
        assert first.pages[url] | {"response_ms": ""} == second.pages[url] | {"response_ms": ""}
    assert first.issues == second.issues


def test_a_pipeline_may_download_under_autothrottle_and_sees_the_files_as_it_closes(work, serve):
    work.write("asking.py", PIPELINE)
    site = serve({"/": html("/a"), "/a": html(), "/?stock": "1", "/a?stock": redirect("/two"), "/two": "2"})
    settings = {"ITEM_PIPELINES": '{"asking.Asking": 500}', "AUTOTHROTTLE_ENABLED": 1, "AUTOTHROTTLE_START_DELAY": 0.1}
    crawl = work.crawl(site, out="out", settings=settings)

    assert {url: row["stock"] for url, row in crawl.pages.items()} == {"/": "1", "/a": "2"}
    assert "close_spider True" in crawl.stdout
    assert "spider_closed True" in crawl.stdout
