import pytest

from tests.support.server import Reply, html, urlset

MARKED = (
    '<a rel="nofollow" href="/shy">Shy</a> <a href="/leave"><i></i></a> <a href="/leave">Log out</a>'
    '<a href="/cart/add?id=1">Buy</a> <a href="/sql-delete.html">DELETE</a> <a href="/closed">Closed</a>'
)


def reasons(crawl):
    return {url: row["reason"] for url, row in crawl.pages.items()}


@pytest.mark.parametrize(
    ("options", "skipped", "reason"),
    [
        ({"scope": "page"}, {"/docs/a", "/docs/old/b", "/docs-old", "/blog?x=1"}, "scope"),
        ({"scope": "folder"}, {"/docs-old", "/blog?x=1"}, "scope"),
        (
            {"include": '["/docs/?*", "/docs/a", "/docs/old/*", "/blog?x=*"]', "exclude": "re:old/"},
            {"/docs/old/b", "/docs-old"},
            "excluded",
        ),
    ],
)
def test_what_is_left_out_has_a_row_and_no_request(work, serve, options, skipped, reason):
    links = ("/docs/a", "/docs/old/b", "/docs-old", "/blog?x=1")
    site = serve({"/docs/": html(*links)} | dict.fromkeys(links, html()))
    crawl = work.crawl(site, start=site.url + "docs/", **options)
    assert reasons(crawl) == {url: reason if url in skipped else "" for url in ("/docs/", *links)}
    assert not skipped & set(site.paths())


@pytest.mark.parametrize(
    ("scope", "hosts"), [("host", {"a.test", "www.a.test"}), ("subdomains", {"a.test", "www.a.test", "shop.a.test"})]
)
def test_which_hosts_are_the_site(work, serve, scope, hosts):
    site, names = serve(), ("a.test", "www.a.test", "shop.a.test", "nota.test")
    site.routes["/"] = html(*(f"http://{name}:{site.port}/" for name in names))
    pins = ",".join(f"{name}:127.0.0.1" for name in names)
    crawl = work.crawl(start=f"http://a.test:{site.port}/", scope=scope, resolve=pins, external="off")
    assert reasons(crawl) == {f"http://{host}:{site.port}/": "" for host in hosts}


@pytest.mark.parametrize(
    ("options", "skipped"),
    [
        ({}, {"/shy": "nofollow", "/behind": "nofollow", "/leave": "action", "/cart/add?id=1": "action"}),
        ({"skip_actions": "off"}, {"/shy": "nofollow", "/behind": "nofollow"}),
        ({"follow_nofollow": "on"}, {"/leave": "action", "/cart/add?id=1": "action"}),
    ],
)
def test_nofollow_links_and_actions_are_recorded_but_not_requested(work, serve, options, skipped):
    sitemap = urlset("/mapped")
    sitemap.headers["X-Robots-Tag"] = "noindex, nofollow"
    closed = html("/behind", head='<meta name="robots" content="nofollow">')
    site = serve({"/": html(body=MARKED), "/closed": closed, "/sitemap.xml": sitemap, "*": Reply(html())})
    found = reasons(work.crawl(site, **options))
    assert {url: reason for url, reason in found.items() if reason} == skipped
    assert {"/mapped", "/sql-delete.html"} <= set(site.paths())
    assert not skipped.keys() & set(site.paths())
