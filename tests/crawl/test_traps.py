from datetime import date
from html import escape
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest

from tests.support.command import Workspace
from tests.support.server import Reply, Server, html

FACETS = ("brand", "colour", "size", "sort")


def endless(seen):
    _, _, path, query, _ = urlsplit(seen.path)
    if path.startswith("/e/"):
        return html("more/")
    if path == "/list":
        return html(escape(f"/list?{escape(query)}&amp;p=2"))
    if path.startswith("/calendar/"):
        year, month = map(int, path.split("/")[2:])
        near = (divmod(year * 12 + month - 1 + step, 12) for step in (-1, 1))
        return html(*(f"/calendar/{y}/{m + 1}" for y, m in near), body=path)
    return Reply(status=404)


def shop(seen):
    _, _, path, query, _ = urlsplit(seen.path)
    if path == "/shop":
        chosen = dict(parse_qsl(query))
        filters = (urlencode(sorted((chosen | {name: n}).items())) for name in FACETS for n in range(6))
        return html(*(escape(f"/shop?{f}") for f in filters), head='<link rel="canonical" href="/shop">', body=query)
    return html(body=seen.path) if path.startswith(("/item", "/plain")) else Reply(status=404)


@pytest.fixture(scope="module")
def trapped(tmp_path_factory):
    home = html("/e/", "/list?a=1&amp;b=2", f"/calendar/{date.today().year}/1")
    with Server({"/": home, "*": endless}) as site:
        return Workspace(tmp_path_factory.mktemp("traps")).crawl(site, max_pages=1000)


@pytest.mark.parametrize(("prefix", "most"), [("/e/", 10), ("/list", 10), ("/calendar/", 420)])
def test_a_trap_ends_and_is_named(trapped, prefix, most):
    rows = [row for url, row in trapped.pages.items() if url.startswith(prefix)]
    assert len(rows) < most
    assert {row["reason"] for row in rows} == {"", "trap"}
    assert trapped.summary["complete"]
    assert "in a crawler trap" in trapped.stdout


def test_filters_do_not_eat_the_budget_of_a_shop(work, serve):
    items = [f"/item?id={n}" for n in range(100)]
    plain = [f"/plain/{n}" for n in range(60)]
    site = serve({"/": html("/shop", *items, *(f"{url}?utm_source=home" for url in plain)), "*": shop})
    crawl = work.crawl(site, max_query_variants=30, max_pages=600)
    assert crawl.summary["complete"]
    assert {crawl.pages[url]["outcome"] for url in items + plain} == {"fetched"}
    paths = site.paths()
    assert max(map(paths.index, plain)) < paths.index(items[50])
    assert sum(path.startswith("/shop?") for path in paths) < 100
    assert crawl.summary["reasons"].keys() == {"max_query_variants"}
    named = crawl.stdout.partition("Parameters that made the most URLs")[2]
    assert all(name in named for name in FACETS)


def test_requests_under_way_count_towards_the_limit_on_variants(work, serve):
    def listing(seen):
        return Reply(html(), delay=0 if seen.path.endswith("=0") else 0.3)

    site = serve({"/": html(*(f"/list?sort={n}" for n in range(100))), "*": listing})
    work.crawl(site, max_query_variants=20, concurrency=30)
    assert 20 <= sum(path.startswith("/list?") for path in site.paths()) <= 25
