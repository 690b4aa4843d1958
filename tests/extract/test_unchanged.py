import pytest

from seoaudit.extract.page import read_answer
from seoaudit.extract.unchanged import body_hash, conditions
from seoaudit.model import Site
from seoaudit.options import Options
from seoaudit.scope import Scope

MONDAY, TUESDAY = "Mon, 02 Mar 2026 10:00:00 GMT", "Tue, 03 Mar 2026 10:00:00 GMT"


def differs(markup):
    return body_hash((markup % "Zk3v9Qa1+x").encode()) != body_hash((markup % "p0LmW7c2dd8=").encode())


@pytest.mark.parametrize(
    "markup",
    [
        '<script nonce="%s">go()</script>',
        "<style nonce=%s></style>",
        """<meta http-equiv="Content-Security-Policy" content="script-src 'nonce-%s'">""",
        '<meta name="csrf-token" content="%s">',
        "<input value='%s' type=hidden name=authenticity_token>",
        '<input type="hidden" name="csrfmiddlewaretoken" value="%s">',
        '<input name="__RequestVerificationToken" value=%s>',
        '<input name="__EVENTVALIDATION" value="%s">',
        '<body data-csrf-token="%s">',
        '<script>var wp = {"ajax_nonce":"%s"}</script>',
        "<script>setup({'X-CSRF-TOKEN': '%s'})</script>",
    ],
)
def test_a_rotating_token_is_no_change(markup):
    assert not differs(markup)


@pytest.mark.parametrize(
    "markup",
    [
        "<title>The nonce %s</title>",
        '<meta name="description" content="CSRF tokens: %s">',
        '<meta name="description" content="%s csrf > xss">',
        '<meta name="csrf-token" content="a"><meta name="robots" content="%s">',
        '<input name="_token" value=a>%s',
        '<a nonce="a" href="/%s">',
        '<input name="price" value="%s">',
    ],
)
def test_what_stands_beside_a_token_counts(markup):
    assert differs(markup)


@pytest.mark.parametrize(
    ("headers", "sent"),
    [
        ({}, {}),
        ({"etag": 'W/"1"', "last-modified": MONDAY}, {"If-None-Match": 'W/"1"'}),
        ({"last-modified": MONDAY, "date": TUESDAY}, {"If-Modified-Since": MONDAY}),
        ({"last-modified": MONDAY, "date": MONDAY}, {}),
        ({"last-modified": TUESDAY, "date": MONDAY}, {}),
        ({"last-modified": "lately"}, {}),
        ({"etag": '"1"', "x-robots-tag": "noindex"}, {}),
        ({"etag": '"1"', "link": '</other>; rel="canonical"'}, {}),
    ],
)
def test_a_request_is_conditional_only_where_a_304_can_be_trusted(headers, sent):
    scope = Scope(Options(start="https://example.com"), Site(["example.com"]))
    page = read_answer("https://example.com/", 200, {name: [value] for name, value in headers.items()}, b"", scope)
    assert conditions(page) == sent
