from tests.rules.examples import OnPage, OnSite, rule_test
from tests.rules.sites import FAULTY
from tests.support.server import html

EXAMPLES = [
    OnPage(
        "dead-end-page", [html(), html("#top", "https://other.test/"), '<a rel="nofollow" href="/">a</a>'], html("/")
    ),
    OnSite("link-to-broken", FAULTY, ["/", "/links/broken", "/links/moved-and-gone"], ["/links/private"], "410"),
    OnSite("link-to-redirect", FAULTY, ["/", "/links/moved"], ["/links/moved-and-gone"], "/ok"),
    OnSite("external-link-broken", FAULTY, ["/links/outside"], ["/links/private", "/links/broken"], "404"),
    OnSite("orphan-page", FAULTY, ["/orphan"], ["/", "/behind-redirect", "/preferred"], "sitemap"),
]
test_rule = rule_test(EXAMPLES)
