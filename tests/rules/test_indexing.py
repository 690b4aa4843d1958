import pytest

from seoaudit.testing import check
from tests.rules.examples import OnPage, OnSite, Site, rule_test
from tests.support.server import Reply, html


def robots(content, agent="robots"):
    return f'<meta name="{agent}" content="{content}">'


def sent(value, page="<p>"):
    return {"html": page, "headers": {"x-robots-tag": value}}


NOINDEX = robots("noindex")
BARRED = {"html": NOINDEX, "disallowed": "Disallow: /"}
HIDDEN = Site({"/": html("/a", head=NOINDEX), "/a": html("/", head=NOINDEX)})
ONE_PAGE = Site({"/": html(head=NOINDEX)})
FILTERS = {f"/?colour={n}": html(head=NOINDEX) for n in range(6)}
FACETED = Site({"/": html(*FILTERS)} | FILTERS)
STAGING = Site(
    {path: Reply(html("/a"), headers={"X-Robots-Tag": "noindex, nofollow"}) for path in ("/", "/a")},
    {"staging_for": "https://shop.test/", "external": "off"},
)

EXAMPLES = [
    OnPage(
        "noindex",
        [sent("noindex"), robots("NONE"), robots("noindex", "googlebot"), sent("googlebot: noindex")],
        [robots("noindex", "bingbot"), robots("max-image-preview:none"), BARRED, sent("noindex") | {"status": 404}],
        "header",
    ),
    OnSite("noindex-start-page", ONE_PAGE, ["/"], HIDDEN, "noindex"),
    OnSite("noindex-sitewide", HIDDEN, ["/"], FACETED, "noindex pages: 2; of: 2"),
    OnPage(
        "nofollow-page", [robots("nofollow"), robots("none")], [NOINDEX, sent("nofollow") | {"set_aside": "header"}]
    ),
    OnPage("noindex-behind-disallow", BARRED, [NOINDEX, BARRED | {"html": robots("index")}], "Disallow"),
    OnPage(
        "robots-meta-header-conflict",
        [sent("noindex", robots("index")), sent("all", robots("nofollow"))],
        [sent("noindex", robots("follow")), sent("noindex", robots("index")) | {"set_aside": "header"}],
    ),
    OnPage("robots-meta-conflict", robots("all") + NOINDEX, [NOINDEX * 2, robots("index", "bingbot") + NOINDEX]),
    OnPage("robots-meta-outside-head", "<p>" + NOINDEX, [NOINDEX, sent("noindex")], "noindex"),
    OnPage(
        "robots-rule-per-bot",
        [robots("noindex", "bingbot"), NOINDEX + robots("index", "googlebot")],
        [robots("index, max-snippet:-1", "googlebot"), NOINDEX + robots("noindex", "googlebot")],
        "bingbot",
    ),
    OnPage(
        "robots-rule-invalid",
        [robots("no-index"), robots("max-snippet:lots"), robots("unavailable_after: soon")],
        [robots("index follow, noai, max-image-preview:Large"), sent("unavailable_after: 25 Jun 2999 15:00:00 PST")],
        "no-index",
    ),
    OnPage("robots-rule-obsolete", robots("noodp"), [NOINDEX, robots("nocache", "bingbot")], "noodp"),
    OnPage("nosnippet", [robots("nosnippet"), robots("max-snippet:0")], robots("max-snippet:20")),
    OnPage(
        "preview-limited",
        [robots("max-snippet:20"), robots("max-image-preview:none")],
        [robots("max-snippet:-1, max-image-preview:large"), robots("max-snippet:0"), robots("max-snippet:x")],
        "20",
    ),
    OnPage("data-nosnippet-used", "<p data-nosnippet>A", "<p>data-nosnippet", "ignored on: p"),
    OnPage("noimageindex", robots("noimageindex"), NOINDEX),
    OnPage("notranslate", robots("notranslate"), NOINDEX),
    OnPage("unavailable-after", robots("unavailable_after: 2999-01-01"), robots("unavailable_after: soon"), "2999"),
    OnPage("indexifembedded-alone", robots("indexifembedded"), robots("noindex, indexifembedded")),
]
test_rule = rule_test(EXAMPLES)


@pytest.mark.parametrize(
    ("rule", "page", "severity"),
    [
        ("unavailable-after", robots("unavailable_after: 1 Jan 2001"), "warning"),
        ("unavailable-after", robots("unavailable_after: 2999-01-01T10:00:00Z"), "notice"),
        ("nofollow-page", robots("nofollow"), "warning"),
        ("nofollow-page", robots("noindex, nofollow"), "notice"),
        ("data-nosnippet-used", "<div data-nosnippet>A</div>", "notice"),
        ("data-nosnippet-used", "<p data-nosnippet>A", "warning"),
    ],
)
def test_severity_follows_the_harm(rule, page, severity):
    assert [finding.severity for finding in check(rule, page)] == [severity]


@pytest.mark.parametrize("site", [HIDDEN, ONE_PAGE])
def test_a_wholly_noindex_site_gets_one_error_and_a_bad_score(site, request):
    outcome = site.audit("sqlite", request)
    assert [issue["severity"] for issue in outcome.issues if issue["category"] == "indexing"].count("error") == 1
    assert outcome.summary["score"] <= 25


def test_the_blanket_noindex_of_a_staging_site_is_one_notice(request):
    issues = STAGING.audit("sqlite", request).issues
    found = [(issue["rule"], issue["severity"]) for issue in issues if issue["category"] == "indexing"]
    assert found == [("noindex-sitewide", "notice")]
