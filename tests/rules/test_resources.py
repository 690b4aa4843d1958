from tests.rules.assets import ASSETS
from tests.rules.examples import OnSite, rule_test

EXAMPLES = [
    OnSite("image-broken", ASSETS, ["/broken", "/alts"], ["/fine", "/refused", "/loop"], "404"),
    OnSite("script-broken", ASSETS, ["/broken"], ["/fine", "/dead-end"], "/gone.js"),
    OnSite("stylesheet-broken", ASSETS, ["/broken"], ["/fine"], "500"),
    OnSite("resource-redirect", ASSETS, ["/moved", "/alts"], ["/dead-end", "/loop"], "/ok.png"),
    OnSite("resource-redirect-broken", ASSETS, ["/dead-end", "/loop"], ["/moved", "/broken"], "/pong.png"),
]
test_rule = rule_test(EXAMPLES)
