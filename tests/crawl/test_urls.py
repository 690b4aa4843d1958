import pytest

from tests.support.command import Workspace
from tests.support.server import Server, html, redirect

LONG = "/long?" + "q" * 2500
TOO_LONG = "/long?" + "q" * 9000
NO_PAGES = ["http://[oops", "http://a.test]", "tel:0", "mailto:x@a.test", "data:,x", "javascript:f()"]


@pytest.fixture(scope="module")
def site():
    links = ["/", "/item%2312", "/team/", "/both", "/both/", "/x/y/z", LONG, TOO_LONG, "/p", "/p#x", "/old", "/cart"]
    routes = {
        "/robots.txt": "\ufeffUser-agent: OtherBot\nDisallow: /\n\nUser-agent: *\nDisallow: /cart",
        "/": html(*NO_PAGES, *links),
        "/team": redirect("/team/"),
        "/both": redirect("/both/"),
        "/old": redirect("/p"),
        "/p": html(title="Unique"),
        "/x/y/z": html("p", head='<base href="/docs/">'),
        "*": html(),
    }
    with Server(routes) as server:
        yield server


@pytest.fixture(scope="module")
def crawl(site, tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("urls")).crawl(site, start=site.origin, export="pages,issues,links")


def test_each_url_is_requested_once_and_as_written(site, crawl):
    fetched = {"/", "/item%2312", "/team/", "/both", "/both/", "/x/y/z", "/docs/p", LONG, "/p", "/old"}
    assert set(crawl.pages) == fetched | {TOO_LONG, "/cart"}
    assert {path: site.paths().count(path) for path in fetched} == dict.fromkeys(fetched, 1)
    assert not {"/team", "/cart", TOO_LONG} & set(site.paths())


def test_a_url_that_is_not_requested_has_its_reason(crawl):
    assert (crawl.pages[TOO_LONG]["reason"], crawl.pages["/cart"]["reason"]) == ("url_too_long", "robots")
    assert [url for url, row in crawl.pages.items() if row["indexability_reason"] == "disallowed"] == ["/cart"]


def test_links_that_lead_to_no_page_are_not_broken(crawl):
    assert not crawl.found("link-to-broken") | crawl.found("external-link-broken")


def test_a_page_reached_in_several_ways_is_not_its_own_duplicate(crawl):
    assert not [issue for issue in crawl.issues if issue["url"] == "/p" and "duplicate" in issue["rule"]]


def test_listed_hosts_are_requested_as_written(serve, work):
    site = serve({"*": html()})
    hosts = ["www.a.test", "my_shop.a.test", "ab--c.a.test"]
    listed = [f"http://{host}:{site.port}/p" for host in hosts]
    pins = ",".join(f"{host}:127.0.0.1" for host in hosts)
    crawl = work.crawl(urls=work.write("list.txt", "\n".join(listed)), resolve=pins)
    assert {url: row["status"] for url, row in crawl.pages.items()} == dict.fromkeys(listed, "200")
