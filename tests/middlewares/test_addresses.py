"""All on loopback: the crawl's process is told that one address is public, and another link-local."""

import pytest

from tests.support.server import Server, html, redirect

PUBLIC, PRIVATE, NEVER = "127.0.0.2", "127.0.0.1", "127.0.0.3"
NETWORK = f"""
import socket
from seoaudit import addresses

real, asked = socket.getaddrinfo, set()
NAMES = {{"site.test": [{PUBLIC!r}], "inner.test": [{PRIVATE!r}], "both.test": [{PRIVATE!r}, {PUBLIC!r}]}}

def getaddrinfo(host, *args, **kwargs):
    host = host.decode() if isinstance(host, bytes) else host
    found = [host] if addresses.is_literal(host) else NAMES.get(host)
    if host == "fickle.test":
        found = [{PRIVATE!r} if host in asked else {PUBLIC!r}]
    asked.add(host)
    if not found:
        raise socket.gaierror(socket.EAI_AGAIN if host == "unsure.test" else socket.EAI_NONAME, "no answer")
    return [answer for address in found for answer in real(address, *args, **kwargs)]

socket.getaddrinfo = getaddrinfo
addresses.reach = lambda address: {{{PUBLIC!r}: "public", {PRIVATE!r}: "private"}}.get(address, "never")
"""


@pytest.fixture
def network(work, serve):
    work.write("sitecustomize.py", NETWORK)
    inner, never = serve({"*": "inner"}), serve({"*": "never"}, address=NEVER)
    with Server({"*": "outer", "/bounce": redirect(inner.url + "b")}, address=PUBLIC, port=inner.port) as outer:
        links = {name: f"http://{name}.test:{inner.port}/" for name in ("inner", "both", "fickle", "gone", "unsure")}
        links |= {"literal": inner.url, "number": f"http://2130706433:{inner.port}/n", "never": never.url}
        routes = {
            "/": html(*links.values(), "/away", outer.url + "bounce", body=f'<img src="{inner.url}i.png">'),
            "/away": redirect(inner.url + "away"),
            "/sitemap.xml": redirect(inner.url + "sitemap.xml"),
        }
        yield routes, links, inner, never


def test_a_public_start_reaches_no_private_address(work, serve, network):
    routes, links, inner, never = network
    site = serve(routes, address=PUBLIC)
    own_resolver = {"TWISTED_DNS_RESOLVER": "scrapy.resolver.CachingHostnameResolver"}
    crawl = work.crawl(start=f"http://site.test:{site.port}/", export="links", settings=own_resolver)
    rows = {row["target"]: row["reason"] or row["status"] for row in crawl.table("links")}
    assert inner.seen == never.seen == []
    assert {name: rows.get(url) for name, url in links.items() if name != "number"} == {
        **dict.fromkeys(("inner", "literal", "never"), "private_address"),
        "both": "200",
        "fickle": "200",
        "gone": "unknown_host",
        "unsure": "dns_failure",
    }


@pytest.mark.parametrize(("address", "allow_private"), [(PUBLIC, "on"), (PRIVATE, None)])
def test_private_addresses_may_be_allowed_but_never_link_local_ones(work, serve, network, address, allow_private):
    routes, _, inner, never = network
    work.crawl(serve(routes, address=address), allow_private=allow_private)
    assert {"/", "/n", "/away", "/b", "/i.png"} <= set(inner.paths())
    assert never.seen == []


def broken_links(crawl):
    return [row["target"] for row in crawl.issues if row["rule"] == "external-link-broken"]


def test_an_unknown_host_is_believed_of_a_resolver_that_knew_the_site(work, serve, network):
    gone = network[1]["gone"]
    assert broken_links(work.crawl(serve({"/": html(gone)}, address=PUBLIC))) == [gone]


def test_on_a_private_site_it_is_believed_once_an_outside_name_has_answered(work, serve, network):
    _, links, inner, _ = network
    site = serve({"/": html(links["gone"], f"http://{PUBLIC}:{inner.port}/", "/b"), "/b": html(links["both"])})
    assert broken_links(work.crawl(site, max_pages=1, out="out")) == []
    assert broken_links(work.crawl(run=1, max_pages=9, out="out")) == [links["gone"]]


def test_a_link_local_start_fails(work, network):
    never = network[-1]
    assert "never reached" in work.crawl(never, allow_private="on", code=1).summary["reason"]
    assert never.seen == []
