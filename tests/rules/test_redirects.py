from tests.rules.examples import OnPage, OnSite, rule_test
from tests.rules.sites import FAULTY, NAMED

OLD = [f"/old{n}" for n in range(10)]


def to(location, status=301):
    return {"status": status, "headers": {"location": location}}


def refresh(content):
    return f'<meta http-equiv="refresh" content="{content}">'


EXAMPLES = [
    OnPage("redirect-temporary", [to("/new", 302), to("/new", 307)], [to("/new"), to("/page", 302)], "302"),
    OnPage("redirect-to-self", to("/page"), to("/page?a=1")),
    OnPage("redirect-location-invalid", [to(""), to("http://[")], [to("/new"), {"status": 304}], "none"),
    OnPage("redirect-https-to-http", to("http://example.com/page"), to("/new")),
    OnPage("redirect-trailing-slash", to("/page/"), [to("/page/a"), to("/page")]),
    OnPage("redirect-letter-case", to("/Page"), [to("/Pages"), to("/page")]),
    OnPage("meta-refresh-redirect", refresh("0; url=/new"), refresh("30"), "/new"),
    OnPage("header-refresh-redirect", {"headers": {"refresh": "0; url=/new"}}, {"headers": {"refresh": "30"}}, "/new"),
    OnSite(
        "internal-redirect",
        FAULTY,
        ["/moved", "/moved-quietly", "/to-private", "/to-hidden", "/index.php", *OLD],
        ["/hop", "/twice", "/self", "/to-gone"],
        "301",
    ),
    OnSite("redirect-chain", FAULTY, ["/twice"], ["/moved", "/long", "/long5", "/loop"], "/hop"),
    OnSite("redirect-chain-too-long", FAULTY, ["/long"], ["/long1", "/twice"]),
    OnSite("redirect-loop", FAULTY, ["/loop"], ["/self", "/loop-back"], "/loop-back"),
    OnSite("redirect-broken", FAULTY, ["/to-gone"], ["/to-private"], "410"),
    OnSite("redirect-http-to-https", NAMED, ["http://shop.test/secure"], FAULTY),
    OnSite("redirect-to-non-indexable", FAULTY, ["/to-hidden"], ["/moved", "/bounce"], "noindex"),
    OnSite("redirect-many-to-home", FAULTY, OLD, ["/index.php"]),
    OnSite("redirect-unlinked", FAULTY, ["/stale"], ["/hop", "/moved", "/bounce"]),
]
test_rule = rule_test(EXAMPLES)
