from tests.rules.examples import OnPage, OnSite, Site, rule_test
from tests.rules.sites import canonical
from tests.support.server import Reply, html, redirect


def paired(href):
    return html(head=f'<link rel="amphtml" href="{href}">')


def amp(href, head=""):
    return html(head=canonical(href) + head).replace("<html>", "<html amp>")


VERSIONS = {
    "/good": amp("/good"),
    "/gone": Reply("Gone", 404),
    "/moved": redirect("/moved"),
    "/shut": Reply("No", 403),
    "/hidden": amp("/hidden", '<meta name="robots" content="noindex">'),
    "/bad": amp("/nowhere"),
    "/astray": amp("/good"),
    "/own": amp("/amp/own"),
}
PAGES = {path: paired(f"/amp{path}") for path in VERSIONS} | {
    "/loop": paired("/loop"),
    "/unclaimed": amp("/"),
    "/alone": amp("/alone", '<link rel="amphtml" href="/alone">'),
}
SITE = Site(PAGES | {f"/amp{path}": reply for path, reply in VERSIONS.items()} | {"/": html(*PAGES)})

EXAMPLES = [
    OnPage("amp-canonical-missing", ["<html amp><p>", "<html ⚡><p>"], [amp("/page"), "<p>"]),
    OnSite("amp-not-200", SITE, ["/gone", "/moved"], ["/shut", "/good"], "404"),
    OnSite("amp-not-indexable", SITE, ["/hidden"], ["/good"], "noindex"),
    OnSite("amp-canonical-bad", SITE, ["/amp/bad"], ["/amp/good"], "/nowhere"),
    OnSite("amp-pair-broken", SITE, ["/astray", "/loop", "/unclaimed"], ["/bad", "/own", "/alone"], "/good"),
    OnSite("amp-self-indexable", SITE, ["/amp/own"], ["/alone"], "/own"),
]
test_rule = rule_test(EXAMPLES)
