import pytest
from hypothesis import given
from hypothesis import strategies as st

from seoaudit.model import Kind, Mark, Tag
from seoaudit.testing import make_page

SITE = "https://example.com"


def test_a_page_gives_all_its_facts():
    html = """<!doctype html><html lang=en><head><title> A &amp;
    B </title><meta name=Description content=d><meta name=keywords content="k, l"><meta name=robots content=noarchive>
    <meta property=og:title content=o><meta name=twitter:card content=t><link rel=canonical href=/page>
    <link rel=alternate hreflang=de href=/de><link rel=stylesheet href=/s.css><script src=/j.js></script>
    <style>@font-face{src:url("/f (1).woff2?v=1"),url(/g.ttf)}p{background:url(/b.png)}</style>
    <script type=application/ld+json>{"@graph": []}</script></head>
    <h1>One</h1><h2>T<b>wo</b></h2><a href=/a rel=NoFollow>go on</a><img src=/i.png><video src=/v.mp4></video>"""
    headers = {"X-Robots-Tag": "nosnippet", "X-Frame-Options": "DENY", "Set-Cookie": "s=secret; Secure"}
    page = make_page(html, headers=headers)
    doc = page.doc
    assert (doc.title, doc.description, doc.keywords, doc.lang) == ("A & B", "d", "k, l", "en")
    assert (set(page.rules), page.canonical, page.size) == ({"noarchive", "nosnippet"}, page.url, len(html))
    assert (page.header("x-frame-options"), page.header("set-cookie")) == ("DENY", "s=; Secure")
    assert (doc.heading(1), doc.heading(2), doc.text, doc.word_count) == ("One", "Two", "One Two go on", 4)
    assert (doc.social, doc.json_ld) == ({"og:title": "o", "twitter:card": "t"}, ['{"@graph": []}'])
    assert [(alternate.code, alternate.url) for alternate in page.alternates] == [("de", f"{SITE}/de")]
    assert (doc.counts["script"], doc.counts["img"], doc.head_breaker) == (2, 1, None)
    assert {link.href: link.kind for link in doc.links} == {
        "/s.css": Kind.STYLESHEET,
        "/j.js": Kind.SCRIPT,
        "/f (1).woff2?v=1": Kind.FONT,
        "/g.ttf": Kind.FONT,
        "/v.mp4": Kind.MEDIA,
        "/a": Kind.ANCHOR,
        "/i.png": Kind.IMAGE,
    }
    assert [(x.text, x.rel, x.marks) for x in doc.links if x.href == "/a"] == [("go on", "nofollow", Mark.NOFOLLOW)]


@pytest.mark.parametrize(
    ("html", "answer", "verdict"),
    [
        ("<meta name=bingbot content=noindex>", {}, (True, None)),
        ("<p><meta name=googlebot content=none>", {}, (False, "noindex")),
        ("", {"headers": {"X-Robots-Tag": ["otherbot: nofollow", "noindex"]}}, (False, "noindex")),
        ("", {"headers": {"Link": '</a,b>; title="x, y"; rel="canonical"'}}, (False, "canonicalised")),
        ("<link rel=canonical href=/a>", {"headers": {"Link": "</a.css> rel=preload"}}, (False, "canonicalised")),
        ("<link rel=canonical href=/a><link rel=canonical href=/b>", {}, (True, None)),
        ("<p><link rel=canonical href=/a>", {}, (True, None)),
        ("<meta http-equiv=refresh content='0;url=/a'>", {}, (False, "redirect")),
        ("<noscript><meta http-equiv=refresh content='0;url=/a'></noscript>", {}, (True, None)),
        ("", {"status": 404}, (False, "status 404")),
        ("", {"status": 429}, (None, None)),
    ],
)
def test_indexability_has_a_reason(html, answer, verdict):
    assert make_page(html, **answer).indexability == verdict


def test_an_icons_title_is_not_the_pages():
    assert make_page("<title>A</title><body><svg><title>B</title></svg>").doc.titles == [Tag("A")]


def test_the_element_that_ends_the_head_early_is_named():
    doc = make_page("<head><foo></foo><meta name=description content=d></head>").doc
    assert (doc.head_breaker, doc.descriptions) == ("foo", [Tag("d", in_head=False)])


def test_an_empty_alt_is_not_a_missing_one():
    images = make_page('<img src=a alt=""><img src=b><img src=c alt><img src=d alt=" ">').doc.images
    assert [image.alt_state for image in images] == ["empty", "missing", "empty", "whitespace"]


def test_an_image_offers_its_lazy_and_responsive_sources():
    (image,) = make_page('<img src="data:," data-src=/a srcset="/w_1,h_2 1x,/c, /d 2x" width=10px>').doc.images
    assert (image.url, image.width, image.lazy) == (f"{SITE}/a", 10, True)
    assert image.candidates == [f"{SITE}/w_1,h_2", f"{SITE}/c", f"{SITE}/d"]


def test_what_follows_a_huge_text_is_read():
    assert make_page("<p>" + "a" * 22_000_000 + "<h1>x</h1>").doc.heading(1) == "x"


TAGS = "a base link meta img source picture svg title noscript template table select frameset frame h1 script form"
ATTRIBUTES = ["href", "href=//[", "href=?é", "src", "srcset=,", "rel=canonical", "hreflang", "name", "id", "role"]
MARKUP = st.builds("<{} {}>".format, st.sampled_from(TAGS.split()), st.lists(st.sampled_from(ATTRIBUTES)).map(" ".join))
CHARSETS = st.sampled_from(["utf-8", "utf-16", "koi8-r", "shift_jis", "hex", "idna", "unicode_escape", "nonsense"])


@given(st.lists(MARKUP | st.text(max_size=4)).map("".join), CHARSETS, st.text())
def test_any_answer_can_be_read(html, charset, header):
    headers = dict.fromkeys(["link", "refresh", "x-robots-tag"], header)
    page = make_page(html, headers=headers | {"content-type": f"text/html; charset={charset}"})
    assert all(link.url is None or link.url.startswith("http") for link in page.doc.links)


@pytest.mark.parametrize(
    ("frame", "piece"),
    [
        ("{}-->", "<!-- >"),
        ("{}", "<!-- >"),
        ("<style>{}</style>", "url("),
        ("<img srcset='{}'>", ", "),
        ("<img style='{}'>", "width "),
        ("<meta name=robots content='{}'>", "a-"),
    ],
)
def test_long_runs_in_markup_are_got_through(frame, piece):
    assert make_page("<title>A</title>" + frame.format(piece * 200_000)).title == "A"


@pytest.mark.parametrize("junk", ["<" * 300_000, "<a>;" + "a" * 300_000], ids=["brackets", "parameter"])
def test_long_runs_in_a_link_header_are_got_through(junk):
    assert make_page(headers={"Link": junk + ", </c>; rel=canonical"}).canonical == f"{SITE}/c"


def test_only_an_unparsable_href_is_marked_malformed():
    links = make_page('<a href="http://[oops">x</a><a href="http://a.test]">y</a><a href=tel:0>z</a>').doc.links
    assert [(link.url, link.marks) for link in links] == [(None, Mark.MALFORMED), (None, Mark.MALFORMED), (None, 0)]


def test_a_redirect_that_spells_out_the_default_port_stays_on_the_site():
    assert make_page(status=302, headers={"Location": f"{SITE}:443/home"}).redirect.url == f"{SITE}/home"
