from types import SimpleNamespace

import pytest

from seoaudit.model import Site
from seoaudit.options import Options
from seoaudit.scope import Scope
from tests.support.command import Workspace
from tests.support.server import Reply, Server, html, urlset


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """A site before and after its links were moved about."""
    work = Workspace(tmp_path_factory.mktemp("discovery"))
    config = work.write("audit.toml", "[thresholds]\nmax_click_depth = 2\n")
    before = {"/": html("/a", "/cut", "/gone", "/flaky", "/sunk"), "/a": html("/b"), "/b": html("/risen")}
    with Server(before | dict.fromkeys(("/cut", "/sunk", "/risen", "/flaky"), html())) as site:
        site.routes["/sitemap.xml"] = urlset("/cut")
        options = {"export": "pages,issues", "config": config}
        first = work.crawl(site, discovery="known", **options)
        site.routes |= {"/": html("/a", "/gone", "/risen", "/new"), "/b": html("/sunk"), "/cut": html("/beyond")}
        site.routes |= dict.fromkeys(("/new", "/beyond", "/gone"), html()) | {"/flaky": Reply(status=500)}
        site.seen.clear()
        known = work.crawl(site, discovery="known", **options)
        asked = set(site.paths())
        site.routes["/flaky"] = html()
        yield SimpleNamespace(
            first=first, known=known, asked=asked, both=work.crawl(site, discovery="known+new", **options)
        )


def depths(outcome):
    return {url: int(row["depth"]) for url, row in outcome.pages.items() if row["outcome"] == "fetched"}


KNOWN = {"/": 0, "/a": 1, "/cut": 1, "/flaky": 1, "/sunk": 1, "/risen": 1, "/b": 2}


def test_without_a_baseline_the_site_is_discovered_afresh(runs):
    assert depths(runs.first) == KNOWN | {"/gone": 1, "/risen": 3}


def test_known_crawls_only_what_answered_200_and_the_lowest_depth_wins(runs):
    assert depths(runs.known) == KNOWN
    unknown = {url for url, row in runs.known.pages.items() if row["reason"] == "not_known"}
    assert unknown == {"/gone", "/new", "/beyond"}
    assert not unknown & runs.asked


def test_known_and_new_goes_on_from_the_known_pages_and_tries_a_failed_one_again(runs):
    assert depths(runs.both) == KNOWN | {"/gone": 1, "/new": 1, "/beyond": 2}
    assert (runs.known.pages["/flaky"]["status"], runs.both.pages["/flaky"]["status"]) == ("500", "200")


def test_known_reports_no_orphans(runs):
    def orphans(outcome):
        return {issue["url"] for issue in outcome.issues if "orphan" in issue["rule"]}

    assert (orphans(runs.known), "/cut" in orphans(runs.both)) == (set(), True)


def test_the_depth_rule_goes_by_the_links_of_this_run(runs):
    assert (runs.first.found("page-too-deep"), runs.both.found("page-too-deep")) == ({"/risen"}, {"/sunk"})


def test_fresh_reads_the_sitemap_again_and_known_does_not(serve, work):
    site = serve({"/a": html("/b"), "/b": html(), "/c": html(), "/map.xml": urlset("/a")})
    options = {"start": None, "sitemap": f"{site.url}map.xml", "mode": "delta", "export": "pages"}
    work.crawl(site, **options)
    site.routes["/map.xml"] = urlset("/c")
    assert depths(work.crawl(site, discovery="known", **options)) == {"/a": 0, "/b": 1}
    assert depths(work.crawl(site, discovery="fresh", **options)) == {"/c": 0}


def test_a_known_page_is_crawled_only_within_the_scope():
    scope = Scope(Options(start="https://example.com/docs/", scope="folder"), Site(["example.com"]))
    pages = "https://example.com/docs/a", "https://example.com/shop", "https://example.org/docs/a"
    assert [url for url in pages if scope.known(url, 1)] == [pages[0]]
