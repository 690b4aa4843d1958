import json

import pytest

from seoaudit.rules.robots import judge
from seoaudit.rules.robots.hosts import RobotsFile
from tests.rules.examples import OnSite, Site, rule_test
from tests.support.server import Reply, html, redirect, text, urlset

FAULTY = """Disallow: /early
User-agent: *
Disalow: /private
Disallow: /assets/
Crawl-delay: 0
User-agent: bingbot
Disallow: /open
User-agent: OAI-SearchBot
User-agent: anthropic-ai
Disallow: /
Sitemap: /s.xml
"""
SUBDOMAINS = {
    "www": text(FAULTY),
    "none": Reply(status=404),
    "down": Reply(status=503),
    "loop": redirect("/robots.txt"),
    "big": text("# filler\n" * 60_000),
    "page": Reply(html()),
    "shut": text("User-agent: *\nDisallow: /"),
    "bare": text("User-agent: *\nDisallow:"),
}


def _hosts(serve):
    outside = serve({"/robots.txt": text("User-agent: *\nDisallow: /")})

    def home(seen):
        others = [f"http://{name}.a.test:{seen.headers['Host'].split(':')[1]}/side" for name in SUBDOMAINS]
        body = '<script src="/assets/a.js"></script><img src="/assets/a.png">'
        return html("/private", "/open", "/gone", outside.url, *others, body=body)

    return {
        "/robots.txt": lambda seen: SUBDOMAINS[seen.headers["Host"].split(".")[0]],
        "/": home,
        "/open": html(),
        "/side": html(),
        "/s.xml": urlset("/"),
        "/llms.txt": text("# Site\n- [Gone](/gone)\n- [Open](/open)\n- [Unknown](/unknown)"),
    }


class Hosts(Site):
    def audit(self, engine, request):
        outcome = super().audit(engine, request)
        outcome.origin = outcome.origin.replace("127.0.0.1", "www.a.test")
        return outcome


HOSTS = Hosts(
    _hosts,
    lambda site, work: {
        "start": f"http://www.a.test:{site.port}/",
        "scope": "subdomains",
        "resolve": json.dumps([f"{name}.a.test:127.0.0.1" for name in SUBDOMAINS]),
    },
)
SOUND = Site(
    {
        "/robots.txt": text(
            "User-agent: OtherBot\nDisallow: /\n\nUser-agent: *\nDisallow: /cart\nSitemap: ORIGIN/s.xml"
        ),
        "/s.xml": urlset("/"),
        "/": html(),
        "*": html(),
    }
)
STAGING = Site(
    {"/robots.txt": text("User-agent: *\nDisallow: /"), "/": html("/a", body='<img src="/a.png">'), "/a": html()},
    {"staging_for": "https://live.test/", "robots": "off"},
)

EXAMPLES = [
    *(
        OnSite(f"robots-txt-{name}", HOSTS, ["/"], SOUND, evidence)
        for name, evidence in {
            "missing": "none.a.test",
            "unreachable": "503",
            "redirect-limit": "loop.a.test",
            "too-large": "big.a.test",
            "not-text": "page.a.test",
            "syntax": "/early (line 1)",
            "misspelt-field": "Disalow",
            "unsupported-field": "Crawl-delay",
            "blocks-site": "shut.a.test",
            "group-shadows-star": "/assets/",
            "bots-differ": "/open",
            "no-sitemap": "bare.a.test",
            "sitemap-relative": "/s.xml",
        }.items()
    ),
    OnSite("internal-url-disallowed", HOSTS, ["/private"], STAGING, "User-agent: *"),
    OnSite("render-resource-disallowed", HOSTS, ["/"], SOUND, "a.js"),
    OnSite("image-disallowed", HOSTS, ["/"], STAGING, "a.png"),
    OnSite("external-url-disallowed", HOSTS, ["/"], SOUND, "Disallow: /"),
]
test_rule = rule_test(EXAMPLES)


def test_a_shut_staging_site_gets_one_notice(request):
    issues = [issue for issue in STAGING.audit("sqlite", request).issues if issue["category"] in ("robots", "sitemaps")]
    assert [(issue["rule"], issue["severity"]) for issue in issues] == [("robots-txt-blocks-site", "notice")]


@pytest.mark.parametrize(
    ("check", "body", "fires"),
    [
        (judge.syntax, b"User-agent: *\nDisallow: http://b.test/", True),
        (judge.syntax, b"User-agent: *\nplease stay out", True),
        (judge.syntax, b"\xef\xbb\xbfUser-agent: *\nDisallow:\nClean-param: ref\nContent-Signal: search=yes", False),
        (judge.syntax, b"<!doctype html>\n<p>Not found", False),
        (judge.not_text, b"Disallow: /caf\xe9", True),
        (judge.not_text, "Disallow: /café".encode(), False),
        (judge.unsupported, b"User-agent: bingbot\nCrawl-delay: 5", False),
        (judge.shadowing, b"User-agent: Googlebot\nAllow: /\n\nUser-agent: *\nDisallow: /", False),
        (judge.shadowing, b"User-agent: Googlebot\nDisallow: /a\n\nUser-agent: *\nDisallow: /a/*.pdf$", False),
    ],
)
def test_one_file_is_judged(check, body, fires):
    assert any(check(RobotsFile("https://a.test", body))) is fires
