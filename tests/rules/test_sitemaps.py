import pytest

from seoaudit.model import Entry, Sitemap
from seoaudit.rules.sitemaps import judge
from tests.rules.examples import OnSite, Site, rule_test
from tests.support.server import Reply, html, redirect, text, urlset


def xml(root, inner):
    return text(f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{inner}</{root}>')


def index(*paths):
    return xml("sitemapindex", "".join(f"<sitemap><loc>ORIGIN{path}</loc></sitemap>" for path in paths))


def dated(*stamps, more=""):
    entries = (f"<url><loc>ORIGIN/p{n}</loc><lastmod>{x}</lastmod>{more}</url>" for n, x in enumerate(stamps))
    return xml("urlset", "".join(entries))


FILES = {
    "/main.xml": urlset("/", "/gone", "/error", "/moved", "/hidden", "/barred", "/copy", "/twice", "/twice"),
    "/lost.xml": Reply(status=404),
    "/blank.xml": text('\n<?xml version="1.0"?>' + urlset("/blank").body),
    "/empty.xml": text(""),
    "/nested.xml": index("/main.xml"),
    "/odd.xml": urlset("nowhere", "http://other.test/"),
    "/same.xml": dated(*["2020-01-01"] * 21),
    "/news.xml": dated("yesterday", more="<news><publication_date>2020-01-01</publication_date></news>"),
    "/feed.xml": text("<rss><channel><item><link>ORIGIN/</link></item></channel></rss>"),
}
LIMITS = "[thresholds]\nsitemap_max_urls = 20\nsitemap_max_bytes = 1400"
FAULTY = Site(
    {
        "/robots.txt": text("User-agent: *\nDisallow: /barred\nSitemap: ORIGIN/i.xml\nSitemap: ORIGIN/robots.txt"),
        "/i.xml": index(*FILES),
        **FILES,
        "/gone": Reply(status=404),
        "/error": Reply(status=500),
        "/moved": redirect("/"),
        "/hidden": html(head='<meta name="robots" content="noindex">'),
        "/copy": html(head='<link rel="canonical" href="ORIGIN/">'),
        "*": html(),
    },
    lambda site, work: {"external": "off", "config": work.write("audit.toml", LIMITS)},
)
GUESSED = Site(
    {"/sitemap.xml": urlset("/"), "/sitemap_index.xml": urlset("/"), "/": html("/new", "/page/2"), "*": html()}
)
CATCH_ALL = Site({"*": html()})

EXAMPLES = [
    OnSite("sitemap-missing", CATCH_ALL, ["/"], GUESSED, "/sitemap.xml"),
    OnSite("sitemap-omits-page", GUESSED, ["/new"], CATCH_ALL),
    *(
        OnSite(f"sitemap-{name}", FAULTY, [path], GUESSED, evidence)
        for name, path, evidence in [
            ("unreachable", "/lost.xml", "404"),
            ("syntax", "/blank.xml", "entries read: 1"),
            ("wrong-format", "/robots.txt", "no sitemap"),
            ("empty", "/empty.xml", "bytes: 0"),
            ("too-many-urls", "/same.xml", "21"),
            ("too-large", "/same.xml", "1400"),
            ("index-nested", "/i.xml", "/nested.xml"),
            ("loc-invalid", "/odd.xml", "nowhere"),
            ("url-out-of-scope", "/odd.xml", "other.test"),
            ("url-4xx", "/gone", "/main.xml"),
            ("url-5xx", "/error", "500"),
            ("url-redirect", "/moved", "301"),
            ("url-noindex", "/hidden", "noindex"),
            ("url-disallowed", "/barred", "Disallow: /barred"),
            ("url-canonicalised", "/copy", "canonical: /"),
            ("url-repeated", "/twice", "times: 2"),
            ("lastmod-invalid", "/news.xml", "yesterday"),
            ("lastmod-uniform", "/same.xml", "2020-01-01"),
            ("extension-limit", "/news.xml", "old news"),
        ]
    ),
]
test_rule = rule_test(EXAMPLES)


def test_a_blank_line_before_the_declaration_is_only_a_warning(request):
    issues = FAULTY.audit("sqlite", request).issues
    assert [issue["severity"] for issue in issues if issue["url"] == "/blank.xml"] == ["warning"]


@pytest.mark.parametrize(
    ("stamp", "faults"),
    [
        ("2020", []),
        ("2020-02", []),
        ("2020-02-29T10:00+01:00", []),
        ("2020-02-29T10:00:00.123Z", []),
        ("2021-02-29", ["not a W3C date"]),
        ("2020-02-29 10:00:00", ["not a W3C date"]),
        ("2099-01-01", ["in the future"]),
    ],
)
def test_lastmod_is_a_w3c_date_in_the_past(stamp, faults):
    hits = judge.invalid_lastmods(Sitemap("urlset", [Entry("https://a.test/", stamp)]), 1.7e9)
    assert [hit.target for hit in hits] == faults
