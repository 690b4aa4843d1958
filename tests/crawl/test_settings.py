from tests.support.server import html, text

CHAIN = {"/": html("/1"), "/1": html("/2"), "/2": html("/3"), "/3": html()}


def test_scrapy_settings_stand_for_their_options(work, serve):
    site = serve(CHAIN | {"/robots.txt": text("User-agent: *\nDisallow: /")})
    settings = {"DEPTH_LIMIT": 1, "USER_AGENT": "ours/1", "ROBOTSTXT_OBEY": False, "DOWNLOAD_DELAY": 0.01}
    crawl = work.crawl(site, settings=settings)
    assert {url: row["reason"] for url, row in crawl.pages.items()} == {"/": "", "/1": "", "/2": "max_depth"}
    assert {seen.headers["User-Agent"] for seen in site.seen} == {"ours/1"}


def test_an_option_wins_over_the_project_also_on_a_resume(work, serve):
    work.write("ours.py", "from seoaudit.settings import *\nDEPTH_LIMIT = 1\n")
    work.write("scrapy.cfg", "[settings]\ndefault = ours\n")
    paused = work.crawl(serve(CHAIN), out="out", max_depth=2, settings={"CLOSESPIDER_PAGECOUNT": 1})
    assert paused.summary["state"] == "paused"
    assert work.seoaudit("resume", 1).summary["pages"] == 3
    assert work.seoaudit("resume", 1, "-s", "DEPTH_LIMIT=0").summary["pages"] == 4


def test_connections_go_to_the_pinned_address(work, serve):
    site = serve({"/": html()}, address="127.0.0.2")
    assert work.crawl(start=f"http://localhost:{site.port}/", resolve="localhost:127.0.0.2").summary["pages"] == 1
