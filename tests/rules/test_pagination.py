import pytest

from seoaudit.rules.series import place_of
from tests.rules.examples import OnPage, OnSite, Site, rule_test
from tests.rules.sites import canonical
from tests.support.server import html, redirect

NOINDEX = '<meta name="robots" content="noindex">'


def rel(**neighbours):
    return "".join(f'<link rel="{name}" href="{href}">' for name, href in neighbours.items())


def member(head="", **neighbours):
    return html(*neighbours.values(), head=head + rel(**neighbours))


def at(path, markup):
    return {"url": f"https://example.com{path}", "html": markup}


FIRSTS = {
    "/good": member(next="/good?page=2"),
    "/short": member(next="/short?page=2"),
    "/detour": member(next="/detour/page/2"),
    "/scroll": html(head=rel(next="/scroll?page=2")),
    "/shy": member(next="/shy?page=2"),
    "/secret": member(NOINDEX, next="/secret?page=2"),
    "/ring": member(next="/ring?page=2"),
    "/stuck?page=2": member(next="/stuck?page=2"),
    "/skew?page=2": member(next="/skew?page=3"),
    "/newest?page=3": member(next="/newest?page=2"),
    "/preface": member(next="/lost-chapter"),
    "/intro": html(head=rel(next="/usage")),
}
LISTS = Site(
    FIRSTS
    | {
        "/": html(*FIRSTS),
        "/good?page=2": html("/good", head=rel(prev="/good?page=1")),
        "/good?page=1": member(next="/good?page=2"),
        "/detour/page/2": redirect("/good"),
        "/scroll?page=2": member(prev="/scroll"),
        "/shy?page=2": member(NOINDEX, prev="/shy"),
        "/secret?page=2": member(NOINDEX, prev="/secret"),
        "/ring?page=2": member(prev="/ring", next="/ring"),
        "/skew?page=3": member(prev="/skew"),
        "/skew": html(),
        "/newest?page=2": member(prev="/newest?page=3"),
        "/usage": html(head=rel(next="/index")),
        "/index": html(head=NOINDEX + rel(next="/intro")),
    }
)
EXAMPLES = [
    OnPage(
        "pagination-canonical-to-first",
        [
            at("/a?page=2", canonical("/a")),
            at("/a/page/3/", canonical("/a/")),
            at("/a?offset=9", canonical("/a?offset=0")),
        ],
        [
            at("/a?page=1", canonical("/a")),
            at("/a?page=2", canonical("/a/all")),
            at("/a?page=2&sort=up", canonical("/a?page=2")),
            at("/video?start=30", canonical("/video")),
        ],
    ),
    OnPage(
        "pagination-not-anchored",
        rel(next="?page=2"),
        [member(next="?page=2"), rel(next="/usage"), at("/a?page=2", html("/a", head=rel(prev="?page=1")))],
        "next",
    ),
    OnPage(
        "pagination-multiple", rel(next="/a") + rel(next="/b"), [rel(next="/a") * 2, rel(next="/a", prev="/b")], "/b"
    ),
    OnSite("pagination-target-not-200", LISTS, ["/short", "/detour"], ["/good", "/preface"], "404"),
    OnSite("pagination-unlinked", LISTS, ["/scroll?page=2"], ["/usage", "/good?page=1"], "/scroll"),
    OnSite("pagination-non-indexable", LISTS, ["/shy?page=2"], ["/index", "/secret?page=2"], "noindex"),
    OnSite("pagination-loop", LISTS, ["/ring?page=2", "/stuck?page=2"], ["/index", "/newest?page=3"], "/ring"),
    OnSite("pagination-not-reciprocal", LISTS, ["/skew?page=2"], ["/good", "/intro", "/ring?page=2"], "prev: /skew"),
]
test_rule = rule_test(EXAMPLES)


@pytest.mark.parametrize(
    ("path", "number"),
    [("/a?b=1&page=4", 4), ("/a/page-2.html", 2), ("/a?p=3", 3), ("/?p=3", 1), ("/a?page=about", 1), ("/news/7", 1)],
)
def test_only_a_page_number_places_a_url_in_a_list(path, number):
    assert place_of(f"https://example.com{path}").number == number
