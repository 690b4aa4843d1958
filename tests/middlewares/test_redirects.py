import pytest

from tests.support.command import Workspace
from tests.support.server import Reply, Server, html, in_turn, redirect

STATUSES = (301, 302, 303, 307, 308)
COOKIE = {"Set-Cookie": "seen=1; Path=/"}


def needs_cookie(otherwise):
    return lambda seen: html(title="Let in") if "seen=1" in seen.headers.get("Cookie", "") else otherwise


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    with Server({"*": html("/deeper")}) as other, Server() as site:
        routes = {f"/{status}": redirect("/end", status) for status in STATUSES} | {
            "/meta": html(head='<meta http-equiv=refresh content="0;url=/end">'),
            "/header": Reply(html(), headers={"Refresh": "0; url=/end"}),
            "/fallback": html(head='<noscript><meta http-equiv=refresh content="0;url=/nojs"></noscript>'),
            "/latin": redirect("/caf\xe9", 302),
            "/self": needs_cookie(redirect("/self", 302, **COOKIE)),
            "/gated": needs_cookie(redirect("/gate", 302)),
            "/stubborn": redirect("/stubborn", 302, **COOKIE),
            "/p?b=1&a=2": redirect("/p?a=2&b=1"),
            "/flaky": in_turn(Reply(status=503), redirect("/end", 302)),
            "/out": redirect(other.url, 302),
            "/canonical": html(head='<link rel=canonical href="/back">'),
            "/stub": Reply("<p>Moved", 301, {"Location": "/end"}),
            "/nowhere": Reply(status=302),
            "/malformed": redirect("http://[oops"),
            "/ping": redirect("/pong"),
            "/long/0": redirect("/long/1"),
            "/enough/0": redirect("/enough/1"),
            "/end": html(title="The end"),
        }
        site.routes = routes | {
            "/": html(*routes),
            "/gate": redirect("/gated", 302, **COOKIE),
            "/pong": redirect("/ping"),
            "/back": redirect("/canonical"),
            **dict.fromkeys(("/caf%E9", "/p?a=2&b=1", "/enough/20"), html()),
            **{f"/long/{n}": redirect(f"/long/{n + 1}") for n in range(30)},
            **{f"/enough/{n}": redirect(f"/enough/{n + 1}") for n in range(20)},
        }
        yield Workspace(tmp_path_factory.mktemp("redirects")).crawl(site), site, other


@pytest.mark.parametrize(
    ("url", "status", "target", "final_url", "final_status"),
    [
        *((f"/{status}", str(status), "/end", "/end", "200") for status in STATUSES),
        ("/meta", "200", "/end", "/end", "200"),
        ("/header", "200", "/end", "/end", "200"),
        ("/fallback", "200", "", "/fallback", "200"),
        ("/latin", "302", "/caf%E9", "/caf%E9", "200"),
        ("/self", "302", "/self", "/self", "200"),
        ("/stubborn", "302", "/stubborn", "", ""),
        ("/p?b=1&a=2", "301", "/p?a=2&b=1", "/p?a=2&b=1", "200"),
        ("/flaky", "302", "/end", "/end", "200"),
        ("/back", "301", "/canonical", "/canonical", "200"),
        ("/nowhere", "302", "", "/nowhere", "302"),
        ("/malformed", "301", "", "/malformed", "301"),
        ("/ping", "301", "/pong", "", ""),
        ("/enough/0", "301", "/enough/1", "/enough/20", "200"),
    ],
)
def test_a_row_keeps_its_first_status_and_its_end(crawled, url, status, target, final_url, final_status):
    row = crawled[0].pages[url]
    expected = [status, target, final_url, final_status]
    assert [row[name] for name in ("status", "redirect_to", "final_url", "final_status")] == expected


def test_a_destination_is_requested_once(crawled):
    assert crawled[1].paths().count("/end") == 1
    assert "/nojs" not in crawled[1].paths()


def test_a_chain_is_left_after_twenty_hops(crawled):
    crawl, site, _ = crawled
    assert crawl.pages["/long/21"]["reason"] == "redirect_limit"
    assert "/long/21" not in site.paths()


def test_cookies_last_one_chain(crawled):
    crawl, site, _ = crawled
    assert [crawl.pages[url]["title"] for url in ("/self", "/gated")] == ["Let in", "Let in"]
    assert {seen.path for seen in site.seen if "Cookie" in seen.headers} <= {"/self", "/gated", "/gate", "/stubborn"}


def test_an_outside_destination_is_checked_and_not_audited(crawled):
    crawl, _, other = crawled
    assert (crawl.pages["/out"]["final_url"], crawl.pages["/out"]["final_status"]) == (other.url, "200")
    assert other.url not in crawl.pages
    assert [(seen.method, seen.path) for seen in other.seen] == [("GET", "/robots.txt"), ("HEAD", "/")]


def test_the_body_of_a_redirect_is_no_page(crawled):
    assert crawled[0].pages["/stub"]["word_count"] == ""
