import gzip

import pytest

from tests.support.command import Workspace
from tests.support.server import Reply, Server, html, text, urlset


def index(*paths):
    entries = "".join(f"<sitemap><loc>ORIGIN{path}</loc></sitemap>" for path in paths)
    return text(f"<sitemapindex>{entries}</sitemapindex>", "application/xml")


@pytest.fixture(scope="module")
def site():
    routes = {
        "/robots.txt": text("Sitemap: /i.xml\nSitemap: ORIGIN/robots.txt\nSitemap: ORIGIN/u.txt.gz\nSitemap: /0.xml"),
        "/i.xml": index("/i.xml", "/empty.xml", "/s.xml?from=1"),
        "/empty.xml": text(""),
        "/s.xml?from=1": Reply('\n<?xml version="1.0"?><urlset><url><loc>\n  ORIGIN/nested\n</loc></url></urlset>'),
        **{f"/{level}.xml": index(f"/{level + 1}.xml") for level in range(15)},
        "*": html(),
    }
    with Server(routes) as server:
        lines = f"{server.url}one\n{server.url}two\n"
        server.routes["/u.txt.gz"] = text(gzip.compress(lines.encode()), "application/gzip")
        yield server


@pytest.fixture(scope="module")
def crawl(site, tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("sitemaps")).crawl(site)


def test_pages_of_every_declared_sitemap_are_crawled_and_have_no_depth(crawl):
    rows = {url: (row["status"], row["depth"]) for url, row in crawl.pages.items()}
    assert rows == {"/": ("200", "0"), "/nested": ("200", ""), "/one": ("200", ""), "/two": ("200", "")}


def test_each_sitemap_is_fetched_once_and_none_is_guessed(site, crawl):
    assert [site.paths().count(path) for path in ("/i.xml", "/empty.xml", "/sitemap.xml")] == [1, 1, 0]


def test_nested_indexes_end_at_the_limit(site, crawl):
    assert [level for level in range(15) if f"/{level}.xml" in site.paths()] == list(range(11))


def test_the_usual_paths_are_tried_when_robots_names_none(serve, work):
    routes = {"/sitemap_index.xml": index("/s"), "/s": urlset("/a"), "/sitemap/sitemap.xml": urlset("/b")}
    crawl = work.crawl(serve(routes | {"/": html(), "/a": html(), "/b": html()}))
    assert set(crawl.pages) == {"/", "/a", "/b"}
    assert not [issue for issue in crawl.issues if issue["url"] == "/sitemap.xml"]


def test_feeds_can_be_the_start(serve, work):
    rss = text("<rss><channel><item><link>ORIGIN/a</link></item></channel></rss>")
    atom = text('<feed xmlns="http://www.w3.org/2005/Atom"><entry><link href="b"/></entry></feed>')
    site = serve({"/rss": rss, "/atom": atom, "/a": html(), "/b": html()})
    crawl = work.crawl(site, start=None, sitemap=f'["{site.url}rss", "{site.url}atom"]')
    assert {url: (row["status"], row["depth"]) for url, row in crawl.pages.items()} == dict.fromkeys(
        ["/a", "/b"], ("200", "0")
    )


def test_a_given_sitemap_past_the_size_limit_is_named_as_such(serve, work):
    packed = gzip.compress(b"<urlset>" + b" " * 110_000_000, 1)
    site = serve({"/big.xml": Reply(packed, headers={"Content-Encoding": "gzip", "Content-Type": "text/xml"})})
    crawl = work.crawl(site, start=None, sitemap=f"{site.url}big.xml", code=1)
    assert "cannot be read whole: over" in crawl.summary["reason"]
