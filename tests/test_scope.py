import pytest
from hypothesis import given
from hypothesis import strategies as st

from seoaudit import urls
from seoaudit.model import Kind, Link, Mark, Page, Reason, Site, Visit, Want
from seoaudit.options import Options
from seoaudit.scope import Scope
from tests.test_urls import HREFS

START = "http://a.test/docs/"


def scope(**options):
    return Scope(Options.parse({"start": START} | options), Site(hosts=["a.test"]))


def discover(links, **options):
    return scope(**options).discover(Visit(START, Want.BODY, True, True, 0), Page(START, status=200), links)


@pytest.mark.parametrize(
    ("host", "by_host", "by_subdomains"),
    [
        ("www.a.test", True, True),
        ("a.test:443", True, True),
        ("shop.a.test", False, True),
        ("a.test:8080", False, False),
        ("nota.test", False, False),
        ("a.test.b.test", False, False),
        ("a.test@b.test", False, False),
    ],
)
def test_which_hosts_are_internal(host, by_host, by_subdomains):
    assert scope().locate(f"https://{host}/", START)[1] is by_host
    assert scope(scope="subdomains").locate(f"https://{host}/", START)[1] is by_subdomains


@pytest.mark.parametrize(
    ("options", "path", "reason"),
    [
        ({"scope": "folder"}, "/docs", None),
        ({"scope": "folder"}, "/docs-old/", Reason.SCOPE),
        ({"scope": "page"}, "/docs/a", Reason.SCOPE),
        ({"include": "/a/*"}, "/b", Reason.EXCLUDED),
        ({"include": "/a/*"}, "/a/b", None),
    ],
)
def test_a_page_outside_the_scope_has_a_reason(options, path, reason):
    (visit,) = discover([Link(Kind.ANCHOR, path, "http://a.test" + path, True)], **options)
    assert (visit.reason, bool(visit.want)) == (reason, reason is None)


@given(HREFS)
def test_a_located_url_is_located_as_itself(href):
    url, internal, _ = scope().locate(href, START)
    if url is None:
        assert not internal
    else:
        assert scope().locate(url, START) == (url, urls.authority(url) in ("a.test", "www.a.test"), 0)


LINKS = st.builds(
    lambda kind, path, marks: Link(kind, path, "http://a.test" + path, True, marks=marks),
    st.sampled_from([Kind.ANCHOR, Kind.CANONICAL, Kind.IMAGE, Kind.NEXT]),
    st.sampled_from(["/a", "/docs/b"]),
    st.sampled_from([0, Mark.NOFOLLOW]),
)


@given(st.lists(LINKS, max_size=6), st.sampled_from(["host", "folder", "page"]))
def test_each_target_is_found_once_whatever_the_order_of_links(links, name):
    def wants(links):
        return sorted((visit.url, visit.want, visit.depth, visit.page) for visit in discover(links, scope=name))

    assert wants(links) == wants(links[::-1])
    assert [url for url, *_ in wants(links)] == sorted({link.url for link in links})
