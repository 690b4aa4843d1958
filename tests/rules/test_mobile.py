from tests.rules.examples import OnPage, OnSite, Site, rule_test
from tests.rules.sites import canonical
from tests.support.server import Reply, html, redirect


def viewport(content):
    return f'<meta name="viewport" content="{content}">'


def mobile(href):
    return f'<link rel="alternate" media="only screen and (max-width: 640px)" href="{href}">'


GOOD = viewport("width=device-width, initial-scale=1")
DESKTOP = {path: html(head=mobile(f"/m{path}")) for path in ("/paired", "/gone", "/stranger", "/guarded", "/back")}
SEPARATE = Site(
    DESKTOP
    | {
        "/": html(*DESKTOP),
        "/m/paired": html(head=canonical("/paired")),
        "/m/stranger": html(),
        "/m/guarded": Reply(status=403),
        "/m/back": redirect("/back", 302),
    }
)

EXAMPLES = [
    OnPage("viewport-missing", "<p>", [GOOD, mobile("/m/page")]),
    OnPage("viewport-multiple", GOOD * 2, GOOD, "2"),
    OnPage(
        "viewport-width-wrong",
        [viewport("width=1024, initial-scale=1"), viewport(""), GOOD + viewport("width=980px")],
        [GOOD, "<p>", viewport("initial-scale=1"), viewport("Width = Device-Width; minimum-scale=1")],
        "1024",
    ),
    OnPage(
        "viewport-blocks-zoom",
        [viewport("user-scalable=no"), viewport("user-scalable=0"), viewport("maximum-scale=1.0")],
        [GOOD, viewport("user-scalable=yes, maximum-scale=2"), viewport("user-scalable=1")],
    ),
    OnSite("mobile-alternate-broken", SEPARATE, ["/gone", "/stranger"], ["/paired", "/guarded", "/back"], "404"),
]
test_rule = rule_test(EXAMPLES)
