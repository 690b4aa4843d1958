import pytest

from seoaudit.testing import check, make_page


@pytest.mark.parametrize("body", [b"<title>T</title>".ljust(1019) + b"<meta charset=utf-8>", b"<title>T</title><META"])
def test_a_meta_tag_may_be_cut_off_where_the_charset_is_sought(body):
    assert make_page(body, headers={"content-type": "text/html"}).title == "T"


def test_a_hint_with_a_language_is_no_translation():
    assert not check("hreflang-misplaced", '<link rel=preconnect hreflang=en href="https://example.com/">')


def test_a_staging_noindex_may_be_in_both_places():
    answer = {"html": "<meta name=robots content=noindex>", "headers": {"x-robots-tag": "noindex"}}
    assert make_page(**answer, set_aside="both").indexable and not make_page(**answer, set_aside="meta").indexable


def test_an_element_that_several_selectors_match_is_read_once():
    page = make_page("<button id=a onclick=x data-nosnippet></button><h1><img alt=Name aria-label=Name></h1>")
    assert (page.doc.ids, page.doc.nosnippet_tags, page.doc.heading(1)) == (["a"], ["button"], "Name")
