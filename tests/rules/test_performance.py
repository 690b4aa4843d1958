import pytest

from seoaudit.rules.performance import cache_seconds
from seoaudit.testing import make_page
from tests.rules.assets import ASSETS, script, stylesheet
from tests.rules.examples import OnPage, OnSite, rule_test


def sent(headers, html="<p>"):
    return {"html": html, "headers": headers}


LONG = "<p>" + "word " * 300
NOON, ONE = "Mon, 01 Jan 2024 12:00:00 GMT", "Mon, 01 Jan 2024 13:00:00 GMT"
EXAMPLES = [
    OnPage("slow-first-byte", {"html": "<p>", "response_ms": 801}, [{"html": "<p>", "response_ms": 800}, "<p>"], "801"),
    OnPage("html-heavy", {"html": "<p>", "size": 1_000_001}, ["<p>", {"html": "<p>", "size": 3_000_000}], "1000001"),
    OnPage("not-compressed", LONG, ["<p>", sent({"content-encoding": "br"}, LONG)], "1503"),
    OnPage(
        "cache-validator-missing",
        "<p>",
        [sent({"etag": '"1"'}), sent({"last-modified": NOON}), sent({"cache-control": "no-store"})],
    ),
    OnPage(
        "render-blocking",
        [script("/a.js") + LONG, "".join(stylesheet(f"/{number}.css") for number in range(5))],
        [
            script("/a.js", "defer") + LONG,
            script("/a.js", "type=module") + LONG,
            LONG + script("/a.js"),
            stylesheet("/a.css"),
        ],
        "/a.js",
    ),
    OnPage("dom-too-large", "<p>" * 1498, "<p>" * 1497, "1501"),
    OnPage("dom-too-deep", "<div>" * 40, "<div>" * 28),
    OnSite("asset-cache-short", ASSETS, ["/brief.png"], ["/fine"], "600"),
    OnSite("page-weight-high", ASSETS, ["/huge"], ["/candidate", "/unknown"], "bytes: 3000"),
    OnSite("too-many-requests", ASSETS, ["/many"], ["/alts"], "6"),
    OnSite("asset-heavy", ASSETS, ["/script", "/styles"], ["/legacy"], "500001"),
]
test_rule = rule_test(EXAMPLES)


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({}, 0),
        ({"cache-control": "s-maxage=9, Max-Age=60", "expires": ONE, "date": NOON}, 60),
        ({"cache-control": "no-cache, max-age=60"}, 0),
        ({"expires": ONE, "date": NOON}, 3600),
        ({"expires": "-1", "date": NOON}, 0),
        ({"expires": ONE}, None),
        ({"expires": ONE.replace("2024", "99999"), "date": NOON}, None),
    ],
)
def test_cache_lifetime_is_read_as_a_browser_reads_it(headers, seconds):
    assert cache_seconds(make_page(headers=headers)) == seconds
