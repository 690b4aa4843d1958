from seoaudit.rules.canonicals import shared_percent
from tests.rules.examples import OnPage, OnSite, rule_test
from tests.rules.sites import FAULTY, canonical

OWN, OTHER = canonical("https://example.com/page"), canonical("https://example.com/other")
HEADER = {"headers": {"link": '<https://example.com/page>; rel="canonical"'}}
NOINDEX = '<meta name="robots" content="noindex">'

EXAMPLES = [
    OnPage("canonical-missing", "<p>", [OWN, NOINDEX, "<p>" + OWN, HEADER | {"html": "<p>"}]),
    OnPage("canonical-repeated", [OWN * 2, HEADER | {"html": OWN}], [OWN, OWN + OTHER], "2"),
    OnPage("canonical-conflicting", OWN + OTHER, [OWN * 2, HEADER | {"html": OTHER}], "/other"),
    OnPage("canonical-header-mismatch", HEADER | {"html": OTHER}, HEADER | {"html": OWN}, "/other"),
    OnPage("canonical-outside-head", f"<head><img>{OWN}</head>", OWN, "img"),
    OnPage("canonical-malformed", [canonical(""), canonical("ftp://example.com/")], canonical("/page"), "empty"),
    OnPage("canonical-relative", [canonical("/page"), canonical("//example.com/")], [OWN, canonical("")]),
    OnPage("canonical-has-fragment", canonical("/page#top"), canonical("/page%23top")),
    OnPage("canonical-voiding-attribute", OWN.replace(">", ' media="all">'), OWN.replace(">", ' id="c">'), "media"),
    OnPage("canonical-to-http", canonical("http://example.com/page"), OWN),
    OnPage("canonical-to-https", {"html": OWN, "url": "http://example.com/page"}, OTHER),
    OnPage("canonical-with-noindex", NOINDEX + OTHER, [NOINDEX + OWN, OTHER]),
    OnPage("noindex-with-self-canonical", NOINDEX + OWN, [NOINDEX + OTHER, OWN]),
    OnSite(
        "canonicalised",
        FAULTY,
        ["/c/ok", "/c/private", "/c/home", "/c/unlinked", "/c/unlike", "/copy"],
        ["/c/gone", "/c/outside"],
    ),
    OnSite("canonical-external", FAULTY, ["/c/outside"], ["/c/ok"], "/fine"),
    OnSite("canonical-to-4xx", FAULTY, ["/c/gone"], ["/c/private"], "410"),
    OnSite("canonical-to-5xx", FAULTY, ["/c/error"], ["/c/gone"], "500"),
    OnSite("canonical-to-redirect", FAULTY, ["/c/moved"], ["/c/bounce"], "/ok"),
    OnSite("canonical-to-noindex", FAULTY, ["/c/hidden"], ["/c/ok"]),
    OnSite("canonical-to-disallowed", FAULTY, ["/c/barred"], ["/c/ok"], "/barred"),
    OnSite("canonical-chain", FAULTY, ["/c/chain"], ["/c/ping", "/c/ok"], "/c/ok -> /ok"),
    OnSite("canonical-loop", FAULTY, ["/c/ping", "/c/pong", "/c/bounce"], ["/c/chain"]),
    OnSite("canonical-to-home", FAULTY, ["/c/home"], ["/c/ok"], "Own title"),
    OnSite("canonical-target-unlinked", FAULTY, ["/preferred"], ["/ok", "/orphan"], "/c/unlinked"),
    OnSite("canonical-target-dissimilar", FAULTY, ["/c/unlike"], ["/c/ok", "/c/home"], "%"),
]
test_rule = rule_test(EXAMPLES)


def test_text_without_spaces_is_compared_piece_by_piece():
    assert shared_percent("今天天气很好我们去公园", "今天天气很好我们去商店") == 80
