import pytest

from tests.support.command import Workspace
from tests.support.server import Reply, Server, html, text

KOI8 = '<meta content="text/html; charset=koi8-r" http-equiv="Content-Type"><title>Привет</title>'.encode("koi8-r")
ROUTES = {
    "/koi8": text(KOI8, "text/html"),
    "/bad-bytes": Reply(b"<title>a\xe2\x28b</title><a href=/n>n</a>"),
    "/headings": html(body="<h1></h1><h1>Real</h1>"),
    "/link": Reply(html(head="<link rel=canonical href=/n>"), headers={"Link": "</a.css> rel=preload"}),
    "/default": html(head='<link rel=alternate hreflang=x-default href="http://127.0.0.1:1/p">', title="Staging"),
    "/api": text("{}", "application/json"),
    "/slow": Reply(html(), headers={"X-Robots-Tag": "noindex"}, delay=0.05),
}


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    with Server(ROUTES | {"/": html(*ROUTES), "/n": html()}) as site:
        return Workspace(tmp_path_factory.mktemp("parsing")).crawl(site, external="off")


@pytest.mark.parametrize(
    ("url", "column", "value"),
    [
        ("/koi8", "title", "Привет"),
        ("/koi8", "bytes", str(len(KOI8))),
        ("/bad-bytes", "title", "a\ufffd(b"),
        ("/n", "depth", "2"),
        ("/headings", "h1", "Real"),
        ("/link", "canonical", "/n"),
        ("/default", "title", "Staging"),
        ("/api", "status", "200"),
        ("/api", "word_count", ""),
        ("/slow", "x_robots_tag", "noindex"),
        ("/slow", "indexability_reason", "noindex"),
    ],
)
def test_a_row_holds_what_the_answer_said(crawl, url, column, value):
    assert crawl.pages[url][column] == value


def test_the_response_time_includes_the_servers_wait(crawl):
    assert int(crawl.pages["/slow"]["response_ms"]) >= 50
