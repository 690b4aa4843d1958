import pytest

from seoaudit.rules.languages import codes
from tests.rules.examples import OnPage, OnSite, Site, rule_test
from tests.rules.sites import canonical
from tests.support.server import Reply, html, redirect, text


def tag(code, href="https://example.com/page", more=""):
    return f'<link rel="alternate" hreflang="{code}" href="{href}" {more}>'


def version(entries, head="", lang="en"):
    pairs = (entry.split("=") for entry in entries.split())
    tags = "".join(tag(code, f"ORIGIN{href}" if href[0] == "/" else href) for code, href in pairs)
    return html("/", head=tags + head).replace("<html>", f'<html lang="{lang}">')


def entry(path, **versions):
    links = "".join(f'<x:link rel="alternate" hreflang="{c}" href="ORIGIN{href}"/>' for c, href in versions.items())
    return f"<url><loc>ORIGIN{path}</loc>{links}</url>"


def _routes(serve):
    outside = serve({"/": "Hallo"}).origin
    good = "en=/en de=/de de-AT=/de x-default=/en"
    pages = {
        "/en": version(good),
        "/de": version(good, lang="de-DE"),
        "/en?sort=1": version(good, canonical("/en")),
        "/abroad": version(f"en=/abroad de={outside}/ x-default=/abroad"),
        "/code": version("en-UK=/code x-default=/code"),
        "/selfless": version(f"de={outside}/ x-default={outside}/"),
        "/one-way": version("en=/one-way de=/de"),
        "/a": version("en=/a fr=/b x-default=/a"),
        "/b": version("en=/a it=/b x-default=/a", lang="es"),
        "/twice": version(f"en=/twice en={outside}/ x-default=/twice"),
        "/both": version("en=/both fr=/both x-default=/both"),
        "/faults": version("en=/faults de=/gone fr=/moved it=/hidden es=/barred nl=/copy pl=/shut x-default=/faults"),
        "/copy": version("nl=/copy", canonical("/")),
        "/c": version("en=/c de=/d x-default=/c"),
        "/d": version("en=/c-copy de=/d x-default=/d", lang="de"),
        "/c-copy": html(head=canonical("/c")),
        "/lead": version("en=/lead de=/lonely x-default=/lead"),
        "/map-en": version("en=/map-en x-default=/map-en"),
        "/map-de": version("", lang="de"),
        "/map-fr": version("", lang="fr"),
        **{f"/shop/{n}": version(f"en=/shop/{n}" if n else "") for n in range(5)},
    }
    entries = entry("/map-en", en="/map-en", de="/map-de") + entry("/map-de", en="/map-en", de="/map-de")
    entries += entry("/map-fr", fr="/map-fr", de="/map-de")
    spaces = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:x="http://www.w3.org/1999/xhtml"'
    return pages | {
        "/": html(*pages),
        "/lonely": version("en=/lead de=/lonely x-default=/lead", lang="de"),
        "/moved": redirect("/"),
        "/shut": Reply("No", 403),
        "/hidden": html(head='<meta name="robots" content="noindex">'),
        "/robots.txt": text("User-agent: *\nDisallow: /barred\nSitemap: ORIGIN/map.xml"),
        "/map.xml": text(f"<urlset {spaces}>{entries}</urlset>", "application/xml"),
    }


SITE = Site(_routes)
HEADER = {"headers": {"link": '<https://example.com/page>; rel="alternate"; hreflang="en"'}}
EXAMPLES = [
    OnPage("html-lang-missing", ["<p>", '<html lang="">'], '<html lang="en">', "absent"),
    OnPage("html-lang-invalid", '<html lang="en_US">', ['<html lang="es-419">', '<html lang="">'], "en_US"),
    OnPage("hreflang-not-absolute", [tag("de", "/de"), tag("de", "//example.com/"), tag("de", "")], tag("de"), "/de"),
    OnPage("hreflang-outside-head", f"<head><img>{tag('de')}</head>", [tag("de"), '<a hreflang="de" href="/">'], "img"),
    OnPage(
        "hreflang-misplaced", [tag("de", more='media="print"'), '<link hreflang="de" href="/">'], tag("de"), "media"
    ),
    OnPage("hreflang-repeated-entry", tag("en") + tag("EN"), [tag("en") + tag("en-GB"), HEADER | {"html": tag("en")}]),
    OnSite("hreflang-invalid-code", SITE, ["/code"], ["/en"], "'uk' is no country"),
    OnSite("hreflang-no-self", SITE, ["/selfless"], ["/en?sort=1", "/map-de"]),
    OnSite("hreflang-no-x-default", SITE, ["/one-way", "/map-de", "/map-fr"], ["/map-en", "/shop/1"]),
    OnSite("hreflang-no-return", SITE, ["/one-way", "/map-fr"], ["/abroad", "/c", "/faults", "/map-en"], "/map-de"),
    OnSite("hreflang-return-code-differs", SITE, ["/a"], ["/b", "/one-way"], "calls itself: it"),
    OnSite("hreflang-return-non-canonical", SITE, ["/d"], ["/c", "/faults"], "/c-copy"),
    OnSite("hreflang-code-many-urls", SITE, ["/twice"], ["/map-en"], "en"),
    OnSite("hreflang-url-many-languages", SITE, ["/both"], ["/en"], "en, fr"),
    OnSite("hreflang-to-broken", SITE, ["/faults"], ["/abroad"], "404"),
    OnSite("hreflang-to-redirect", SITE, ["/faults"], ["/en"], "/moved"),
    OnSite("hreflang-to-noindex", SITE, ["/faults"], ["/en"], "/hidden"),
    OnSite("hreflang-to-disallowed", SITE, ["/faults"], ["/en"], "/barred"),
    OnSite("hreflang-to-canonicalised", SITE, ["/faults"], ["/d"], "/copy"),
    OnSite("hreflang-on-non-canonical", SITE, ["/copy"], ["/en?sort=1"]),
    OnSite("hreflang-target-unlinked", SITE, ["/lonely"], ["/de"], "/lead"),
    OnSite("hreflang-several-methods", SITE, ["/map-en"], ["/map-de"], "sitemap, tag"),
    OnSite("hreflang-missing", SITE, ["/shop/0"], ["/map-de", "/shop/1"], "annotated: 4"),
    OnSite("hreflang-lang-mismatch", SITE, ["/b"], ["/de", "/both"], "lang: es"),
]
test_rule = rule_test(EXAMPLES)


@pytest.mark.parametrize(
    ("code", "as_hreflang", "as_lang"),
    [
        *((code, True, True) for code in ("sv", "zh-Hans-US", "EN-au", "x-default", "iw")),
        *((code, False, True) for code in ("es-419", "en-EU", "fil", "de-CH-1996", "en-US-u-ca-gregory")),
        *((code, False, False) for code in ("en-UK", "jp", "us-en", "en_GB", "english", "eng", "zh-Abcd", "")),
    ],
)
def test_hreflang_takes_fewer_codes_than_the_lang_attribute(code, as_hreflang, as_lang):
    assert (not codes.hreflang_fault(code), not codes.lang_fault(code)) == (as_hreflang, as_lang)


def test_the_codes_that_skip_the_tables_are_in_them():
    assert not any(codes._unassigned(code[:2], None, code[3:]) for code in codes.COMMON)
