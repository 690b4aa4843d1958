import pytest

from seoaudit.config import Config
from seoaudit.model import DrawnImage, Kind, Load, Reason, Rendering
from seoaudit.rules.registry import load_rules
from seoaudit.rules.runner import Runner
from seoaudit.testing import check, make_page
from tests.rules.examples import OnPage, rule_test
from tests.rules.sites import canonical

SITE = "https://example.com"
SHELL = '<div id="root"></div><script src="/app.js"></script>'
NOINDEX, NOFOLLOW = (f'<meta name="robots" content="{name}">' for name in ("noindex", "nofollow"))
BOTH = '<meta name="robots" content="noindex, nofollow">'
GERMAN = '<link rel="alternate" hreflang="de" href="/de">'
FITTING = '<meta name="viewport" content="width=device-width">'
CHINESE = "".join(map(chr, range(0x4E00, 0x4F00)))


def words(count, stem="word"):
    return "<p>" + " ".join(f"{stem}{number}" for number in range(count)) + "</p>"


def described(text):
    return f'<meta name="description" content="{text}">'


def json_ld(text):
    return f'<script type="application/ld+json">{text}</script>'


def becomes(raw, rendered, **more):
    return {"html": raw, "rendered": rendered, **more}


def seen(html="<p>Tea", **facts):
    return {"html": html, "rendering": Rendering(viewport_height=900, **facts)}


def asked(state, status=None, kind=Kind.REQUEST, path="/api", **facts):
    return seen(requests=[Load(SITE + path, kind, state, status)], **facts)


def image(top=0, drawn=(600, 400), natural=None, lazy=False, path="/a.jpg"):
    return DrawnImage(SITE + path, lazy, top, natural, drawn)


def showing(*images, html="<p>Tea"):
    return seen(html, images=list(images))


def fired(**answer):
    runner = Runner(load_rules(), Config())
    found = {finding.rule for finding in runner.check_page(make_page(**answer))}
    assert runner.errors == []
    return found


def text_rules(name, tag):
    tea, coffee = tag("Green tea"), tag("Coffee")
    unchanged = [tea, becomes(tea, tea), becomes(SHELL, tea + words(80))]
    return (
        OnPage(f"js-{name}-added", [becomes("<p>", tea), becomes(tag(""), tea)], [*unchanged, becomes(coffee, tea)]),
        OnPage(
            f"js-{name}-changed",
            becomes(coffee, tea),
            [*unchanged, becomes("<p>", tea), becomes(tea, "<p>"), becomes(tea, tag("GREEN  tea"))],
            "raw: Coffee; rendered: Green tea",
        ),
    )


PRODUCT = json_ld('{"@type": "Product", "name": "Tea"}')
APP = (
    f"<title>Tea</title>{described('Tea')}{canonical('/page')}{GERMAN}{PRODUCT}<h1>Tea</h1><a href=/b>B</a>{words(90)}"
)
EXAMPLES = [
    OnPage(
        "js-empty-shell",
        [becomes(SHELL, APP), SHELL, seen(SHELL, unavailable=True), seen(SHELL, error="it crashed")],
        [SHELL + words(60), becomes(SHELL + words(20), words(21)), seen(SHELL, redirect=f"{SITE}/in"), words(5)],
        "set by scripts: title, description, h1, canonical, links, JSON-LD, hreflang",
    ),
    OnPage(
        "js-noindex-removed",
        [becomes(NOINDEX, "<p>"), becomes(NOINDEX + SHELL, APP), becomes(BOTH, NOFOLLOW)],
        [
            NOINDEX,
            becomes(NOINDEX, BOTH),
            becomes(NOINDEX, "<p>", headers={"X-Robots-Tag": "noindex"}),
            becomes(NOINDEX, "<p>", set_aside="meta"),
        ],
        "raw: noindex",
    ),
    OnPage(
        "js-noindex-added",
        [becomes("<p>", NOINDEX), becomes("<p>", '<meta name="googlebot" content="none">')],
        [becomes(NOINDEX, NOINDEX), becomes("<p>", '<meta name="bingbot" content="noindex">')],
    ),
    OnPage("js-nofollow-removed", becomes(NOFOLLOW, "<p>"), [becomes(NOFOLLOW, BOTH), becomes(BOTH, "<p>")]),
    OnPage("js-nofollow-added", [becomes("<p>", NOFOLLOW), becomes(NOINDEX, BOTH)], becomes("<p>", BOTH)),
    OnPage(
        "js-canonical-added",
        becomes("<p>", canonical("/a")),
        [
            becomes(canonical("/b"), canonical("/a")),
            becomes("<p>", canonical("/a"), headers={"Link": "</a>; rel=canonical"}),
        ],
        "/a",
    ),
    OnPage(
        "js-canonical-changed",
        [becomes(canonical("/a"), canonical("/b")), becomes(canonical("/") + SHELL, APP)],
        [becomes(canonical("/a"), canonical(f"{SITE}/a")), becomes("<p>", canonical("/a"))],
        "/b",
    ),
    *text_rules("title", "<title>{}</title>".format),
    *text_rules("description", described),
    *text_rules("h1", "<h1>{}</h1>".format),
    OnPage(
        "js-only-links",
        becomes("<p>", "<a href=/a>A</a>"),
        [
            becomes("<a href=/a>A</a>", "<a href=/a#part>A</a><a href=#top>Top</a>"),
            becomes("<p>", "<a href=https://other.example/>Other</a>"),
        ],
        "/a",
    ),
    OnPage(
        "js-links-removed",
        becomes("<a href=/a>A</a>", "<p>"),
        [becomes("<p>", "<a href=/a>A</a>"), becomes("<a href=/cdn-cgi/l/email-protection#1f>Mail</a>", "<p>")],
        "/a",
    ),
    OnPage(
        "js-only-content",
        [becomes(words(60), words(100)), becomes(words(60), words(60, "new")), becomes(CHINESE[:99], CHINESE)],
        [becomes(words(70), words(100)), becomes(words(5), words(15)), becomes(CHINESE, CHINESE[:99] + CHINESE[105:])],
        "percent: 40",
    ),
    OnPage(
        "js-content-removed",
        [becomes(words(100), words(60)), becomes(words(100), "")],
        [
            becomes(words(100), words(70)),
            becomes("<p>Loading, please wait", words(100)),
            becomes(words(200, "menu") + "<main></main>", words(200, "menu") + f"<main>{words(130)}</main>"),
        ],
        "words: 40",
    ),
    OnPage(
        "js-only-annotations",
        [becomes("<p>", PRODUCT), becomes("<p>", GERMAN), becomes("<p>", "<link rel=amphtml href=/amp>")],
        [becomes(PRODUCT, PRODUCT * 2), becomes(PRODUCT, PRODUCT.replace("Tea", "Coffee"))],
        "Product",
    ),
    OnPage(
        "js-annotations-changed",
        [becomes(PRODUCT, PRODUCT.replace("Tea", "Coffee")), becomes(GERMAN, "<p>"), becomes(json_ld("{"), "<p>")],
        [
            becomes(PRODUCT, json_ld('{"name":"Tea","@type":"Product"}')),
            becomes(PRODUCT, GERMAN + PRODUCT),
            becomes(json_ld(""), PRODUCT),
        ],
        "Coffee",
    ),
    OnPage(
        "js-error",
        [seen(errors=["ReferenceError: ga is not defined"]), asked("blocked", errors=["TypeError: x is null"])],
        [
            seen(),
            asked("blocked", kind=Kind.SCRIPT, errors=["ReferenceError: ga is not defined"]),
            asked("unverified", errors=["TypeError: Failed to fetch"]),
        ],
        "ga is not defined",
    ),
    OnPage(
        "js-request-blocked",
        [asked("disallowed"), asked("failed"), asked("loaded", 500), asked("loaded", 404, Kind.FONT)],
        [
            *(asked("loaded", status) for status in (200, 304, 401, 429)),
            *(asked(state) for state in ("blocked", "unverified")),
            asked("loaded", 404, Kind.SCRIPT),
            asked("disallowed", kind=Kind.STYLESHEET),
            asked("failed", kind=Kind.IMAGE),
            asked("disallowed", path="/cdn-cgi/rum"),
        ],
        "/api fault: disallowed",
    ),
    OnPage(
        "render-failed",
        [seen(error="it crashed"), seen(SHELL, error="it crashed")],
        [seen(), seen(SHELL, unavailable=True)],
        "it crashed",
    ),
    OnPage(
        "js-redirect",
        [seen(redirect=f"{SITE}/new"), seen(SHELL, redirect=f"{SITE}/new")],
        [seen(), '<meta http-equiv="refresh" content="0; url=/new">'],
        "/new",
    ),
    OnPage(
        "image-oversized",
        showing(image(natural=(1800, 1200))),
        [
            showing(image()),
            showing(image(natural=(1200, 800))),
            showing(image(natural=(4000, 400))),
            showing(image(natural=(1800, 1200), drawn=(0, 0))),
            showing(image(natural=(96, 96), drawn=(16, 16))),
            showing(image(natural=(1800, 1200), path="/a.svg")),
            showing(image(natural=(600, 400)), image(natural=(600, 400), drawn=(60, 40))),
        ],
        "natural: 1800x1200; drawn: 600x400",
    ),
    OnPage(
        "image-offscreen-eager",
        [showing(image(2000)), showing(image(2000, None), html="<img src=/a.jpg alt=Tea>")],
        [
            showing(image(800)),
            showing(image(2000, lazy=True)),
            showing(image(), image(2000)),
            showing(image(2000, (1, 1))),
            showing(image(2000, None), html="<img src=/a.jpg>"),
            showing(image(2000), html="<img src=/a.jpg data-src=/a.jpg>"),
        ],
        "/a.jpg",
    ),
    OnPage(
        "image-hero-lazy",
        [showing(image(lazy=True)), showing(image(drawn=(90, 40), path="/logo.png"), image(100, lazy=True))],
        [
            showing(image()),
            showing(image(890, lazy=True)),
            showing(image(drawn=(90, 40), lazy=True)),
            showing(image(lazy=True), image(path="/first-slide.jpg")),
            showing(image(lazy=True), image(drawn=None, path="/unknown.jpg")),
        ],
        "/a.jpg",
    ),
    OnPage(
        "content-overflows-viewport",
        seen(FITTING, width=700),
        [
            seen(FITTING),
            seen(FITTING, width=361),
            seen(width=980),
            seen('<meta name="viewport" content="width=1024">', width=1024),
            seen('<meta name="viewport" content="initial-scale=0.5">', width=720),
        ],
        "700",
    ),
]
test_rule = rule_test(EXAMPLES)


def test_a_filled_shell_is_one_finding():
    found = fired(**becomes(f"<title>App</title>{SHELL}", APP))
    assert {rule for rule in found if rule.startswith("js-")} == {"js-empty-shell"}


def test_a_shell_without_a_browser_is_not_called_empty():
    page = make_page(SHELL)
    assert (page.reason, page.observed, page.indexable) == (Reason.NEEDS_BROWSER, False, None)
    assert not fired(html=SHELL) & {"title-missing", "h1-missing", "content-thin", "soft-404", "empty-response"}


def test_the_transfer_of_a_shell_is_judged_without_a_browser():
    assert check("not-compressed", SHELL + " " * 2000)


@pytest.mark.parametrize(
    "html",
    [
        APP,
        f"<!doctype html><meta charset=utf-8><script src=/a.js></script>{APP}",
        f"<head><noscript><img src=/count></noscript>{APP}",
        f"<head><div></div>{APP}",
    ],
)
def test_rendering_that_changes_nothing_changes_no_finding(html):
    assert fired(**becomes(html, html)) == fired(html=html)


def test_the_source_is_judged_as_it_was_sent():
    found = fired(**becomes(f"<head><div></div>{APP}", f"<!doctype html><script src=/late.js></script>{APP}"))
    assert "doctype-missing" in found and "render-blocking" not in found


def test_a_script_redirect_is_no_other_kind():
    assert {rule for rule in fired(**seen(redirect=f"{SITE}/page/")) if "redirect" in rule} == {"js-redirect"}


def test_a_file_that_is_named_and_loaded_is_one_reference():
    page = make_page(**asked("loaded", 200, Kind.SCRIPT, "/app.js", html=SHELL))
    assert [link.url for link in page.doc.links] == [f"{SITE}/app.js"]


def test_an_endpoint_that_fails_for_many_queries_is_one_finding():
    loads = [Load(f"{SITE}/api?page={number}", Kind.REQUEST, "loaded", 500) for number in range(3)]
    assert [found.target for found in check("js-request-blocked", **seen(requests=loads))] == [f"{SITE}/api?page=0"]
