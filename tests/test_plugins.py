import json
import shutil
import signal

import pytest

from tests.support.command import Workspace
from tests.support.project import ROOT
from tests.support.server import Reply, Server, html, wait_for

PIPELINES = """
import asyncio, datetime
from itemadapter import ItemAdapter
from scrapy.exceptions import DropItem

class Team:
    async def process_item(self, item):
        await asyncio.sleep(0.01)
        adapter, name = ItemAdapter(item), item["url"].rpartition("/")[2]
        adapter["scripts"] = len(item.css("script"))
        if name == "odd":
            adapter["odd"] = {"when": datetime.date(2020, 1, 2), "type": int, "text": "\\ud800"}
        if name in ("drop", "raise"):
            item.add_finding("team-says", "warning", "thing", name=name)
            raise DropItem("unwanted") if name == "drop" else ZeroDivisionError("oops")
        return {**item, "copied": True} if name == "copy" else None if name == "none" else item

class Diary:
    def process_item(self, item):
        with open("seen.txt", "a") as file:
            print(item["url"], file=file)
        return item
"""
RULES = """
from seoaudit.api import *
from sqlalchemy import column

@page_rule("team-page", Severity.NOTICE)
def team_page(page, limits):
    if page.url.endswith("/copy"):
        raise KeyError("no such thing")
    yield Hit()

@site_rule("team-bad-sql", Severity.NOTICE)
def bad_sql(run):
    return run.pages(column("nothing"))
"""
ENTRY_POINT_RULES = """
from seoaudit.api import *

@site_rule("packaged", Severity.NOTICE)
def packaged(run):
    return run.pages(run.source.c.depth).where(run.source.c.depth == 0)
"""
FATES = ["/drop", "/raise", "/copy", "/none", "/odd"]
ROUTES = {"/": html(*FATES, body="<script>1</script>")} | {path: html(f"{path}/next", title="") for path in FATES}


class TestATeamsCode:
    @pytest.fixture(scope="class")
    @classmethod
    def work(cls, tmp_path_factory):
        work = Workspace(tmp_path_factory.mktemp("team"))
        work.write("team.py", PIPELINES)
        work.write("team_rules.py", RULES)
        work.write("packaged.py", ENTRY_POINT_RULES)
        work.write("packaged-1.dist-info/METADATA", "Name: packaged\nVersion: 1\n")
        work.write("packaged-1.dist-info/entry_points.txt", "[seoaudit.rules]\nours = packaged\n")
        work.env["SEOAUDIT_RULE_MODULES"] = "team_rules"
        return work

    @pytest.fixture(scope="class")
    @classmethod
    def outcome(cls, work):
        with Server(ROUTES) as site:
            settings = {"ITEM_PIPELINES": '{"team.Team": 500}'}
            return work.crawl(site, "-oitems.jsonl", "-oitems.csv", "-oitems.xml", render="html", settings=settings)

    def test_no_page_loses_its_links_or_rules(self, outcome):
        assert {f"{path}/next" for path in FATES} == outcome.found("internal-404")
        assert outcome.found("team-page") == {"/", *FATES} - {"/copy"}

    def test_fields_and_findings_are_exported(self, outcome):
        pages = outcome.pages
        assert (pages["/"]["scripts"], pages["/drop"]["scripts"], pages["/copy"]["copied"]) == ("1", "0", "true")
        assert json.loads(pages["/odd"]["odd"]) == {"when": "2020-01-02", "type": "<class 'int'>", "text": "?"}
        finding = {"rule": "team-says", "severity": "warning", "category": "custom", "target": "thing"}
        assert finding | {"url": "/raise", "detail": "name: raise"} in outcome.issues

    def test_what_raised_is_reported(self, outcome):
        errored = {name: entry["message"] for name, entry in outcome.summary["errored"].items()}
        assert errored.keys() == {"Team", "Team (dropped)", "team-page", "team-bad-sql"}
        assert "ZeroDivisionError: oops" in errored["Team"] and errored["team-page"] in outcome.stdout

    def test_an_entry_point_adds_rules(self, outcome):
        assert outcome.found("packaged") == {"/"}

    def test_feeds_lack_only_the_dropped(self, work, outcome):
        lines = (work.folder / "items.jsonl").read_text().splitlines()
        items = {item["url"].removeprefix(outcome.origin): item for item in map(json.loads, lines) if item}
        assert {"/", "/copy", "/drop/next"} <= items.keys() and not {"/drop", "/raise"} & items.keys()
        assert "internal-404" in [finding["rule"] for finding in items["/drop/next"]["findings"]]
        assert all("/drop/next" in (work.folder / f"items.{kind}").read_text() for kind in ("csv", "xml"))

    def test_analysing_again_keeps_what_pipelines_found(self, work, outcome):
        before = outcome.issues, outcome.pages
        again = work.seoaudit("analyse", 1, out=outcome.out, origin=outcome.origin)
        assert (again.issues, again.pages) == before and again.code == 0


def test_a_pipeline_sees_each_page_despite_a_kill(work, serve):
    pages = {f"/{n}": Reply(html(), delay=0.02) for n in range(100)}
    site = serve({"/": html(*pages), **pages})
    work.write("team.py", PIPELINES)
    settings = {"ITEM_PIPELINES": '{"team.Diary": 500}', "JOBDIR": "job"}
    crawl = work.begin(start=site.url, out="out", concurrency=2, settings=settings)
    wait_for(lambda: len(site.seen) > 40)
    crawl.send_signal(signal.SIGKILL)
    work.wait(crawl)
    work.crawl(site, out="out", settings=settings)

    assert set((work.folder / "seen.txt").read_text().split()) == {site.origin + path for path in site.routes}


def test_a_spider_subclass_and_middlewares_behave_as_in_scrapy(work, serve):
    work.write("own.py", 'from seoaudit.settings import *\nSPIDER_MODULES = ["mine"]\n')
    work.write("scrapy.cfg", "[settings]\ndefault = own\n")
    work.write(
        "mine.py",
        """
from scrapy.exceptions import IgnoreRequest
from seoaudit.spiders.site import SiteSpider

class Picky:
    def process_request(self, request):
        if request.url.endswith("/ignored"):
            raise IgnoreRequest("not today")

class Mine(SiteSpider):
    name = "site"
    api = None
    custom_settings = {"DOWNLOADER_MIDDLEWARES": {Picky: 543}}

    def parse(self, response):
        if response.url.endswith("/bug"):
            raise ValueError("a bug")
        yield from super().parse(response)
        yield response.follow(self.api, self.parse_api)

    def parse_api(self, response):
        yield {"api": response.text}
""",
    )
    site = serve({"/": html("/a", "/ignored", "/bug"), "/a": html(), "/bug": html(), "/api": "42"})
    pages = work.crawl(site, "-oitems.jsonl", api="/api").pages

    assert {url: page["reason"] for url, page in pages.items()} == {
        "/": "",
        "/a": "",
        "/bug": "error",
        "/ignored": "ignored",
    }
    assert (work.folder / "items.jsonl").read_text().count('{"api": "42"}') == 1


QUERIES = """
[extract.price]
css = "meta[itemprop=price]"
attribute = "content"
[extract.cells]
xpath = "//table/tbody//td"
all = true
[extract.year]
regex = '© (\\d+)'
[search.tag]
regex = "G-[0-9]+"
expect = "present"
severity = "error"
urls = ["/p*"]
[search.marquee]
css = "marquee"
expect = "absent"
"""
SHOP = {
    "/": html("/p1", "/p2", "/pdf", body="© 2020 <marquee>New!</marquee>"),
    "/p1": html(body="<meta itemprop=price content=9.5><table><tr><td>a <b>b</b><td>c</table><script>G-1</script>"),
    "/p2": html(),
}


@pytest.mark.parametrize("later", [False, True])
def test_the_config_file_adds_columns_and_findings(work, serve, later):
    work.write("audit.toml", QUERIES)
    site = serve(SHOP)
    outcome = work.crawl(site, out="out", render="html", **{"keep_html": "on"} if later else {"config": "audit.toml"})
    if later:
        outcome = work.seoaudit("analyse", 1, "--config", "audit.toml", origin=site.origin)

    columns = {url: [page[name] for name in ("price", "cells", "year", "tag")] for url, page in outcome.pages.items()}
    assert (columns["/"], columns["/p1"]) == (["", "", "2020", ""], ["9.5", '["a b", "c"]', "", "1"])
    assert (outcome.found("tag"), outcome.found("marquee")) == ({"/p2"}, {"/"})
    work.write("other.toml", "[extract.links]\ncss = 'a'")
    other = work.seoaudit("analyse", 1, "--config", "other.toml", origin=site.origin)
    if later:
        assert "price" not in other.pages["/"] and not other.found("tag") and other.pages["/"]["links"]
    else:
        assert other.code == 2 and "keep_html=on" in other.stderr


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("[extract.title]\ncss = 'h1'", "'title' is a built-in"),
        ("[extract.x]\nxpath = '//['", "extract.x: '//[' cannot be read"),
        ("[search.x]\ncss = 'a'\nregex = 'a'", "search.x: give one of"),
    ],
)
def test_a_bad_query_is_refused_before_the_crawl(work, serve, entry, message):
    work.write("audit.toml", entry)
    assert message in work.crawl(serve(), config="audit.toml", code=2).stderr


def test_init_writes_a_project_that_works(work, serve):
    assert work.seoaudit("init", "Our Audits").code == 0
    assert "exists already" in work.seoaudit("init", "Our Audits").stderr
    work.folder /= "Our Audits"
    site = serve({"/": html(title="[Draft] Home", body="<article>News</article>")})

    assert "2 passed" in work.wait(work.spawn("pytest", "-p", "no:xdist", "-p", "no:hypothesispytest")).stdout
    outcome = work.seoaudit("crawl", site.url, "--out", "out", origin=site.origin)
    assert outcome.found("draft-published") == outcome.found("author-missing") == {"/"}


def test_the_example_works(work, serve):
    shutil.copytree(ROOT / "examples/shop", work.folder, dirs_exist_ok=True)
    product = '<p class=price>€ 5</p><meta itemprop=price content="{}"><p itemprop=sku>{}</p>'
    routes = {
        "/": html("/products/a"),
        "/products/a": html("/products/b", body=product.format(5, "A1") + '<img src="/a.png" alt="">'),
        "/products/b": html(body=product.format(7, "B2") + "Sold out"),
    }
    outcome = work.crawl(serve(routes), config="seoaudit.toml")

    assert [outcome.pages["/products/a"][name] for name in ("price", "sku")] == ["5.0", "A1"]
    for rule in ("price-mismatch", "product-without-picture", "product-buried", "sold-out"):
        assert outcome.found(rule) == {"/products/b"}, rule
