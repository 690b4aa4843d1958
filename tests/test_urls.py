import pytest
from hypothesis import given
from hypothesis import strategies as st

from seoaudit import urls

PIECES = [*"/\\?#&=;:@.%[] \t\né\0a1", "..", "%2e", "%23", "http:", "https://", "//", "a.test", ":80", "utm_x=1"]
HREFS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text()
BASE = "http://a.test/x/y?z"
TRACKING = urls.key_pattern([*urls.TRACKING_KEYS, *urls.SESSION_KEYS])


@pytest.mark.parametrize(
    ("href", "url"),
    [
        ("/item%2312", "http://a.test/item%2312"),
        ("HTTP://A.test", "http://a.test/"),
        ("https://a.test:/p", "https://a.test/p"),
        ("http://a.test:80/p#f", "http://a.test/p"),
        (" ../caf\né ", "http://a.test/caf%C3%A9"),
        ("p?", "http://a.test/x/p"),
        ("?b=1&a=2", "http://a.test/x/y?b=1&a=2"),
        ("//me:secret@b.test", "http://b.test/"),
        ("//my_shop.ab--c.test", "http://my_shop.ab--c.test/"),
        ("//☃.test", "http://xn--n3h.test/"),
        *((href, None) for href in ("http://[oops", "http://a.test]", "tel:0", "data:,x", "ftp://a.test/", "\ud800")),
    ],
)
def test_an_href_leads_where_a_browser_goes(href, url):
    assert urls.web_url(href, BASE) == url


@pytest.mark.parametrize(
    ("text", "url"),
    [
        (" a.test ", "https://a.test/"),
        ("localhost:8080/p", "https://localhost:8080/p"),
        ("//a.test", "https://a.test/"),
        *((text, None) for text in ("", "/p", "./list.txt", "two words", "http//a.test", "mailto:x@a.test")),
    ],
)
def test_a_typed_address_needs_a_host_but_no_scheme(text, url):
    assert urls.typed_url(text) == url


@pytest.mark.parametrize(
    ("before", "after"),
    [("/?UTM_source=x", "/"), ("/?b=%41&gclid=1&a", "/?b=%41&a"), ("/p;jsessionid=1;v=2?q=1", "/p;v=2?q=1")],
)
def test_stripping_leaves_the_rest_as_spelt(before, after):
    assert urls.strip_parameters("http://a.test" + before, TRACKING) == "http://a.test" + after


@pytest.mark.parametrize(
    ("pattern", "hit", "miss"),
    [
        ("/admin/*", "/admin/a/b", "/x/admin/"),
        ("*?sort=*", "/a?sort=1", "/axsort=1"),
        ("*[0]*", "/?a[0]=1", "/0"),
        ("*é*", "/caf%C3%A9", "/cafe"),
        ("/my files/*", "/my%20files/a", "/my"),
        (r"re:(?i)\.PDF$", "/a.pdf", "/a.pdf/x"),
    ],
)
def test_patterns_match_the_path_and_query(pattern, hit, miss):
    matcher = urls.pattern(["/other", pattern])
    assert matcher.search(hit)
    assert not matcher.search(miss)


@given(HREFS)
def test_normalising_twice_changes_nothing(href):
    url = urls.web_url(href, BASE) or BASE
    assert urls.web_url(url) == urls.typed_url(url) == url
    assert "#" not in url
    assert urls.origin(url) + urls.path_and_query(url) == url
    assert urls.hostname(url) in urls.authority(url)


@given(HREFS)
def test_stripping_keeps_the_origin_and_ends_after_one_pass(href):
    url = urls.web_url(href, BASE) or BASE
    clean = urls.strip_parameters(url, TRACKING)
    assert urls.origin(clean) == urls.origin(url)
    assert urls.strip_parameters(clean, TRACKING) == clean
