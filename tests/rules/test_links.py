import pytest

from seoaudit.rules.links.fragments import is_missing
from seoaudit.testing import check
from tests.rules.examples import OnPage, OnSite, Site, rule_test
from tests.rules.sites import FAULTY, canonical
from tests.support.server import Reply, html, redirect, urlset

PLACEHOLDER = "/cdn-cgi/l/email-protection"


def a(href, words="Our prices", more=""):
    return f'<a href="{href}" {more}>{words}</a>'


def each(*hrefs):
    return [a(href) for href in hrefs]


def at(url, markup):
    return {"url": url, "html": markup}


def nofollow(href):
    return a(href, more='rel="nofollow"')


def _linked(serve):
    other = serve(
        {
            "/fine": "fine",
            "/error": Reply(status=500),
            "/private": Reply(status=403),
            "/bots": Reply(status=999),
            "/moved": redirect("/fine"),
            "/to-missing": redirect("/missing"),
            "/to-private": redirect("/private"),
            "/loop": redirect("/loop"),
        }
    ).origin
    outside = ("fine", "missing", "error", "private", "bots", "moved", "to-missing", "to-private", "loop")
    linked = {
        **{f"/out/{name}": html(f"{other}/{name}") for name in outside},
        "/places": html("#s", "/places?sorted", body='<p id="s"><p id="a:b"><p id="c%3Ad"><a name="old"></a>'),
        "/places?sorted": html("/places?sorted", head=canonical("/places")),
        "/found": html(
            *(f"/places#{x}" for x in ("s", "old", "top", "", ":~:text=hi", "s:~:text=hi", "/3/0", "a%3Ab", "c%3Ad"))
        ),
        "/unread": html(f"{other}/fine#x", "/gone#x"),
        "/lost": html("/places#s", "/places#S"),
        "/lost-here": html("#nowhere"),
        "/to-copy": html("/places?sorted"),
        "/odd": html(
            "http://[oops", "http://a.test]", "tel:0", "data:,x", "javascript:f()", PLACEHOLDER + "#00", "/ok"
        ),
        "/wary": html("/shared", body=nofollow("/shunned") + nofollow("/mixed")),
        "/mixed": html("/shared", "/moved"),
        "/hidden": html("/behind", "/shared", head='<meta name="robots" content="noindex">'),
        "/cart": html("/places", head='<meta name="robots" content="none">'),
        "/1": html("/2"),
    }
    return linked | {
        "/": html(*linked, "/renamed"),
        "/sitemap.xml": urlset("/shunned", "/orphan"),
        "/moved": redirect("/renamed"),
        "/orphan": html("/island"),
        **{f"/{n}": html(f"/{n + 1}") for n in (2, 3, 4)},
        **dict.fromkeys(("/5", "/ok", "/shunned", "/shared", "/behind", "/island", "/renamed"), html("/")),
    }


LINKED = Site(_linked)
SINGLE = [
    *(
        f"/out/{x}"
        for x in ("fine", "missing", "error", "private", "bots", "moved", "to-missing", "to-private", "loop")
    ),
    *("/found", "/unread", "/lost", "/lost-here", "/to-copy", "/odd", "/ok", "/wary", "/1", "/2", "/3", "/4", "/5"),
]
EXAMPLES = [
    OnPage("link-https-to-http", a("http://example.com/a"), each("/a", "http://other.org/"), "http://example.com/a"),
    OnPage("link-http-to-https", at("http://example.com/", a("https://example.com/a")), a("https://example.com/a")),
    OnPage(
        "link-to-localhost",
        each("http://localhost:3000/", "http://127.0.0.1/", "http://[::1]/"),
        [
            a("http://localhost.org/"),
            a("http://localhost:80/", "localhost:80"),
            at("http://127.0.0.1/", a("//localhost")),
        ],
    ),
    OnPage(
        "link-to-staging",
        each("https://staging.example.com/", "http://10.0.0.5/", "http://shop.local/"),
        [*each("https://dev.example.com/", "https://home-staging.org/"), at("http://10.0.0.1/", a("http://10.0.0.5/"))],
    ),
    OnPage("link-to-local-file", each("file:///a.doc", r"C:\a.doc", r"\\server\a.doc"), each("/file:a", "//other.org")),
    OnPage("link-malformed", each("http://[oops", "http://"), each("/a b", "tel:0", "data:,x"), "[oops"),
    OnPage(
        "link-href-empty",
        each("", " "),
        [a("#"), '<a name="x">x</a>', html(title="Our prices | Shop", body=a(""))],
        "Our prices",
    ),
    OnPage(
        "link-not-crawlable",
        ["<p onclick=\"location.href='/a'\">x", '<span href="/a">x</span>', a("javascript:window.open('/a')")],
        ['<span href="/a">x</span>' + a("/a"), *each("javascript:void(0)", "javascript:openTab('prices')")],
        "onclick",
    ),
    OnPage(
        "link-hash-route", each("#/about", "/#!shop"), [*each("#!", "#/", "//other.org/#/a"), a("#!t") + "<p id=t>"]
    ),
    OnPage(
        "link-odd-scheme", each("htp://a.org", "ftp://a.org"), each("TEL:1", "whatsapp://send", "file:///a", "data:,")
    ),
    OnPage(
        "link-contact-invalid",
        each("mailto:anna", "mailto:", "mailto:a@b", "tel:", "tel:undefined"),
        each("mailto:a@b.org,%20c@d.org?subject=Hi", "mailto:?body=x", "tel:+1 (555) 010", "tel:1-800-FLOWERS"),
    ),
    OnPage(
        "link-no-anchor-text",
        a("/a", "<i></i>"),
        [a("/a", "", 'aria-label="Cart"'), a("/a", "") + a("/a"), a("#", ""), a("/a", "<img src=i>")],
    ),
    OnPage(
        "link-image-no-alt",
        [a("/a", "<img src=i>"), a("/a", '<img src=i alt="">')],
        [
            a("/a", "<img src=i alt=Shop>"),
            a("/big.JPG", "<img src=i>"),
            a("/a", '<img src=i alt="">') + a("/a"),
            a("/a", ""),
        ],
    ),
    OnPage(
        "link-generic-anchor",
        [a("/a", "Read more »"), a("/a", "Подробнее")],
        [a("/a", "Read more about tea"), a("/a") + a("/a", "Read more"), a("#rest", "More")],
        "Read more",
    ),
    OnPage(
        "link-internal-nofollow",
        nofollow("/a"),
        [nofollow(x) for x in ("//other.org", "/login", "/cart", "/a?share=mail", "/?add-to-cart=1")],
    ),
    OnPage("too-many-internal-links", html(*(f"/{n}" for n in range(1001))), html(*(f"/a#{n}" for n in range(1001)))),
    OnPage("too-many-external-links", html(*(f"//a.org/{n}" for n in range(101))), html(*["//a.org/"] * 101), "101"),
    OnPage("dead-end-page", [html(), html("#top", "https://other.test/"), nofollow("/")], html("/")),
    OnSite("link-to-broken", FAULTY, ["/", "/links/broken", "/links/moved-and-gone"], ["/links/private"], "410"),
    OnSite("link-to-broken", LINKED, ["/unread"], ["/odd"], "404"),
    OnSite("link-to-redirect", FAULTY, ["/", "/links/moved"], ["/links/moved-and-gone"], "/ok"),
    OnSite("link-to-canonicalised", LINKED, ["/", "/to-copy"], ["/places", "/places?sorted"], "canonical: /places"),
    OnSite("link-fragment-broken", LINKED, ["/lost", "/lost-here"], ["/found", "/unread", "/odd"], "/places#S"),
    OnSite("external-link-broken", LINKED, ["/out/missing"], ["/out/private", "/out/to-missing"], "404"),
    OnSite("external-link-5xx", LINKED, ["/out/error"], ["/out/bots"], "500"),
    OnSite("external-link-unverified", LINKED, ["/out/private", "/out/bots", "/out/to-private"], ["/out/fine"], "999"),
    OnSite("external-link-redirect", LINKED, ["/out/moved"], ["/out/to-missing"], "/fine (200)"),
    OnSite("external-redirect-broken", LINKED, ["/out/to-missing", "/out/loop"], ["/out/to-private"], "(404)"),
    OnSite("inlinks-nofollow-only", LINKED, ["/shunned"], ["/mixed"], "/wary"),
    OnSite("inlinks-mixed-follow", LINKED, ["/mixed"], ["/shunned", "/places"], "/wary"),
    OnSite("inlinks-from-non-indexable-only", LINKED, ["/behind"], ["/shared"], "/hidden"),
    OnSite("inlinks-single", LINKED, SINGLE, ["/renamed", "/behind", "/island", "/shunned"], "/odd"),
    OnSite("isolated-page", LINKED, ["/island"], ["/orphan", "/behind"], "/orphan"),
    OnSite("page-too-deep", LINKED, ["/5"], ["/4"], "/ -> /1 -> /2 -> /3 -> /4 -> /5"),
    OnSite("orphan-page", FAULTY, ["/orphan"], ["/", "/behind-redirect", "/preferred"], "sitemap"),
]
test_rule = rule_test(EXAMPLES)


def test_unparsable_hrefs_are_each_reported_and_cost_no_other_link(request):
    crawl = LINKED.audit("sqlite", request)
    assert {x["target"] for x in crawl.issues if x["rule"] == "link-malformed"} == {"http://[oops", "http://a.test]"}
    assert crawl.pages["/ok"]["status"] == "200"
    assert not [url for url in crawl.pages if "tel:" in url or "data:" in url or "javascript:" in url]
    assert not [x for x in crawl.issues if PLACEHOLDER in x["url"] + x["target"] and x["severity"] != "notice"]


def test_very_many_faulty_links_of_a_page_make_one_finding():
    [finding] = check("link-https-to-http", html(*(f"http://example.com/{n}" for n in range(50))))
    assert "links: 50" in finding.detail


@pytest.mark.parametrize(
    ("fragment", "missing"),
    [("caf%C3%A9", False), ("TOP", False), ("tab=2", False), ("!x", False), ("cafe", True), ("x:~:text=café", True)],
)
def test_a_fragment_is_looked_up_as_a_browser_does(fragment, missing):
    assert is_missing(fragment, {"café"}) is missing
