from html import escape

from tests.rules.examples import OnPage, OnSite, Site, rule_test
from tests.rules.sites import canonical
from tests.support.server import html

TOKEN = "0a1b2c3d4e5f60718293a4b5c6d7e8f9"


def at(*paths, markup="<p>Words"):
    return [{"url": f"https://example.com{path}", "html": markup} for path in paths]


def _endless(seen):
    path, _, query = seen.path.partition("?")
    if path.startswith("/e/"):
        return html("more/")
    if path == "/list":
        return html(escape(f"?{escape(query)}&amp;p=2"))
    if path == "/shop":
        return html(*(f"/shop?colour={n}&size={n}" for n in range(40)), head=canonical("/shop"))
    return html(body=seen.path if path == "/item" else "Always the same")


def _options(site, work):
    return {"max_query_variants": 15, "config": work.write("audit.toml", "[thresholds]\ntrap_min_urls = 12")}


MANY = [f"{start}{n}" for start in ("/same/", "/item?id=") for n in range(12)]
TRAPS = Site({"/": html("/e/", "/list?a=1", "/shop", *MANY), "*": _endless}, _options)
EXAMPLES = [
    OnPage("url-uppercase", at("/About"), at("/caf%C3%A9", "/a?B=C", "/en-GB/a"), "/About"),
    OnPage("url-underscore", at("/a_b"), at("/a-b?c_d=1", "/pt_BR/a", "/en_us/a")),
    OnPage("url-whitespace", at("/a b", "/a%20b"), at("/a?q=b%20c", "/a%2520b")),
    OnPage("url-double-slash", at("/a//b", "//a"), at("/a?b=//c", "/archive/https://other.org/")),
    OnPage("url-repeated-segment", at("/en/a/en/b/en", "/x/a/b/a/b"), at("/docs/docs/a", "/01/01/01/01/"), "en"),
    OnPage("url-too-long", at("/" + "a" * 96), at("/" + "a" * 95, "/" + "я" * 60), "116"),
    OnPage("url-many-parameters", at("/?a=1&b=2&c=3&d=4"), at("/?a=1&b=2&c=3", "/?a=1&b=2&c=3&sort=up")),
    OnPage("url-repeated-parameter", at("/?a=1&a=2"), at("/?a=1&b=1", "/?a[]=1&a[]=2")),
    OnPage("url-second-question-mark", at("/?a=1?b=2"), at("/?a=why?", "/?next=/a?b=2"), "a=1?b=2"),
    OnPage(
        "url-session-id",
        [html("/a?PHPSESSID=1"), html("/a;jsessionid=1"), html(f"/a?sid={TOKEN}"), *at(f"/a?sid={TOKEN}")],
        [html("/a?sid=12", "/talks?sessionid=7"), html("//other.org/?PHPSESSID=1")],
        "PHPSESSID",
    ),
    OnPage(
        "url-tracking-parameter",
        [html("/a?b=1&amp;utm_source=menu"), html("?gclid=1")],
        [html("//other.org/?utm_source=us"), html("/a?about=utm_source", "/a#?utm_source=x")],
        "utm_source",
    ),
    OnPage(
        "url-internal-search",
        at("/search?q=tea") + at("/?s=tea", markup=html(title="Tea | Shop")),
        at("/search", "/?q=node/1", "/research?s=2")
        + at("/search?q=tea", markup='<meta name="robots" content="noindex">'),
    ),
    OnPage(
        "url-facet-parameter",
        at("/a?sort=price", "/a?filter[size]=2", "/a?per_page=50"),
        at("/a?page=2", "/a?id=3") + at("/a?sort=price", markup=canonical("/a")),
        "sort",
    ),
    OnSite("crawl-trap", TRAPS, ["/"], ["/item?id=1"], "/more repeats"),
]
test_rule = rule_test(EXAMPLES)


def test_each_trap_is_reported_once_and_distinct_pages_are_none(request):
    patterns = [x["target"] for x in TRAPS.audit("sqlite", request).issues if x["rule"] == "crawl-trap"]
    assert sorted(patterns) == ["/e/*", "/list?*", "/same/*", "/shop?*"]
